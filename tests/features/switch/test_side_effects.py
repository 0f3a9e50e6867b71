"""Switching one skill moves no other verdict: for any agent, project or OpenCode version."""

import json
from itertools import product
from random import Random

import pytest

from skillyard import SkillyardError, disable, enable
from skillyard.core.permissions import Ruleset
from tests.features.switch.team import effects

GLOBAL = "~/.config/opencode/opencode.json"
VERSIONS = ("opencode-v1", "opencode-v2")
PROJECTS = ("/repo", "/other", "/third")
SUBJECTS = ("a", "b", "ab", "7")
EFFECTS = ("allow", "ask", "deny")
REFUSALS = ("overridden", "side_effect")


def random_permission(random):
    if random.random() < 0.15:
        return random.choice(EFFECTS)
    permission = {}
    for action in random.sample(["*", "skill", "bash", "s*"], random.randint(0, 3)):
        patterns = random.sample(["*", "a*", *SUBJECTS], random.randint(0, 3))
        by_pattern = {pattern: random.choice(EFFECTS) for pattern in patterns}
        permission[action] = by_pattern or random.choice(EFFECTS)
    return permission


def random_config(random):
    agent = random.choice(["build", "plan", "mine"])
    settings = [
        ("permission", random_permission(random), 0.7),
        ("agent", {agent: {"permission": random_permission(random)}}, 0.25),
        ("tools", {"skill": random.choice([True, False])}, 0.15),
    ]
    return {key: value for key, value, chance in settings if random.random() < chance}


def verdicts(site):
    found = {}
    for host, project in product(VERSIONS, PROJECTS):
        view = site.workspace(host=host, cwd=site.path(project)).view
        for agent, action in product(view.agents, ["skill", "bash"]):
            rules = Ruleset(view.agents[agent].rules, action)
            for subject in SUBJECTS:
                found[host, project, agent, action, subject] = rules.decide(subject).effect
    return found


def is_asked_for(key, id, is_for_project):
    _, project, _, action, subject = key
    return (action, subject) == ("skill", id) and (project == "/repo" or not is_for_project)


@pytest.mark.parametrize("seed", range(4))
def test_no_other_verdict_moves(either, seed):
    random = Random(seed)
    for project in ("/other", "/third"):
        either.repository(project)
    files = [GLOBAL, f"{GLOBAL}c", ".opencode/opencode.json"]
    files += [f"{project}/opencode.json" for project in PROJECTS]
    written = 0
    for _ in range(20):
        # With every file full of rules, nearly every request would be refused as overridden.
        configs = {name: {} for name in files}
        for name in random.sample(files, 4):
            configs[name] = random_config(random)
        for name, config in configs.items():
            either.write(name, config)
        id = random.choice(["a", "7"])
        effect = random.choice(["deny", "ask"])
        is_for_project = random.random() < 0.4
        before = verdicts(either)
        try:
            result = disable(either.workspace(), id, effect=effect, project=is_for_project)
        except SkillyardError as error:
            assert error.code in REFUSALS, configs
            assert verdicts(either) == before
            continue
        for key, now in verdicts(either).items():
            if not is_asked_for(key, id, is_for_project):
                assert now == before[key], (key, configs)
            else:
                assert now in (before[key], effect), (key, configs)
        if result.changed:
            written += 1
            enable(either.workspace(), id, project=is_for_project)
        assert verdicts(either) == before, configs
    assert written >= 3


def test_a_global_rule_leaves_another_projects_deny(either):
    either.run("disable", "a")
    either.cwd = either.repository("/other")
    either.skill("secret")
    either.write("opencode.json", {"permission": {"*": "allow", "skill": {"secret": "deny"}}})
    assert effects(either) == {"secret": "deny"}


@pytest.mark.parametrize("mine", [{}, {"*": "allow"}, {"bash": "ask"}])
@pytest.mark.parametrize("theirs", ["deny", {"a": "deny"}, {"*": "allow", "a": "deny"}])
def test_a_global_ask_leaves_another_projects_deny_of_that_skill(either, mine, theirs):
    either.write(GLOBAL, {"permission": mine})
    either.run("disable", "a", "--effect", "ask")
    assert effects(either)["a"] == "ask"
    either.cwd = either.repository("/other")
    either.skill("a")
    either.write("opencode.json", {"permission": {"skill": theirs}})
    assert effects(either) == {"a": "deny"}


@pytest.mark.parametrize("theirs", [{"a": "deny"}, {"*": "deny"}, {"*": "allow", "a": "deny"}])
@pytest.mark.parametrize("indent", [None, 2])
def test_a_global_ask_beside_other_skills_rules_softens_no_projects_deny(either, theirs, indent):
    text = json.dumps({"permission": {"skill": {"b": "deny"}}}, indent=indent)
    config = either.write("~/.config/opencode/opencode.json", text)
    either.skill("a", root="~/.agents/skills")
    other = either.repository("/other")
    either.write("/other/opencode.json", {"permission": {"skill": theirs}})
    either.run("disable", "a", "--effect", "ask")
    asking = config.read_text()
    assert either.skills()["a"]["effect"] == "ask"
    assert either.skills("-C", other)["a"]["effect"] == "deny"
    either.run("disable", "a")
    either.run("enable", "a")
    assert config.read_text() == asking
    either.run("enable", "a")
    assert config.read_text() == text
