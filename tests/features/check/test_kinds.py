"""`check` on what a host loads, and does not treat as it would seem."""

import pytest

from skillyard import check
from tests.support.parts import install_in_claude

WHEN = "Use when you deploy."
# In two parts, so that no scanner takes this file for a leak.
TOKEN = "ghp_" + "aB3dE5fG7hJ9kL1mN2pQ4rS6tU8vW0xY1zC3"


def findings(site, host):
    site.host = host
    return [found for found in check(site.workspace()).diagnostics if found.severity != "info"]


def found_in(site, host="claude-code"):
    return [found.code for found in findings(site, host)]


def write_agent(site, folder, fields):
    site.write(f"{folder}/agents/a.md", f"---\nname: a\ndescription: Helps.\n{fields}\n---\nHi.\n")


def write_hook(site, command="true", event="Stop", path=".claude/settings.json"):
    site.write(path, {"hooks": {event: [{"hooks": [{"type": "command", "command": command}]}]}})


@pytest.mark.parametrize(
    ("host", "folder", "fields", "wanted"),
    [
        ("claude-code", ".claude", "allowed-tools: Read", ["restriction_ignored"]),
        ("claude-code", ".claude", "allowed-tools: Read\ntools: Read", []),
        ("claude-code", ".claude", "tools: Read, Bash(git:*)", ["restriction_ignored"]),
        ("claude-code", ".claude", "tools: Bash, Bash(git:*)", []),
        ("claude-code", ".claude", "disallowedTools: Bash(rm:*)", ["field_ignored"]),
        ("claude-code", ".claude", "disallowedTools: write", ["restriction_ignored"]),
        ("claude-code", ".claude", "tools: Read, grep, glob", ["field_ignored"]),
        ("claude-code", ".claude", "tools: Read, TodoWrite, LS, mcp__db__find\ncolor: red", []),
        ("claude-code", ".claude", "skills: [gone]", ["reference_missing"]),
        ("claude-code", ".claude", "skills: kit:review, simplify", []),
        ("copilot", ".claude", "disallowedTools: Write", ["restriction_ignored"]),
        ("copilot", ".claude", "disallowedTools: Write\ntools: Read", []),
        ("opencode-v1", ".opencode", "permissions: {edit: deny}", ["restriction_ignored"]),
        ("opencode-v1", ".opencode", "permissions: {edit: allow}", []),
        ("opencode-v1", ".opencode", "permissions: {edit: deny}\npermission: {edit: deny}", []),
        (
            "opencode-v1",
            ".opencode",
            "permissions: {edit: deny}\ntools: {bash: false}",
            ["restriction_ignored"],
        ),
    ],
)
def test_the_fields_of_a_subagent(site, host, folder, fields, wanted):
    write_agent(site, folder, fields)
    found = findings(site, host)
    assert [(each.code, each.line) for each in found] == [(code, 4) for code in wanted]


def test_a_subagent_may_name_a_skill_that_is_there(site):
    site.skill("review", root=".claude/skills", description=WHEN)
    write_agent(site, ".claude", "skills: [review, reveiw]")
    assert [found.help for found in findings(site, "claude-code")] == ["did you mean `review`?"]


def test_a_plugins_subagent_has_no_servers_of_its_own(site):
    write_agent(site, install_in_claude(site, "kit"), "mcpServers: [db]")
    assert found_in(site) == []
    assert [found.code for found in check(site.workspace(), "kit").diagnostics] == ["field_ignored"]


@pytest.mark.parametrize(
    ("mode", "wanted"), [("read-only", ["restriction_ignored"]), ("workspace-write", [])]
)
def test_the_sandbox_of_a_codex_role(site, mode, wanted):
    role = 'name = "a"\ndescription = "Helps."\ndeveloper_instructions = "Hi."'
    site.write(".codex/agents/a.toml", f'{role}\nsandbox_mode = "{mode}"\n')
    assert found_in(site, "codex") == wanted


def test_a_codex_project_cannot_switch_a_skill_off(site):
    site.write(".codex/config.toml", '[[skills.config]]\nname = "a"\nenabled = false\n')
    assert found_in(site, "codex") == ["setting_ignored"]


def test_claude_codes_settings_hold_no_servers(site):
    site.write(".claude/settings.json", {"mcpServers": {"db": {"command": "db"}}})
    assert found_in(site) == ["setting_ignored"]


@pytest.mark.parametrize(
    ("fields", "wanted"),
    [
        ('globs: "src/**"', ["field_ignored"]),
        ('applyTo: "**"', []),
        ('globs: "src/**"\nalwaysApply: true', []),
        ('globs: "src/**"\npaths: ["src/**"]', []),
    ],
)
def test_the_patterns_of_a_rule(site, fields, wanted):
    site.write(".claude/rules/a.md", f"---\n{fields}\n---\nBe brief.\n")
    assert found_in(site) == wanted


