"""Codex's hooks, and its trust in them."""

import json

import pytest

from skillyard.errors import NOWHERE
from skillyard.formats.tree import from_plain
from skillyard.hosts.codex.hook_trust import content_hash, hook_hash
from skillyard.hosts.codex.shapes import EVENTS
from skillyard.system.files import DISK
from skillyard.system.stamps import Stamps
from tests.hosts.codex.comparison import dropped, rows
from tests.hosts.codex.setups import CONFIG, append, cache_plugin, trust_project
from tests.hosts.codex.test_plugins import STANDARD
from tests.support.parts import hooks

OWN = "~/.codex/hooks.json"
TRUE = {"type": "command", "command": "true"}
TOOL = {"type": "mcp_tool", "server": "a", "tool": "b"}
AT_STOP = hooks("Stop", command="true")


def approve(site, source, event="stop", extra=""):
    """Approve the first hook of an event, which must be `TRUE` without a matcher."""
    digest = hook_hash(event, None, from_plain(TRUE, NOWHERE))
    key = json.dumps(f"{source}:{event}:0:0")
    append(site, f'[hooks.state.{key}]\ntrusted_hash = "{digest}"\n{extra}')


def notes(site):
    found = [item for item in site.json("list")["items"] if item["kind"] == "hook"]
    return [(item["note"] or "on").partition(" (")[0] for item in found]


@pytest.mark.parametrize(
    ("hook", "digest"),
    [
        (TRUE | {"statusMessage": "s"}, "7275c9ed669b14299bc192a07f0a4617cbf9e3cd3fb88db1845255fb"),
        (TRUE | {"additionalContextLimit": 5}, "7b58c14a6f98d050c174f85cdcb9e735dd785d946f12f701"),
        (TRUE | {"onFailure": "block"}, "e36cc44044c903dc49ea068cf17c77c8dd67819b499f9dc8859b1dcc"),
        (TOOL, "45594a3d0682a707e5f50d7b55f00b5649200033191eb2b37fe6dccfec2370a5"),
    ],
)
def test_the_hash_is_the_one_that_the_real_host_gave(hook, digest):
    assert hook_hash("session_start", "", from_plain(hook, NOWHERE)).startswith(f"sha256:{digest}")


def test_a_hook_is_on_only_while_it_is_as_it_was_approved(site, confirm):
    path = site.write(OWN, hooks("SessionStart", command="true"))
    assert (notes(site), site.json("list")["complete"]) == (
        ["Codex has not been told to trust it"],
        True,
    )
    approve(site, path, "session_start")
    assert (notes(site), site.json("list")["complete"]) == (["on"], False)
    confirm(hooks=True)
    site.write(OWN, hooks("SessionStart", command="false"))
    assert notes(site) == ["it has changed since Codex trusted it"]
    confirm(hooks=True)


def test_a_switch_holds_an_approved_hook_back(site, confirm):
    approve(site, site.write(OWN, AT_STOP), extra="enabled = false")
    append(site, '[[hooks.Stop]]\nhooks = [{ type = "command", command = "true" }]')
    approve(site, site.path(CONFIG))
    assert notes(site) == ["on", "`enabled` is false"]
    assert site.json("list")["complete"]
    confirm(hooks=True)
    append(site, "[features]\ncodex_hooks = false")
    assert notes(site) == ["`features.codex_hooks` is false"] * 2
    confirm(hooks=True)


def test_a_project_needs_trust_and_cannot_approve_its_own_hook(site, confirm):
    path = site.write(".codex/hooks.json", AT_STOP)
    approve(site, path)
    assert notes(site) == ["Codex does not trust this project"]
    site.path(CONFIG).rename(site.path(".codex/config.toml"))
    trust_project(site)
    assert notes(site) == ["Codex has not been told to trust it"]
    confirm(hooks=True)


