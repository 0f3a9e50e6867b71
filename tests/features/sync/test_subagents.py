"""A copied subagent has no tool that its original lacks."""

import pytest

from skillyard.formats import frontmatter
from tests.features.sync.set_ups import SERVER, cells, markdown, states, sync

OTHERS = ("opencode-v1", "opencode-v2", "codex", "gemini")


def in_claude(site, **fields):
    site.write(
        ".claude/agents/aide.md", markdown("Aid.", name="aide", description="Aids", **fields)
    )


def in_opencode(site, **fields):
    fields = {"description": "Aids", "mode": "subagent", **fields}
    site.write(".opencode/agents/aide.md", markdown("Aid.", **fields))


def fields_of(site, name):
    return frontmatter.parse(site.path(name).read_text()).fields


def test_a_list_of_tools_is_translated_and_grants_nothing(site):
    site.write(".mcp.json", {"mcpServers": {"db": SERVER}})
    in_claude(site, tools="Read, Grep, Agent, mcp__db__find_0", permissionMode="acceptEdits")
    answer = sync(site)
    assert set(fields_of(site, ".opencode/agents/aide.md")["permission"].values()) == {"deny"}
    tools = fields_of(site, ".gemini/agents/aide.md")["tools"]
    assert tools == ["read_file", "read_many_files", "grep_search", "mcp_db_find_0"]
    reason = cells(answer, "agent", "aide")["opencode-v1"]["reason"]
    assert (
        reason
        == "it comes without `permissionMode`, the tools of MCP servers, subagents of its own"
    )


@pytest.mark.parametrize(
    "fields",
    [
        {"tools": "Read, Bash(git diff:*)"},
        {"isolation": "worktree"},
        {"hooks": "{Stop: [{hooks: [{type: command, command: check}]}]}"},
    ],
)
def test_a_limit_of_claude_codes_that_no_other_host_has_keeps_it_there(site, fields):
    in_claude(site, **fields)
    found = states(sync(site), "agent", "aide")
    assert {found[host] for host in OTHERS} == {"missing"}


@pytest.mark.parametrize(
    "permission",
    ["{bash: ask}", '{bash: {"*": deny, "git diff": allow}}', "{external_directory: deny}"],
)
def test_a_limit_of_opencodes_that_no_other_host_has_keeps_it_there(site, permission):
    in_opencode(site, permission=permission)
    assert not sync(site)["changed"]


def denied_in(site, path=".opencode/agents/aide.md"):
    permission = fields_of(site, path)["permission"]
    assert set(permission.values()) == {"deny"}
    return set(permission)


@pytest.mark.parametrize("host", ["opencode-v1", "opencode-v2"])
@pytest.mark.parametrize(
    ("tools", "named"), [("Read", {"calc", "7"}), ("Read, Bash", {"calc", "7", "deploy"})]
)
def test_a_custom_tool_that_no_pattern_covers_is_denied_by_name(site, host, tools, named):
    names = {"calc", "7", "deploy", "a_b", "read"}
    for name in names:
        site.write(f".opencode/tools/{name}.ts", "export default {}")
    in_claude(site, tools=tools)
    assert sync(site, host)["ok"]
    assert denied_in(site) & {*names, "*_*"} == {*named, "*_*"}


def test_a_copy_keeps_the_custom_tools_if_its_original_only_refuses_some_tools(site):
    site.write(".opencode/tools/calc.js", "export default {}")
    in_claude(site, disallowedTools="Bash")
    sync(site, "opencode-v1")
    assert "calc" not in denied_in(site)


def test_a_new_custom_tool_puts_a_copy_out_of_date(site):
    in_claude(site, tools="Read")
    sync(site, "opencode-v1")
    assert sync(site, "opencode-v1", options=["--check"])["ok"]
    site.write(".opencode/tool/calc.js", "export default {}")
    assert not sync(site, "opencode-v1", options=["--check"])["ok"]


def test_the_users_own_custom_tool_is_reported_and_stays_out_of_a_projects_copy(site):
    site.write("~/.config/opencode/tools/calc.js", "export default {}")
    in_claude(site, tools="Read")
    answer = sync(site, "opencode-v1")
    assert "`calc`" in cells(answer, "agent", "aide")["opencode-v1"]["reason"]
    assert "calc" not in denied_in(site)


@pytest.mark.parametrize("folder", ["~/.config/opencode", "~/.opencode"])
def test_the_users_own_copy_denies_the_users_own_custom_tools(site, folder):
    site.write(f"{folder}/tools/calc.js", "export default {}")
    text = markdown("Aid.", name="aide", description="Aids", tools="Read")
    site.write("~/.claude/agents/aide.md", text)
    sync(site, "opencode-v1", options=["--global"])
    assert "calc" in denied_in(site, "~/.config/opencode/agents/aide.md")


