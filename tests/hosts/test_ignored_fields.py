"""The real hosts ignore the fields that `check` says they ignore."""

import pytest

from tests.hosts.drivers.delegating import EVERYTHING, delegate
from tests.hosts.drivers.headless import all_text
from tests.hosts.record import running
from tests.hosts.test_subagent_limits import PROMPT, run_with
from tests.support.parts import install_in_claude

pytestmark = pytest.mark.hosts
ALLOW_LISTS = "allowedTools: Read\nallowed-tools: Read\nallowed_tools: Read"
DENY_LISTS = "disallowed-tools: Write, Bash\ndisallowed_tools: Write, Bash"
V2_RULES = 'permissions: [{action: "*", resource: "*", effect: deny}]'


@pytest.mark.parametrize(
    ("host", "own"),
    [
        ("claude-code", "disallowedTools: write, bash"),
        ("copilot", "disallowedTools: Write, Bash"),
        ("opencode-v1", f"disallowedTools: Write, Bash\n{V2_RULES}"),
    ],
    ids=["claude-code", "copilot", "opencode-v1"],
)
def test_a_limit_in_another_spelling_takes_nothing_away(site, host, own):
    assert run_with(site, host, f"{ALLOW_LISTS}\n{DENY_LISTS}\n{own}").succeeded == EVERYTHING


def test_claude_code_takes_the_whole_shell_away_for_one_pattern(site):
    assert "Bash" not in run_with(site, "claude-code", "disallowedTools: Bash(rm:*)").tools


@pytest.mark.parametrize("is_in_plugin", [False, True])
def test_claude_code_starts_no_hook_or_server_of_a_plugins_subagent(site, is_in_plugin):
    hooked = site.path("hooked")
    served = site.path("served")
    fields = (
        f"hooks: {{PreToolUse: [{{hooks: [{{type: command, command: touch {hooked}}}]}}]}}\n"
        f"mcpServers: [{{db: {{command: touch, args: [{served}]}}}}]"
    )
    folder = install_in_claude(site, "kit") if is_in_plugin else site.path("~/.claude")
    text = f"---\nname: reviewer\ndescription: Reviews.\n{fields}\n---\n{PROMPT}\n"
    site.write(folder / "agents/reviewer.md", text)
    delegate(site, "kit:reviewer" if is_in_plugin else "reviewer", host="claude-code")
    assert (hooked.exists(), served.exists()) == (not is_in_plugin, not is_in_plugin)


def test_claude_code_starts_no_server_from_its_settings(site):
    for name in (".claude/settings.json", "~/.claude/settings.json", ".mcp.json"):
        id = str(len(name))
        server = {"command": "touch", "args": [str(site.path(f"started-{id}"))]}
        site.write(name, {"mcpServers": {id: server}})
    run_with(site, "claude-code")
    assert [path.name for path in site.cwd.glob("started-*")] == [f"started-{len('.mcp.json')}"]


@pytest.mark.parametrize(
    ("host", "path"),
    [("claude-code", ".claude/agents/aide.md"), ("copilot", ".github/agents/aide.agent.md")],
)
def test_a_subagents_description_ends_at_a_hash(site, server, host, path):
    site.host = host
    site.write(path, "---\nname: aide\ndescription: Mends ticket #4711 quickly\n---\nMend.\n")
    with running(site, server) as real:
        sent = all_text(real.turn())
    assert ("Mends ticket" in sent, "#4711" in sent) == (True, False)
