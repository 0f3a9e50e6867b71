"""Case, separators and the names that Windows does not allow."""

import json
import zipfile

import pytest

from skillyard.hosts.gemini.layout import system_settings
from tests.features.share.conftest import actions
from tests.support.site import skill_text


@pytest.mark.parametrize(
    "permission", [{"skill": {"DEPLOY": "deny"}}, {"skill": {"DEP*": "deny"}}, {"Skill": "deny"}]
)
def test_opencode_matches_rules_in_any_case(either, permission):
    either.skill("deploy")
    either.write("opencode.json", {"permission": permission})
    assert either.skills()["deploy"]["effect"] == "deny"


def test_another_host_does_not(site):
    site.host = "claude-code"
    site.skill("deploy", root=".claude/skills")
    site.write(".claude/settings.json", {"skillOverrides": {"DEPLOY": "off"}})
    assert site.skills()["deploy"]["effect"] != "deny"


def test_a_path_is_accepted_as_it_is_printed(site):
    site.skill("a", root="~/.agents/skills")
    printed = r"~\.agents\skills\a\SKILL.md"
    assert printed in site.run("inspect", "a").stdout
    assert site.json("audit", printed)["ok"]
    assert site.json("check", printed)["ok"]
    site.skill("b", root="~/mine")
    assert actions(site.json("add", r"~\mine", "--yes")) == {"b": "added"}


def test_each_host_takes_a_backslash_after_the_tilde_its_own_way(site):
    site.skill("a", root="~/mine")
    site.write("opencode.json", {"skills": {"paths": [r"~\mine"]}})
    assert list(site.skills()) == []
    site.host = "pi"
    site.write("~/.pi/agent/settings.json", {"skills": [r"~\mine"]})
    assert list(site.skills()) == ["a"]


def test_opencodes_system_config_is_in_program_data(either):
    either.skill("a")
    either.env["ProgramData"] = str(either.path("/data"))
    either.write("/data/opencode/opencode.json", {"permission": {"skill": "deny"}})
    assert either.skills()["a"]["effect"] == "deny"


def test_codexs_system_skills_are_in_program_data(site):
    site.host = "codex"
    site.env["ProgramData"] = str(site.path("/data"))
    site.skill("a", root="/data/OpenAI/Codex/skills")
    assert list(site.skills()) == ["a"]


def test_geminis_system_settings_are_in_program_data(site):

    expected = r"C:\ProgramData\gemini-cli\settings.json"
    assert system_settings(site.workspace().environment) == expected


def test_a_config_may_name_a_variable_in_any_case(site):
    site.skill("a")
    site.env["MY_EFFECT"] = "deny"
    site.write("opencode.json", {"permission": {"skill": "{env:My_Effect}"}})
    assert site.skills()["a"]["effect"] == "deny"


@pytest.mark.parametrize("character", '<>"|?*')
def test_a_name_that_windows_does_not_allow_is_refused_in_words(site, character):
    with zipfile.ZipFile(site.path("/a.zip"), "w") as archive:
        archive.writestr("a/SKILL.md", skill_text("a"))
        archive.writestr(f"a/why{character}.md", "Because.")
    error = site.json("add", site.path("/a.zip"), "--yes")["error"]
    assert error["code"] == "unsafe_source"
    assert f"has a `{character}`, which Windows does not allow" in error["message"]


def test_an_update_keeps_the_run_bits_that_a_colleague_locked(site):
    site.skill("a", root="/source")
    site.write("/source/a/run.sh", "echo one\n")
    site.json("add", site.path("/source"), "--yes")
    lock = json.loads(site.path("skillyard.lock").read_text())
    lock["items"]["a"]["executable"] = ["run.sh"]
    site.write("skillyard.lock", lock)
    assert actions(site.json("update", "--yes")) == {"a": "unchanged"}
    site.write("/source/a/run.sh", "echo two\n")
    assert actions(site.json("update", "--yes")) == {"a": "updated"}
    assert '"executable"' in site.path("skillyard.lock").read_text()
    assert site.json("install", "--check")["ok"]


def test_claude_codes_state_has_the_project_with_slashes(site):
    site.host = "claude-code"
    project = {"mcpServers": {"tracker": {"command": "x"}}}
    site.write("~/.claude.json", {"projects": {site.cwd.as_posix(): project}})
    assert [item["id"] for item in site.json("list", "--kind", "mcp")["items"]] == ["tracker"]


def test_claude_code_fills_in_a_skills_folder_with_slashes(site):
    site.host = "claude-code"
    path = site.skill("a", root="~/.claude/skills", body="Run ${CLAUDE_SKILL_DIR}/go.")
    assert f"Run {path.parent.as_posix()}/go." in site.json("expand", "a")["text"]


def test_codex_trusts_a_project_that_it_wrote_in_lower_case(site):
    site.host = "codex"
    key = json.dumps(str(site.cwd).lower())
    site.write("~/.codex/config.toml", f'[projects.{key}]\ntrust_level = "trusted"\n')
    site.write(".codex/config.toml", '[mcp_servers.tracker]\ncommand = "x"\n')
    [server] = site.json("list", "--kind", "mcp")["items"]
    assert server["effect"] == "allow"