@pytest.mark.parametrize(
    ("host", "wanted"),
    [("opencode-v1", ["field_ignored"]), ("codex", ["field_ignored"]), ("opencode-v2", [])],
)
def test_a_skill_that_is_only_for_the_user(site, host, wanted):
    site.skill("a", description=WHEN, extra="disable-model-invocation: true\n")
    assert found_in(site, host) == wanted


def test_a_skill_may_override_its_own_mark(site):
    extra = 'disable-model-invocation: true\nmetadata:\n  opencode/autoinvoke: "true"\n'
    site.skill("a", description=WHEN, extra=extra)
    assert found_in(site, "opencode-v2") == []


def test_a_skill_in_a_dependency(site):
    site.skill("a", description=WHEN)
    site.skill("stray", root=".agents/skills/a/node_modules/dep", description=WHEN)
    assert found_in(site, "codex") == ["skill_in_dependency"]


@pytest.mark.parametrize(
    ("body", "is_found"),
    [
        ("Run `awk '{sum += $1} END {print sum}' f`.", True),
        ("```sql\nSELECT * FROM users WHERE id = $1\n```", True),
        ('```sh\ngreet() {\n  echo "$1"\n}\n```', True),
        ("Run `awk '{print $1}' f`.", False),
        ("```sh\n#!/bin/sh\necho 'It costs $500'\n```", False),
        ("Run `awk '{sum += \\$1}' f`.", False),
        ("```sh\ngh pr view $1\n```", False),
        ("Run `awk -v n=$1 '{print n}' f`.", False),
        ("Find user $1.\n```sql\nSELECT * FROM users WHERE id = $1\n```", False),
    ],
)
def test_a_placeholder_in_a_code_sample(site, body, is_found):
    site.skill("a", root=".claude/skills", description=WHEN, body=body)
    assert found_in(site) == (["placeholder_in_code"] if is_found else [])
    assert found_in(site, "opencode-v1") == []


@pytest.mark.parametrize(
    ("host", "folder"), [("opencode-v1", ".opencode/commands"), ("copilot", ".claude/commands")]
)
def test_other_hosts_spare_no_awk_program(site, host, folder):
    site.write(f"{folder}/a.md", "---\ndescription: Sums.\n---\nRun `awk '{print $1}' f`.\n")
    assert [(found.code, found.line, found.column) for found in findings(site, host)] == [
        ("placeholder_in_code", 4, 18)
    ]


@pytest.mark.parametrize(
    ("host", "folder", "fields", "is_found"),
    [
        ("opencode-v1", ".opencode", "agent: gone", True),
        ("opencode-v2", ".opencode", "agent: plan", False),
        ("claude-code", ".claude", "context: fork\nagent: gone", True),
        ("claude-code", ".claude", "context: fork\nagent: Explore", False),
    ],
)
def test_the_agent_of_a_command(site, host, folder, fields, is_found):
    site.write(f"{folder}/commands/a.md", f"---\ndescription: Goes.\n{fields}\n---\nGo.\n")
    assert found_in(site, host) == (["reference_missing"] if is_found else [])


@pytest.mark.parametrize(
    ("body", "is_found"),
    [
        ("Follow @docs/gone.md.", True),
        ("Follow @docs/style.md.", False),
        ("Follow @docs/local.md.", False),
        ("Follow @docs/gone.md if it exists.", False),
        ("Ask @john.doe about @scope/chart.js and `@docs/gone.md`.", False),
    ],
)
def test_the_file_that_a_command_attaches(site, body, is_found):
    site.write("docs/style.md", "Be brief.\n")
    site.write(".gitignore", "local.md\n")
    site.write(".claude/commands/a.md", f"---\ndescription: Goes.\n---\n{body}\n")
    assert found_in(site) == (["reference_missing"] if is_found else [])


@pytest.mark.parametrize(
    ("host", "path", "code"),
    [
        ("claude-code", ".claude/settings.json", "item_dropped"),
        ("codex", ".codex/hooks.json", "hook_event_unknown"),
        ("copilot", ".github/hooks/a.json", "hook_event_unknown"),
    ],
)
def test_a_misspelt_event_is_reported_once(site, host, path, code):
    write_hook(site, event="PostToolUze", path=path)
    [found] = findings(site, host)
    assert (found.code, found.help) == (code, "did you mean `PostToolUse`?")


