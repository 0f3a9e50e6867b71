"""Why a plugin, subagent, hook or server of Claude Code is on, off or not loaded."""

import json
import shutil
import sys
import time

import pytest

from skillyard import overview
from skillyard.core.census import Census
from skillyard.hosts.claude_code import layout
from tests.hosts.claude_code import scenarios
from tests.hosts.claude_code.scenarios import SETTINGS, STATE, local_marketplace, plugin
from tests.support.parts import hooks, server_entry, subagent_text, write_plugin
from tests.support.site import codes


@pytest.fixture
def site(site):
    site.host = "claude-code"
    return site


def offers(site, kind):
    """The offer of the strongest item of each id."""
    workspace = site.workspace()
    offered = reversed(Census(workspace.view, workspace.agent).offered)
    return {item.id: offer for item, offer in offered if item.kind == kind}


def assert_reasons(found, wanted):
    for id, words in wanted.items():
        assert words in found[id].cause.reason, id


def line_of(site, path, words):
    lines = site.path(path).read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if words in line)


def test_a_view_notices_that_a_linked_subagent_has_come_to_exist(site):
    site.link("~/.claude/agents/late.md", site.path("/kept/late.md"))
    site.write("/kept/other.md")
    overview(site.workspace())
    time.sleep(0.05)  # A younger folder never counts as unchanged.
    workspace = site.workspace()
    overview(workspace)
    assert workspace.view.is_current()
    site.write("/kept/late.md", subagent_text("late"))
    assert not workspace.view.is_current()


def test_each_plugin_that_does_not_load_says_why(site):
    scenarios.plugins_that_do_not_load(site)
    found = offers(site, "plugin")
    wanted = {
        "off@m": "switches it off",
        "needy@m": "depends on `off@m`",
        "needier@m": "depends on `needy@m`",
        "path@m": "starts with `./`",
        "guard@m": "`hooks.PreToolUse.0` needs `hooks`",
        "broken@m": "not JSON",
        "gone@m": "is missing",
    }
    assert_reasons(found, wanted)
    assert found["off@m"].cause.place.line == line_of(site, SETTINGS, "off@m")
    assert found["path@m"].cause.place.line == 3
    assert [id for id in wanted if not found[id].lost] == ["off@m"]


def test_installing_and_enabling_are_told_apart(site):
    scenarios.copies_from_a_clone(site)
    wanted = {
        "idle@g": "no settings that are read here enable it",
        "teams@g": "not installed here",
        "uncopied@g": "its copy at",
    }
    assert_reasons(offers(site, "plugin"), wanted)
    rows = {item["id"]: item for item in site.json("list", "--kind", "plugin")["items"]}
    assert (rows["local@g"]["scope"], rows["local@g"]["version"]) == ("local", "1.0.0")
    assert "settings.local.json:3" in rows["local@g"]["enabledBy"]


def test_a_marketplace_that_is_unknown_or_gone_loads_nothing(site):
    scenarios.copies_from_a_clone(site)
    shutil.rmtree(site.path("/moved/marketplaces"))
    assert_reasons(offers(site, "plugin"), {"copied@g": "marketplace.json is missing"})
    site.path("/moved/known_marketplaces.json").unlink()
    assert_reasons(offers(site, "plugin"), {"copied@g": "`g` is not known"})
    assert site.skills() == {}


def test_a_plugin_that_is_yet_to_be_downloaded_leaves_the_answer_open(site):
    local_marketplace(site, [{"name": "far", "source": {"source": "url", "url": "x"}}])
    answer = site.json("list")
    assert (answer["complete"], codes(answer)) == (False, ["not_evaluated"])


def test_a_plugins_code_leaves_the_answer_open(site):
    kit = write_plugin(site, ".claude/skills/kit", "kit")
    site.write(f"{kit}/hooks/hooks.json", {"modules": ["./register.js"]})
    site.write(f"{kit}/hooks/register.js", "export function register() {}")
    assert "register.js" in site.run("trust", "--json", "--yes").stdout
    site.write(STATE, {"projects": {site.cwd.as_posix(): {"hasTrustDialogAccepted": True}}})
    assert not site.json("list")["complete"]


def test_a_projects_marketplace_waits_for_the_hosts_trust(site):
    site.skill("a", root="/market/plugins/kit/skills")
    local_marketplace(site, [plugin(site, "kit")])
    site.write(".claude/settings.json", site.path(SETTINGS).read_text())
    site.path(SETTINGS).unlink()
    assert_reasons(offers(site, "plugin"), {"kit@m": "does not trust"})
    assert not site.skills()["kit:a"]["listed"]
    site.write(STATE, {"projects": {site.cwd.as_posix(): {"hasTrustDialogAccepted": True}}})
    assert site.skills()["kit:a"]["listed"]


def test_each_subagent_that_does_not_load_says_why(site):
    scenarios.subagents(site)
    found = offers(site, "agent")
    wanted = {"nameless": "no `name`", "silent": "no `description`", "denied": "`permissions.deny`"}
    assert_reasons(found, wanted)
    assert "README" not in found
    assert found["near"].entry == "- near: In sub/. (Tools: All tools)\n"
    assert found["none"].entry.endswith("(Tools: None)\n")
    assert found["except"].entry.endswith("(Tools: All tools except Write)\n")
    assert found["memory"].entry.endswith("(Tools: Grep, Write, Edit, Read)\n")
    assert found["listed"].entry.endswith("(Tools: Read, Grep, Bash(git add, git rm))\n")
    assert found["deep"].entry.startswith("- deep: A\nb <x>")
    assert r"A\nb &lt;x> <example>c</example>" in found["kit:team:deep"].entry


