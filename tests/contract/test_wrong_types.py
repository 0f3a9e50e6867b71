"""A value of the wrong type, anywhere in a host's files, gets an answer and no internal error."""

import json
import tomllib
from contextlib import suppress
from copy import deepcopy

import pytest
import tomlkit
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from skillyard import SkillyardError
from skillyard.features.audit.auditing import run_audit
from skillyard.features.overview import overview
from tests.contract.ways import WAYS, pairs
from tests.support.parts import trust_in_pi

WRONG_VALUES = st.sampled_from(
    [
        *(None, True, 0, -1.5, 1e308, 10**400, float("nan"), float("inf"), "", "a\0b", "\ud800"),
        *([], [None], [[1]], [{}], ["a\0b"], {}, {"": None}, {"command": 1}, {"a": {"b": []}}),
    ]
)
# Keys that hosts read beside those that the table of ways uses.
NEAR_KEYS = ["args", "command", "cwd", "env", "hooks", "matcher", "mcpServers", "name", "url"]


def read_everything(site):
    workspace = site.workspace()
    steps = [
        workspace.prompt,
        lambda: overview(workspace),
        lambda: json.dumps(workspace.trust.reach),
        lambda: run_audit(workspace),
        lambda: workspace.host.runner(workspace.environment).history(),
    ]
    for step in steps:
        with suppress(SkillyardError):
            step()


def slots(value):
    """Each container in a document, with each key that could be spoiled in it."""
    if isinstance(value, dict):
        yield from ((value, key) for key in (*value, *NEAR_KEYS))
        children = value.values()
    elif isinstance(value, list):
        yield from ((value, index) for index in range(len(value)))
        children = value
    else:
        return
    for child in children:
        yield from slots(child)


def spoiled(document, data):
    holder = [deepcopy(document)]
    every_slot = list(slots(holder))
    container, key = every_slot[data.draw(st.integers(0, len(every_slot) - 1))]
    container[key] = data.draw(WRONG_VALUES)
    return holder[0]


def spoiled_text(name, text, data):
    if name.endswith(".json"):
        return json.dumps(spoiled(json.loads(text), data))
    if name.endswith(".md"):
        _, fields, body = text.split("---", 2)
        return f"---\n{json.dumps(spoiled(yaml.safe_load(fields), data))}\n---{body}"
    try:
        return tomlkit.dumps(spoiled(tomllib.loads(text), data)).encode(errors="replace")
    except (TypeError, ValueError):
        return "hooks = 1"  # TOML has no null, and its top is always a table.


def property_test(examples):
    """Each example overwrites the one file that differs, so examples can share a site."""
    shared_site = [HealthCheck.function_scoped_fixture]
    return settings(max_examples=examples, suppress_health_check=shared_site)


DECLARED = [(host, name) for host, name in pairs(WAYS) if not WAYS[host][name].path.endswith(".js")]


@pytest.mark.parametrize(("host", "name"), DECLARED)
@property_test(examples=12)
@given(data=st.data())
def test_in_what_declares_a_command(site, host, name, data):
    site.host = host
    site.env["GEMINI_CLI_TRUST_WORKSPACE"] = "true"
    trust_in_pi(site)
    way = WAYS[host][name]
    way.write(site, "./run.sh")
    site.write(way.path, spoiled_text(way.path, site.path(way.path).read_text(), data))
    read_everything(site)


@property_test(examples=150)
@given(data=st.data())
def test_in_the_state_of_claude_code(site, data):
    site.host = "claude-code"
    site.skill("x", root=".claude/skills")
    WAYS[site.host]["plugin's shell block"].write(site, "true")
    site.write("~/.claude/settings.json", {"skillListingBudgetFraction": 0.0001})
    servers = {"s": {"command": "sh", "args": ["x"]}}
    state = {
        "projects": {str(site.cwd): {"hasTrustDialogAccepted": True, "mcpServers": servers}},
        "mcpServers": {"r": {"url": "http://127.0.0.1:9"}},
        "skillUsage": {"x": {"usageCount": 2, "lastUsedAt": 1_700_000_000_000}},
    }
    site.write("~/.claude.json", json.dumps(spoiled(state, data)))
    read_everything(site)


@pytest.mark.parametrize("command", ["list", "cost", "audit", "trust", "check", "prompt"])
def test_an_odd_state_gets_an_answer_from_the_command(site, command):
    site.host = "claude-code"
    WAYS[site.host]["plugin's shell block"].write(site, "true")
    usage = {"x": {"usageCount": 1, "lastUsedAt": 10**400}}
    site.write("~/.claude.json", {"projects": None, "skillUsage": usage})
    assert site.json(command)["ok"]