@pytest.mark.parametrize(
    ("command", "is_found"),
    [
        ('"$CLAUDE_PROJECT_DIR"/hooks/gone.sh', True),
        ("MODE=1 uv run hooks/gone.py --fast", True),
        ('bash "$(git rev-parse --show-toplevel)/hooks/gone.sh"', True),
        ("bash ${CLAUDE_PROJECT_DIR}/hooks/there.sh out/report.sh", False),
        ("node made/hook.js", False),
        ("node dist/hook.js", False),
        ("./hooks/gone.sh || true", False),
        ("cd web && ./gone.sh", False),
        ("$TOOLS/gone.sh", False),
        ("~/bin/gone.sh", False),
        ("npx @scope/gone.js", False),
        ("not-on-the-path 'open", False),
    ],
)
def test_the_script_of_a_hook(site, command, is_found):
    site.write("hooks/there.sh")
    site.write(".gitignore", "made/\n")
    write_hook(site, command)
    assert found_in(site) == (["script_missing"] if is_found else [])


def test_an_event_in_both_spellings_is_for_two_hosts(site):
    hooks = [{"type": "command", "bash": "true"}]
    site.write(".github/hooks/a.json", {"hooks": {"stop": hooks, "agentStop": hooks}})
    assert found_in(site, "copilot") == []


def test_a_hook_that_two_hosts_read_is_reported_once(site):
    write_hook(site, "./gone.sh")
    found = check(site.workspace(), all_hosts=True).diagnostics
    assert [each.code for each in found].count("script_missing") == 1


def test_the_script_of_a_server(site):
    site.write("web/there.js")
    servers = {
        "gone": {"type": "local", "command": ["node", "tools/gone.js"]},
        "off": {"type": "local", "command": ["node", "tools/gone.js"], "enabled": False},
        "there": {"type": "local", "command": ["node", "there.js"], "cwd": "web"},
        "program": {"type": "local", "command": ["not-on-the-path"]},
    }
    site.write("opencode.json", {"mcp": servers})
    [found] = findings(site, "opencode-v1")
    assert (found.code, "`gone`" in found.message) == ("server_cannot_start", True)


@pytest.mark.parametrize(
    ("settings", "is_found"),
    [
        ({"env": {"GH": TOKEN}}, True),
        ({"args": ["--api-key", "4f9a1c7e2b8d6035"]}, True),
        ({"env": {"DB": "postgres://me:s3cr3tq9@db.corp.net/a"}}, True),
        ({"env": {"API_KEY": "${API_KEY_2024_PROD}", "TOKEN": "your-token-goes-here-1"}}, False),
        ({"env": {"PROJECT_KEY": "WEB", "ACCOUNT": "4f9a1c7e2b8d60354f9a1c7e2b8d6035"}}, False),
        ({"args": ["postgres://postgres:postgres@localhost/a"]}, False),
    ],
)
def test_a_credential_in_a_server(site, settings, is_found):
    site.write(".mcp.json", {"mcpServers": {"db": {"command": "db", **settings}}})
    assert found_in(site) == (["secret_in_config"] if is_found else [])


@pytest.mark.parametrize("host", ["opencode-v1", "opencode-v2"])
def test_servers_that_are_nested_under_mcp_servers(site, host):
    site.write("web/there.js")
    servers = {
        "gone": {"type": "local", "command": ["node", "tools/gone.js"]},
        "off": {"type": "local", "command": ["node", "tools/gone.js"], "disabled": True},
        "there": {"type": "local", "command": ["node", "there.js"], "cwd": "web"},
        "leaky": {"type": "local", "command": ["db"], "environment": {"GH": TOKEN}},
    }
    site.write("opencode.json", {"mcp": {"servers": servers}})
    found = {(each.code, each.message.split("`")[1]) for each in findings(site, host)}
    assert found == {("server_cannot_start", "gone"), ("secret_in_config", "leaky")}


def test_servers_in_a_subagents_frontmatter(site):
    site.write("there.js")
    servers = [
        "mcp-servers:",
        "  gone: {command: node, args: [tools/gone.js], tools: ['*']}",
        "  there: {command: node, args: [there.js], tools: ['*']}",
        f"  leaky: {{url: 'https://db.test/mcp', headers: {{Key: {TOKEN}}}, tools: ['*']}}",
    ]
    write_agent(site, ".github", "\n".join(servers))
    found = findings(site, "copilot")
    assert [(each.code, each.message.split("`")[1], each.line) for each in found] == [
        ("server_cannot_start", "gone", 5),
        ("secret_in_config", "leaky", 7),
    ]
    assert {each.path for each in found} == {str(site.path(".github/agents/a.md"))}
    assert TOKEN[4:] not in site.run("check").stdout


def test_a_credential_is_never_printed_and_may_stand_in_a_private_file(site):
    servers = {"mcpServers": {"db": {"command": "db", "env": {"GH": TOKEN}}}}
    site.host = "claude-code"
    site.write("~/.claude.json", servers)
    site.write(".mcp.json", servers)
    answer = site.json("check")
    assert len(answer["diagnostics"]) == 1
    assert TOKEN[4:] not in str(answer)
    site.write(".gitignore", ".mcp.json\n")
    assert found_in(site) == []
