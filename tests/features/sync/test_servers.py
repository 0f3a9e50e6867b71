"""A copied MCP server starts the same thing, and takes no secret or grant along."""

import json
import tomllib

import pytest

from skillyard import limits
from tests.features.sync.set_ups import cells, lay_out, states, sync
from tests.support.site import codes

URL = "https://db.example/mcp"
PLAIN = {"mcpServers": {"db": {"command": "db"}}}
LOCAL = {"mcp": {"db": {"type": "local", "command": ["db"]}}}
DB_POLICY = '[[rule]]\nmcpName = "db"\ntoolName = "drop"\ndecision = "deny"\npriority = 1\n'
ASKS_FIRST = '[mcp_servers.db]\ncommand = "db"\ntools.drop.approval_mode = "prompt"\n'


def in_claude(site, **entry):
    site.write(".mcp.json", {"mcpServers": {"db": entry}})


def entry_in(site, name, key="mcpServers"):
    parse = tomllib.loads if name.endswith(".toml") else json.loads
    return parse(site.path(name).read_text())[key]["db"]


def reason(answer, host):
    return cells(answer, "mcp", "db")[host]["reason"]


def test_a_reference_to_a_variable_stays_one(site):
    site.env["TOKEN"] = "the-value"
    headers = {"Authorization": "Bearer ${TOKEN}", "X-Team": "${TEAM}", "X-App": "shop"}
    in_claude(site, type="http", url=URL, headers=headers)
    sync(site)
    assert (
        entry_in(site, "opencode.json", "mcp")["headers"]["Authorization"] == "Bearer {env:TOKEN}"
    )
    assert entry_in(site, ".gemini/settings.json")["headers"] == headers
    assert entry_in(site, ".codex/config.toml", "mcp_servers") == {
        "url": URL,
        "bearer_token_env_var": "TOKEN",
        "env_http_headers": {"X-Team": "TEAM"},
        "http_headers": {"X-App": "shop"},
    }
    assert not any(b"the-value" in data for data in site.contents().values())


def test_opencodes_reference_is_copied_as_written(site):
    site.env["TOKEN"] = "the-value"
    entry = {"type": "local", "command": ["db"], "environment": {"TOKEN": "{env:TOKEN}"}}
    site.write("~/.config/opencode/opencode.json", {"mcp": {"db": entry}})
    sync(site, options=["--global"])
    assert entry_in(site, "~/.claude.json")["env"] == {"TOKEN": "${TOKEN}"}
    assert not any(b"the-value" in data for data in site.contents().values())


@pytest.mark.parametrize(
    "entry",
    [
        {"command": "db", "env": {"DB_PASSWORD": "hunter2"}},
        {"command": "db", "env": {"API_KEY": "${API_KEY:-abcdef}"}},
        {"command": "db", "env": {"DATABASE": "postgres://me:hunter2@db.example/x"}},
        {"command": "db", "env": {"CACHE_URL": "redis://:hunter2@db.example/0"}},
        {"command": "db", "args": ["postgres://me:hunter2$x@db.example/x"]},
        {"command": "db", "env": {"DB_PASSWORD": "123456"}},
        {"command": "db", "args": ["--api-key", "abcdef"]},
        {"command": "db", "args": ["--header", "Authorization: Bearer abcdef"]},
        {"type": "http", "url": URL, "headers": {"Authorization": "Bearer abcdef"}},
        {"type": "http", "url": f"{URL}?token=abcdef"},
        {"type": "http", "url": f"{URL}/s/{'a1b2' * 10}/mcp"},
    ],
)
def test_a_literal_secret_is_never_copied_or_printed(site, entry):
    in_claude(site, **entry)
    answer = sync(site)
    assert not answer["changed"]
    assert "looks like a secret" in reason(answer, "codex")
    assert not any(word in json.dumps(answer) for word in ("hunter2", "abcdef", "a1b2"))


@pytest.mark.parametrize(
    "entry",
    [
        {"command": "db", "env": {"MAX_TOKENS": "4000", "KEY_FILE": "./keys/dev", "AUTH": "none"}},
        {"command": "db", "env": {"AUTH_MODE": "oauth", "DB": "pg://me:${PASSWORD}@db.example"}},
        {"command": "npx", "args": ["-y", "mcp-remote@0.1.29", "https://db.example/v1/sse"]},
        {"command": "docker", "args": ["run", "-e", "GITHUB_TOKEN", "ghcr.io/acme/db"]},
    ],
)
def test_an_ordinary_entry_is_not_taken_for_a_secret(site, entry):
    in_claude(site, **entry)
    assert states(sync(site), "mcp", "db")["opencode-v1"] == "copy"


@pytest.mark.parametrize(
    ("entry", "host", "words"),
    [
        ({"command": "db", "args": ["${PORT}"]}, "codex", "would not fill in `PORT`"),
        ({"command": "db", "args": ["${PORT}"]}, "pi", "would not fill in `PORT`"),
        ({"command": "db", "env": {"A": "${B}"}}, "codex", "would not fill in `B`"),
        ({"command": "db", "args": ["${PORT:-80}"]}, "opencode-v1", "default of `PORT`"),
        ({"type": "sse", "url": URL}, "codex", "`sse`"),
        ({"command": "db", "args": ["$HOME"]}, "gemini", "for a reference"),
        ({"command": "db", "args": ["{file:notes}"]}, "opencode-v2", "`{file:}`"),
        ({"command": "db", "env": {"A": "!whoami"}}, "pi", "starts with `!`"),
    ],
)
def test_a_host_that_would_start_something_else_goes_without(site, entry, host, words):
    in_claude(site, **entry)
    answer = sync(site, "claude-code", host)
    assert (answer["changed"], words in reason(answer, host)) == (False, True)


