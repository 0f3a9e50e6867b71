"""Which skills Claude Code lets a model load, and what it fills in."""

import pytest

from tests.hosts.drivers.claude_code import ClaudeCode
from tests.hosts.drivers.headless import all_text
from tests.support.parts import install_in_claude

BODY = (
    "Run ${CLAUDE_PLUGIN_ROOT}/go.sh in ${CLAUDE_PROJECT_DIR} on ${CLAUDE_SKILL_DIR}/a.md, "
    r"with <$ARGUMENTS>, $0, \$1 and $HOME."
)


@pytest.fixture
def filled(site):
    """What the body becomes, by id, in a plugin's skill and in the project's."""
    site.repository("/repo")
    kit = install_in_claude(site, "kit")
    in_kit = site.skill("go", root=f"{kit}/skills", body=BODY).parent
    own = site.skill("own", root=".claude/skills", body=BODY).parent
    rest = "/a.md, with <>, $0, $1 and $HOME."
    return {
        "kit:go": f"Run {kit}/go.sh in {site.cwd} on {in_kit}{rest}",
        "own": f"Run ${{CLAUDE_PLUGIN_ROOT}}/go.sh in {site.cwd} on {own}{rest}",
    }


def test_load_fills_in_the_variables(site, filled):
    for id, text in filled.items():
        assert text in site.workspace().load(id)


def test_load_runs_no_shell_block(site):
    site.host = "claude-code"
    site.skill("a", root=".claude/skills", body="!`touch ${CLAUDE_PROJECT_DIR}/mark`")
    assert f"!`touch {site.cwd}/mark`" in site.workspace().load("a")
    assert not site.path("mark").exists()


@pytest.mark.hosts
def test_the_real_host_fills_in_the_same(site, server, filled):
    host = ClaudeCode(site, server).offer()
    requests = host.turn(*([host.load(id)] for id in filled))
    for text in filled.values():
        assert text in all_text(requests[-1])


@pytest.fixture
def loadable(site):
    """Whether the model gets each of these skills if it asks, by id."""
    site.repository("/repo")
    kit = install_in_claude(site, "kit")
    manual = "disable-model-invocation: true\n"
    own = ".claude/skills"
    site.skill("plain", own, body="Text of plain.")
    site.skill("manual", own, body="Text of manual.", extra=manual)
    site.skill("later", own, body="Text of later.", extra="paths: src/*.py\n")
    site.skill("typed", own, body="Text of typed.")
    site.write(".claude/settings.json", {"skillOverrides": {"typed": "user-invocable-only"}})
    site.skill("twice", own, body="Text of twice.")
    site.skill("twice", f"~/{own}", extra=manual)
    site.write(kit / "skills/bare/SKILL.md", "Text of kit:bare.")
    refused = dict.fromkeys(["manual", "later", "typed"], False)
    return refused | dict.fromkeys(["plain", "twice", "kit:bare"], True)


def test_inspect_says_what_the_model_may_load(site, loadable):
    assert {id: site.workspace().inspect(id).loadable for id in loadable} == loadable
    assert "Loadable     not by the model" in site.run("inspect", "manual").stdout
    assert "Loadable     yes" in site.run("inspect", "kit:bare").stdout


@pytest.mark.hosts
def test_the_real_host_refuses_the_same(site, server, loadable):
    host = ClaudeCode(site, server).offer()
    sent = all_text(host.turn(*([host.load(id)] for id in loadable))[-1])
    assert {id: f"Text of {id}." in sent for id in loadable} == loadable