def test_approval_of_a_plugins_hook_covers_its_files(site, confirm):
    folder = cache_plugin(site, "kit@m")
    site.write(f"{folder}/hooks/hooks.json", AT_STOP)
    digest = content_hash(str(site.path(folder)), DISK, Stamps())
    approve(site, "kit@m:hooks/hooks.json", extra=f'trusted_content_hash = "{digest}"')
    site.write(f"{folder}/hooks/__pycache__/script.pyc")
    assert notes(site) == ["on"]
    confirm(hooks=True)
    site.write(f"{folder}/hooks/script.sh")
    assert notes(site) == ["the plugin's files have changed since Codex trusted it"]
    confirm(hooks=True)
    site.link(f"{folder}/link", "hooks")
    assert notes(site) == ["Codex cannot check the plugin's files: this one is a link"]
    confirm(hooks=True)


def test_a_manifest_may_hold_its_hooks_or_name_their_files(site, confirm):
    usual = "hooks/hooks.json"
    written = {
        "path": ("./own.json", "own.json"),
        "inline": (AT_STOP, "plugin.json#hooks[0]"),
        "list": ([{}, AT_STOP], "plugin.json#hooks[1]"),
        "unwrapped": (AT_STOP["hooks"], usual),
        "undotted": ("own.json", usual),
        "none": ({}, usual),
    }
    for name, (value, key) in written.items():
        folder = cache_plugin(site, f"{name}@m", {"name": name, "hooks": value})
        site.write(f"{folder}/own.json", AT_STOP)
        site.write(f"{folder}/{usual}", AT_STOP)
        approve(site, f"{name}@m:{key}")
    folder = cache_plugin(site, "standard@m", manifest=False)
    site.write(f"{folder}/plugin.json", {**STANDARD, "name": "standard"})
    site.write(f"{folder}/{usual}", AT_STOP)
    approve(site, f"standard@m:{usual}")
    assert notes(site) == ["on"] * (len(written) - 1)
    confirm(hooks=True)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ({"$schema": "x", **AT_STOP}, "the file has the key `$schema`"),
        ({"hooks": {"Stop": [{"hooks": [TRUE, {"type": "http"}]}]}}, "not `http`"),
        ({"hooks": {"Stop": [{"hooks": [TRUE, TRUE | {"timeout": 1.5}]}]}}, "a whole number"),
        (
            '{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"},]}]}}',
            "not valid",
        ),
    ],
)
def test_one_fault_costs_a_file_all_of_its_hooks(site, confirm, content, reason):
    approve(site, site.write(OWN, content))
    assert notes(site) == []
    assert reason in dropped(site)["hooks.json"]
    confirm(hooks=True)


def odd_hooks():
    """Every event, with hooks that the host skips, and hooks whose hash has a default filled in."""
    handlers = [
        TRUE | {"timeout": 0, "async": True, "unknown": 1},
        TRUE | {"timeout": 30, "command": "echo é", "additionalContextLimit": 2500},
        TRUE | {"onFailure": "block", "additionalContextLimit": 0},
        TRUE | {"onFailure": "block", "async": True},
        TRUE | {"command": " "},
        TOOL | {"input": {"z": 1, "a": ["b", 1.5]}, "additionalContextLimit": 0},
        {"type": "prompt"},
    ]
    groups = [{"matcher": matcher, "hooks": [TRUE]} for matcher in ("", "*", "*x", "(?=a)", r"\pL")]
    events = (*EVENTS, "Notification")
    return {"hooks": {event: [{"hooks": handlers}, *groups] for event in events}}


def test_a_hook_that_the_host_skips_says_why(site):
    site.write(OWN, odd_hooks())
    reasons = dropped(site)
    assert reasons["Notification"] == "Codex has no event `Notification`"
    assert "regular expression" in reasons["PreToolUse:(?=a)"]
    assert {"Stop:*x", r"PreToolUse:\pL"} <= set(rows(site, "hook"))


@pytest.mark.hosts
def test_every_hook_that_the_host_lists_and_approves_is_on(site, codex):
    site.write(OWN, odd_hooks())
    real = codex.hooks()
    codex.trust_hooks(real)
    assert notes(site) == ["on"] * len(real)


@pytest.mark.parametrize(
    ("event", "meant"),
    [("Setup", None), ("PostToolUseFailure", None), ("sessionstrat", "`SessionStart`")],
)
def test_only_a_misspelled_event_gets_a_suggestion(site, event, meant):
    site.write(OWN, {"hooks": {event: [{"hooks": [TRUE]}]}})
    (found,) = site.json("list")["diagnostics"]
    assert meant in found["help"] if meant else found["help"] is None