def test_a_server_says_what_is_sent_of_it_and_where_it_is_switched(site):
    scenarios.servers(site)
    found = offers(site, "mcp")
    wanted = {
        "own": "defers its definitions",
        "pending": "an interactive session asks",
        "untyped": "no `type`",
        "toolless": "removes its tools",
        "plugin:kit:repeat": "the same",
    }
    assert_reasons(found, wanted)
    assert found["paused"].cause.place.line == line_of(site, STATE, "disabledMcpServers")
    rows = {item["id"]: item for item in site.json("list", "--kind", "mcp")["items"]}
    assert rows["local"]["line"] == line_of(site, STATE, '"local"')


@pytest.mark.parametrize(
    "settings",
    [
        {"env": {"ENABLE_TOOL_SEARCH": "false"}},
        {"env": {"CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS": "1"}},
        {"permissions": {"deny": ["ToolSearch"]}},
    ],
)
def test_a_setting_ends_the_deferring(site, settings):
    site.write(STATE, {"mcpServers": {"a": server_entry("a")}})
    site.write(SETTINGS, settings)
    assert_reasons(offers(site, "mcp"), {"a": "whole definitions"})


def test_an_allow_list_leaves_out_other_servers(site):
    servers = {name: server_entry(name) for name in "abc"}
    site.write(STATE, {"mcpServers": servers})
    words = [servers["b"]["command"], *servers["b"]["args"]]
    site.write(SETTINGS, {"allowedMcpServers": [{"serverName": "a"}, {"serverCommand": words}]})
    assert {id for id, offer in offers(site, "mcp").items() if offer.listed} == {"a", "b"}


def test_a_hook_without_its_group_or_on_no_event_is_reported(site):
    flat = {"Stop": [{"type": "command", "command": "true"}]}
    site.write(SETTINGS, {"hooks": flat | hooks("sessionStart")["hooks"]})
    wanted = {"Stop": "needs `hooks`", "sessionStart": "no such event"}
    assert_reasons(offers(site, "hook"), wanted)


def test_managed_settings_that_are_not_mirrored_leave_the_answer_open(site, monkeypatch):
    managed = site.write("/managed/managed-settings.json", {"enabledPlugins": {"kit@m": False}})
    monkeypatch.setitem(layout._MANAGED_FOLDERS, sys.platform, str(managed.parent))
    local_marketplace(site, [plugin(site, "kit")])
    assert offers(site, "plugin")["kit@m"].cause.place.path == str(managed)
    assert overview(site.workspace()).complete
    site.write(managed, {"allowManagedHooksOnly": True})
    assert not overview(site.workspace()).complete


def test_an_edit_to_a_plugin_is_seen_through_the_cache(site):
    kit = write_plugin(site, "~/.claude/skills/kit", "kit", ["a"])
    site.write(f"{kit}/agents/b.md", subagent_text("b"))
    site.json("list")
    site.skill("c", root=f"{kit}/skills")
    site.write(f"{kit}/agents/b.md", subagent_text("d"))
    ids = {item["id"] for item in site.json("list")["items"] if item["plugin"]}
    assert ids == {"kit:a", "kit:c", "kit:d"}


def wrongly_typed(value):
    """Copies of a JSON value, each with one part of another type."""
    yield from (None, 3, "x", [], [3], {"x": 3})
    keys = (
        range(len(value)) if isinstance(value, list) else value if isinstance(value, dict) else ()
    )
    for key in keys:
        for wrong in wrongly_typed(value[key]):
            copy = value.copy()
            copy[key] = wrong
            yield copy


@pytest.mark.parametrize("name", ["manifest", "marketplace", "known", "installed", "servers"])
def test_a_wrong_type_in_a_plugins_files_hides_nothing_else(site, name):
    parts = {"commands": {"c": {"content": "x"}}, "dependencies": [{"name": "kit"}], **hooks()}
    local_marketplace(site, [plugin(site, "kit", parts, skills=["./x"], strict=True)])
    known = json.loads(site.path(SETTINGS).read_text())["extraKnownMarketplaces"]
    row = {"scope": "user", "installPath": "/x", "version": "1", "projectPath": "/x"}
    paths = {
        "manifest": site.path("/market/plugins/kit/.claude-plugin/plugin.json"),
        "marketplace": site.path("/market/.claude-plugin/marketplace.json"),
        "known": site.write("~/.claude/plugins/known_marketplaces.json", known),
        "installed": site.write(
            "~/.claude/plugins/installed_plugins.json", {"plugins": {"kit@m": [row]}}
        ),
        "servers": site.write(
            "/market/plugins/kit/.mcp.json", {"s": {"type": "stdio", "command": "x", "args": ["y"]}}
        ),
    }
    site.write(".claude/agents/own.md", subagent_text("own"))
    for content in wrongly_typed(json.loads(paths[name].read_text())):
        site.write(paths[name], json.dumps(content))
        assert offers(site, "agent")["own"].listed, content


def test_a_server_named_ide_runs_but_offers_no_tools(site):
    site.write(".mcp.json", {"mcpServers": {"ide": server_entry("ide")}})
    offer = offers(site, "mcp")["ide"]
    assert (offer.effect, offer.listed, offer.entry) == ("allow", False, None)