def test_the_most_turns_hold_only_in_some_hosts(site):
    in_claude(site, maxTurns=3)
    answer = sync(site, "claude-code", "opencode-v2", "gemini", "codex")
    assert fields_of(site, ".opencode/agents/aide.md")["steps"] == 3
    assert fields_of(site, ".gemini/agents/aide.md")["max_turns"] == 3
    assert "limit of 3 turns" in cells(answer, "agent", "aide")["codex"]["reason"]


def test_a_copy_is_withheld_if_another_host_would_read_it_without_its_limit(site):
    in_opencode(site, steps=3)
    sync(site, "opencode-v2", "claude-code")
    assert site.path(".claude/agents/aide.md").exists()
    answer = sync(site, "opencode-v2", "claude-code", "copilot")
    assert (
        "Copilot CLI would read a copy too"
        in cells(answer, "agent", "aide")["claude-code"]["reason"]
    )
    assert not site.path(".claude/agents/aide.md").exists()


def test_a_host_that_would_ignore_a_copys_limit_gets_its_own(site):
    in_opencode(site, permission="{webfetch: deny}")
    sync(site)
    assert "WebFetch" in fields_of(site, ".claude/agents/aide.md")["disallowedTools"]
    assert "web_fetch" not in fields_of(site, ".github/agents/aide.agent.md")["tools"]


def test_a_host_that_reads_the_original_without_its_limit_gets_a_copy_that_wins(site):
    in_claude(site, disallowedTools="Bash", maxTurns=3)
    cell = cells(sync(site), "agent", "aide")["copilot"]
    assert (cell["state"], cell["reason"]) == ("copy", "the host ignores the limit of 3 turns")
    assert "execute" not in fields_of(site, ".github/agents/aide.agent.md")["tools"]
    in_claude(site, maxTurns=3)
    assert states(sync(site), "agent", "aide")["copilot"] == "original"


def test_one_that_only_hands_work_on_is_not_copied_without_its_tool(site):
    site.write(".github/agents/boss.md", markdown("Lead.", description="Leads", tools="[agent]"))
    assert not sync(site)["changed"]


def test_a_limit_that_its_own_host_ignores_is_not_dropped_in_silence(site):
    in_opencode(site, permissions="{bash: deny}")
    assert "`permissions`" in cells(sync(site), "agent", "aide")["gemini"]["reason"]


def test_a_new_limit_takes_the_copy_from_a_host_that_cannot_hold_it(site):
    in_claude(site)
    sync(site)
    assert site.path(".codex/agents/aide.toml").exists()
    in_claude(site, tools="Read")
    assert sync(site)["ok"]
    assert not site.path(".codex/agents/aide.toml").exists()


def test_one_that_is_off_or_primary_is_not_carried(site):
    in_claude(site)
    site.write(".claude/settings.json", {"permissions": {"deny": ["Agent(aide)"]}})
    site.write(".opencode/agents/boss.md", markdown("Lead.", description="Leads", mode="primary"))
    answer = sync(site)
    assert not answer["changed"]
    assert "switches it off" in cells(answer, "agent", "aide")["gemini"]["reason"]
    assert "primary" in cells(answer, "agent", "boss")["gemini"]["reason"]


def test_a_built_in_agent_is_not_changed(site):
    site.write(".claude/agents/plan.md", markdown("Plan.", name="plan", description="Plans"))
    assert "built-in" in cells(sync(site), "agent", "plan")["opencode-v1"]["reason"]


def test_a_name_with_spaces_becomes_one_that_every_host_takes(site):
    text = markdown("Test.", name="Test Writer", description="Tests")
    site.write(".github/agents/tester.agent.md", text)
    assert sync(site)["ok"]
    assert fields_of(site, ".gemini/agents/test-writer.md")["name"] == "test-writer"
    assert not sync(site)["changed"]


@pytest.mark.parametrize(("name", "is_copied"), [("prompts/aide.md", True), (".env", False)])
def test_a_prompt_from_a_file_is_copied_unless_that_is_private(site, name, is_copied):
    site.write(name, "From a file.")
    agent = {"description": "Aids", "mode": "subagent", "prompt": f"{{file:./{name}}}"}
    site.write("opencode.json", {"agent": {"aide": agent}})
    sync(site, "claude-code")
    copies = [path.read_text() for path in site.cwd.glob(".claude/agents/*")]
    assert any("From a file." in text for text in copies) == is_copied
