"""Claude Code, Codex and Gemini CLI, from their files alone, and all hosts side by side."""

import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillyard.hosts.codex.editor import CodexEditor
from skillyard.records.editing import Draft
from tests.support.site import codes, skill_text

CLAUDE, CODEX, GEMINI = "~/.claude/settings.json", "~/.codex/config.toml", "~/.gemini/settings.json"
SECRET = "hunter2"


@pytest.fixture
def site(site):
    site.skill("a")
    site.skill("a", root=".claude/skills")
    site.env["GEMINI_CLI_TRUST_WORKSPACE"] = "true"
    return site


@pytest.fixture
def three(site):
    """Their programs are on PATH, and fail if they are run."""
    for name in ("claude", "codex", "gemini"):
        site.write(f"/programs/{name}", "#!/bin/sh\nexit 1\n").chmod(0o755)
    site.host, site.env["PATH"] = "codex", f"{site.path('/programs')}:{site.env['PATH']}"
    return site


@pytest.mark.parametrize(
    ("host", "name", "text"),
    [
        *(
            (host, name, None)
            for host, name in [("claude-code", CLAUDE), ("codex", CODEX), ("gemini", GEMINI)]
        ),
        ("claude-code", CLAUDE, f'\ufeff{{\r\n\t"env": {{"KEY": "{SECRET}"}}\r\n}}'),
        ("claude-code", CLAUDE, '{"skillOverrides": {"a": "name-only"}}'),
        ("codex", CODEX, f'# Mine.\r\n[mcp_servers.x]\r\ncommand = "{SECRET}"'),
        ("codex", CODEX, '[[skills.config]]\nname = "a"\nenabled = true # Keep.\n'),
        ("codex", CODEX, '[skills]\nconfig = [\n  {name = "b", enabled = false}, # Why.\n]\n'),
        ("gemini", GEMINI, f'// {SECRET}\n{{"skills": {{"disabled": ["b"]}}}}\n'),
    ],
)
def test_disable_and_enable_give_every_byte_back(site, host, name, text):
    site.host = host
    if text:
        site.write(name, text)
    before = site.contents()
    assert SECRET not in site.json("disable", "a")["diff"]
    assert site.skills()["a"]["effect"] == "deny"
    assert site.json("load", "a")["error"]["code"] == "denied"
    assert site.json("enable", "a")["changed"]
    assert SECRET not in site.json("connect")["diff"]
    site.json("connect", "--remove")
    assert site.contents() == before


@pytest.mark.parametrize(
    ("host", "name", "text", "code"),
    [
        ("claude-code", CLAUDE, "{\n// Note.\n}", "config_dropped"),
        ("claude-code", CLAUDE, '{\n"cleanupPeriodDays": "30"}', "config_dropped"),
        ("codex", CODEX, '\n[[skills.config]]\nname = "a"\n', "field_missing"),
        ("codex", CODEX, "a = 1\nb = \n", "toml_invalid"),
        ("gemini", GEMINI, '{\n"a": 1,}', "json_invalid"),
    ],
)
def test_a_file_that_the_host_rejects_is_named_and_never_written(site, host, name, text, code):
    site.host, path = host, site.write(name, text)
    assert [(f["code"], f["line"]) for f in site.json("list")["diagnostics"]] == [(code, 2)]
    assert not site.json("disable", "a")["ok"]
    assert path.read_text() == text


def test_a_table_after_ours_stays_out_of_the_diff(site):
    site.host = "codex"
    site.json("disable", "a")
    site.write(CODEX, site.path(CODEX).read_text() + f'  [mcp_servers.x]\ncommand = "{SECRET}"\n')
    assert SECRET not in site.json("enable", "a")["diff"]


@given(
    st.permutations(["a", 'q"\\', "é"]), st.sampled_from([None, "", "x = 1", "[t]\r\nx = 1\r\n"])
)
def test_codex_rules_come_out_in_any_order(order, text):
    draft = Draft("config.toml", text, {})
    for id in sorted(order):
        (draft,) = CodexEditor(None).additions([draft], id, "deny")
    assert [rule["name"] for rule in tomllib.loads(draft.text)["skills"]["config"]] == sorted(order)
    for id in order:
        ((_, draft),) = CodexEditor(None).removals(draft, id)
    assert draft.text == text


@pytest.mark.parametrize(
    ("host", "command"),
    [
        ("codex", ["disable", "a", "--project"]),
        ("gemini", ["disable", "a", "--effect", "ask"]),
        ("claude-code", ["connect", "--search"]),
        ("codex", ["new", "x", "--command"]),
    ],
)
def test_a_feature_that_a_host_lacks_says_so(site, host, command):
    site.host = host
    assert site.json(*command)["error"]["code"] == "unsupported"


@pytest.mark.parametrize("site_host", ["claude-code", "codex", "gemini"])
def test_the_reading_commands_work(site, site_host):
    site.host = site_host
    assert "Body." in site.json("load", "a")["text"]
    assert "About a." in site.json("prompt")["text"]
    assert site.json("search", "about")["results"][0]["id"] == "a"
    assert site.json("inspect", "a")["loadable"]
    assert site.json("cost")["tokens"] > 0


def test_an_untrusted_project_cannot_name_the_users_files_as_instructions(site):
    site.host = "gemini"
    site.write("~/.gemini/oauth_creds.json", SECRET)
    site.write(".gemini/settings.json", {"context": {"fileName": "oauth_creds.json"}})
    assert SECRET not in site.json("prompt")["text"]
    assert SECRET in site.json("prompt", "--trust")["text"]


def test_claude_code_loads_broken_yaml_without_its_fields(site):
    site.host = "claude-code"
    site.skill("a", root=".claude/skills", extra='disable-model-invocation: true\nx: "open\n')
    assert (site.skills()["a"]["listed"], codes(site.json("check"))) == (True, ["yaml_invalid"])


def test_the_table_gives_each_gap_its_reason_and_its_fix(three):
    three.write(".agents/skills/bom/SKILL.md", "\ufeff" + skill_text("bom"))
    rows = {row["id"]: row["hosts"] for row in three.json("list", "--all-hosts")["skills"]}
    assert [cell["state"] for cell in rows["a"].values()] == ["allow"] * 3
    assert [cell["fix"] for cell in rows["bom"].values()] == [
        "skillyard sync",
        "save it as UTF-8 without a BOM",
        None,
    ]
    assert "in Gemini CLI it is loaded" in three.run("inspect", "bom").stdout
    assert "Codex: the file starts with" in three.run("check", "--all-hosts").stdout


def test_all_hosts_change_or_none_does(three):
    before = three.contents()
    assert three.json("disable", "a", "--all-hosts")["error"]["code"] == "verification_failed"
    three.write(GEMINI, "{}").chmod(0o444)
    assert three.json("disable", "a", "--all-hosts", "--no-verify")["error"]["code"] == "read_only"
    three.path(GEMINI).unlink()
    assert three.contents() == before
    assert len(three.json("disable", "a", "--all-hosts", "--no-verify")["files"]) == 3
    three.json("enable", "a", "--all-hosts", "--no-verify")
    assert three.contents() == before
