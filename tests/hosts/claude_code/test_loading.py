"""What Claude Code fills in when a model loads a skill."""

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
