"""Why a skill outside the host's folders, or inside a plugin, is not loaded."""

import json

import pytest

from skillyard.core.missing import MissingSkill
from tests.support import parts


def reason(site, id):
    (found,) = site.workspace().inspect(id).diagnostics
    return found


@pytest.mark.parametrize(
    ("host", "root", "words"),
    [
        ("claude-code", "/.claude/skills", "above the git root"),
        ("claude-code", "/repo/other/.claude/skills", "neither in the working folder nor above"),
        ("claude-code", "below/.agents/skills", "does not read this folder"),
        ("codex", "/.agents/skills", "above the git root"),
        ("codex", "below/.agents/skills", "below the working folder, where Codex does not look"),
        ("gemini", "/repo/.gemini/skills", "sub, and Gemini CLI looks no higher"),
        ("gemini", "below/.gemini/skills", "below the working folder"),
        ("opencode-v2", "below/.opencode/skills", "below the working folder"),
    ],
)
def test_a_folder_out_of_reach(site, host, root, words):
    site.host = host
    site.env["GEMINI_CLI_TRUST_WORKSPACE"] = "true"
    site.cwd = site.write("sub/file").parent
    site.skill("lost", root=root)
    assert words in reason(site, "lost").message


def test_a_folder_below_is_found_outside_git(site):
    site.host = "claude-code"
    site.cwd = site.path("/plain")
    site.skill("lost", root="pkg/.claude/skills")
    assert reason(site, "lost").code == "arrives_later"


@pytest.fixture
def kit(site):
    """A plugin that lists one of the two skills in its folder."""
    site.host = "claude-code"
    site.skill("listed", root="/market/skills")
    site.skill("spare", root="/market/skills")
    site.write("/market/commands/ops/page.md", "Page someone.")
    entry = {"name": "kit", "source": "./", "strict": False, "skills": ["./skills/listed"]}
    folder = str(parts.write_marketplace(site, "/market", "m", [entry]))
    known = {"source": {"source": "directory", "path": folder}, "installLocation": folder}
    known["lastUpdated"] = "2026-01-01T00:00:00.000Z"
    site.write("~/.claude/plugins/known_marketplaces.json", {"m": known})
    site.write("~/.claude/settings.json", {"enabledPlugins": {"kit@m": True}})
    return site


@pytest.mark.parametrize("id", ["kit:listed", "listed", "kit:ops:page"])
def test_a_skill_of_a_plugin_that_is_off(kit, id):
    settings = kit.write(".claude/settings.json", {"enabledPlugins": {"kit@m": False}})
    message = reason(kit, id).message
    assert message.startswith("its plugin `kit@m` is")
    assert f"{settings}:3" in message


@pytest.mark.parametrize("id", ["kit:spare", "spare"])
def test_a_skill_that_its_plugin_does_not_list(kit, id):
    assert "is not among the skills that load" in reason(kit, id).message


def test_a_loaded_skill_under_its_bare_name(kit):
    (found,) = MissingSkill(kit.workspace().view, "listed").reasons()
    assert "its id is `kit:listed`" in found.message


def test_two_plugins_that_share_a_folder(kit):
    manifest = json.loads(kit.path("/market/.claude-plugin/marketplace.json").read_text())
    (entry,) = manifest["plugins"]
    other = {**entry, "name": "more", "skills": ["./skills/spare"]}
    parts.write_marketplace(kit, "/market", "m", [entry, other])
    kit.write(".claude/settings.json", {"enabledPlugins": {"more@m": True}})
    assert "it lies in the plugin `kit@m`, but" in reason(kit, "kit:spare").message
    (found,) = MissingSkill(kit.workspace().view, "spare").reasons()
    assert "its id is `more:spare`" in found.message


def test_another_plugins_prefix_finds_nothing(kit):
    assert MissingSkill(kit.workspace().view, "other:spare").reasons() == []


def test_the_source_of_an_installed_plugin_is_not_called_missing(site):
    site.repository("/repo")
    parts.install_in_claude(site, "kit", skills=["review"])
    site.skill("review", root="vendor/kit/skills")
    assert reason(site, "review").code == "other_id"


@pytest.mark.parametrize(
    ("host", "file", "home"),
    [
        ("claude-code", ".claude/mcp.json", ".mcp.json"),
        ("claude-code", ".claude/settings.json", ".mcp.json"),
        ("codex", ".mcp.json", ".codex/config.toml"),
        ("gemini", ".cursor/mcp.json", ".gemini/settings.json"),
        ("opencode-v2", ".mcp.json", "opencode.json"),
    ],
)
def test_a_server_in_the_wrong_file_is_shown_the_right_one(site, host, file, home):
    site.host = host
    site.write(".vscode/mcp.json", "{half")
    path = site.write(file, {"mcpServers": {"tracker": {"command": "x"}}})
    found = reason(site, "tracker")
    assert (found.code, found.path) == ("folder_not_read", str(path))
    assert found.help.endswith(home)


def test_another_hosts_subagent_is_shown_this_hosts_folder(site):
    site.host = "codex"
    site.write(".claude/agents/helper.md", parts.subagent_text("helper"))
    assert reason(site, "helper").help == "in a project, it reads TOML files in .codex/agents"


def test_a_nested_instruction_file_arrives_later(site):
    site.host = "claude-code"
    site.write("web/CLAUDE.md", "Be brief.\n")
    assert reason(site, "web/CLAUDE.md").code == "arrives_later"