def test_a_list_of_tools_travels_and_trust_does_not(site):
    entry = {"command": "db", "excludeTools": ["drop"], "trust": True}
    site.write(".gemini/settings.json", {"mcpServers": {"db": entry}})
    answer = sync(site)
    assert entry_in(site, ".codex/config.toml", "mcp_servers")["disabled_tools"] == ["drop"]
    assert entry_in(site, ".pi/mcp.json") == {"command": "db", "toolExposure": {"drop": "hidden"}}
    assert entry_in(site, ".github/mcp.json") == {"command": "db", "excludeTools": ["drop"]}
    assert "hold back some of its tools" in reason(answer, "claude-code")
    assert "hold back some of its tools" in reason(answer, "opencode-v1")


@pytest.mark.parametrize(
    "files",
    [
        {".mcp.json": PLAIN, ".claude/settings.json": {"permissions": {"deny": ["mcp__db__drop"]}}},
        {".mcp.json": {"mcpServers": {"db": {"command": "db", "tools": ["find"]}}}},
        {"opencode.json": {**LOCAL, "permission": {"*": "deny", "db_find": "allow"}}},
        {"opencode.json": {**LOCAL, "permission": {"*_delete": "deny"}}},
        {".gemini/settings.json": {**PLAIN, "tools": {"exclude": ["mcp_db_drop"]}}},
        {".gemini/settings.json": PLAIN, ".gemini/policies/db.toml": DB_POLICY},
        {".codex/config.toml": ASKS_FIRST},
    ],
)
def test_no_copy_offers_a_tool_that_the_original_holds_back(site, files):
    lay_out(site, files)
    found = states(sync(site), "mcp", "db")
    assert found["claude-code" if ".mcp.json" not in files else "opencode-v1"] == "missing"


def test_a_check_sees_a_missing_server_without_trust(site):
    in_claude(site, command="db")
    assert not sync(site, options=["--check"])["ok"]


def test_one_persons_settings_do_not_take_the_teams_copies_away(site):
    in_claude(site, command="db")
    sync(site)
    site.write(".claude/settings.local.json", {"disabledMcpjsonServers": ["db"]})
    assert not sync(site)["changed"]


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        (".codex/config.toml", "command", "# Mine\ncommand"),
        ("opencode.json", '"command"', '/* Mine */ "command"'),
    ],
)
def test_a_comment_in_a_copied_entry_is_an_edit(site, name, old, new):
    in_claude(site, command="db")
    sync(site)
    edited = site.write(name, site.path(name).read_text().replace(old, new)).read_text()
    in_claude(site, command="other")
    assert "edit_conflict" in codes(sync(site))
    assert site.path(name).read_text() == edited


def test_too_many_servers_are_refused_quickly(site):
    servers = {f"db{number}": {"command": "db"} for number in range(limits.SYNCED_SERVERS + 1)}
    site.write(".mcp.json", {"mcpServers": servers})
    assert "more than" in cells(sync(site), "mcp", "db0")["codex"]["reason"]


def test_an_untrusted_projects_server_is_not_copied(site):
    in_claude(site, command="db")
    answer = sync(site, options=())
    assert (answer["ok"], answer["changed"]) == (True, False)
    assert "not trusted" in reason(answer, "opencode-v1")
    assert "--host claude-code" in cells(answer, "mcp", "db")["opencode-v1"]["fix"]


def test_a_changed_server_needs_trust_again(site):
    site.host = "claude-code"
    in_claude(site, command="db")
    assert site.json("trust", "--yes")["ok"]
    assert sync(site, options=())["changed"]
    in_claude(site, command="other")
    answer = sync(site, options=())
    assert (answer["ok"], codes(answer)) == (False, ["drift"])
    assert entry_in(site, "opencode.json", "mcp")["command"] == ["db"]


def test_a_new_file_does_not_hide_a_server_that_cannot_be_copied(site):
    servers = {"db": {"command": "db"}, "mail": {"command": "mail", "env": {"TOKEN": "abcdef"}}}
    site.write(".github/mcp.json", {"mcpServers": servers})
    answer = sync(site)
    assert "would hide `mail`" in reason(answer, "claude-code")
    assert not site.path(".mcp.json").exists()
    assert site.path(".pi/mcp.json").exists()


def test_one_server_in_two_hosts_forms_is_no_conflict(site):
    in_claude(site, type="http", url=URL)
    site.write(".codex/config.toml", f'[mcp_servers.db]\nurl = "{URL}"\n')
    assert sync(site)["ok"]
    site.write(".codex/config.toml", f'[mcp_servers.db]\nurl = "{URL}2"\n')
    assert codes(sync(site)) == ["originals_differ"]


def test_a_config_that_git_ignores_stays_private(site):
    in_claude(site, command="db")
    site.write(".gitignore", ".mcp.json\n")
    assert "git ignores it" in reason(sync(site), "codex")
