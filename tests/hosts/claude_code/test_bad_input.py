"""What a project can put in Claude Code's files must not stop a report, or shorten it unsaid."""

import json

import pytest

from skillyard import limits, overview
from tests.hosts.drivers.claude_code import ClaudeCode
from tests.support.parts import hooks, subagent_text, write_marketplace, write_plugin

MANIFEST = "~/.claude/skills/kit/.claude-plugin/plugin.json"


@pytest.fixture(autouse=True)
def host(site):
    site.host = "claude-code"
    site.skill("sound", root=".claude/skills")


def report(site):
    found = overview(site.workspace())
    assert "sound" in [item.id for item in found.items]
    return found


def nested(levels):
    return "[" * levels + "]" * levels


def declare_marketplace(site, path):
    declared = {"m": {"source": {"source": "directory", "path": path}}}
    settings = {"extraKnownMarketplaces": declared, "enabledPlugins": {"kit@m": True}}
    site.write(".claude/settings.json", settings)


@pytest.mark.parametrize("name", ["./a\0.md", "./a\ud800.md"])
def test_a_path_that_no_file_can_have_is_a_missing_file(site, name):
    site.write(MANIFEST, {"name": "kit", "agents": name, "hooks": name, "skills": name})
    declare_marketplace(site, name)
    assert "kit@skills-dir" in [item.id for item in report(site).items]


@pytest.mark.parametrize("levels", [600, 100_000])
def test_a_deep_manifest_leaves_the_answer_incomplete(site, levels):
    site.write(MANIFEST, f'{{"name": "kit", "hooks": {{"x": {nested(levels)}}}}}')
    assert not report(site).complete


@pytest.mark.parametrize("size", [limits.CONFIG_BYTES, limits.FILE_BYTES])
def test_servers_in_a_file_past_our_limit_leave_the_answer_incomplete(site, size):
    site.write(".mcp.json", {"mcpServers": {"s": {"command": "s", "note": "x" * size}}})
    assert not report(site).complete


def test_a_subagent_past_our_limit_leaves_the_answer_incomplete(site):
    site.write(".claude/agents/big.md", subagent_text("big") + "x" * limits.FILE_BYTES)
    assert not report(site).complete


def test_renames_may_form_a_circle(site):
    site.write("market/.claude-plugin/marketplace.json", {"renames": {"kit": "a", "a": "kit"}})
    declare_marketplace(site, "market")
    assert any("does not list it" in each.message for each in report(site).diagnostics)


@pytest.mark.parametrize("matcher", ["(.*)*" * 12 + "x", ".*" * 80 + "x", "(|)" * 60 + "x"])
def test_a_matcher_that_could_take_for_ever_is_not_tried(site, matcher):
    settings = hooks()
    settings["hooks"]["SessionStart"][0]["matcher"] = matcher
    site.write(".claude/settings.json", settings)
    assert not report(site).complete


@pytest.mark.parametrize("is_absolute", [True, False])
def test_a_source_outside_its_marketplace_is_not_read(site, is_absolute):
    site.write("/notes/diary.md", "Private words.")
    source = str(site.path("/notes")) if is_absolute else "./../../notes"
    write_marketplace(site, "market", "m", [{"name": "kit", "source": source, "commands": "./"}])
    declare_marketplace(site, "market")
    found = report(site)
    assert "kit:diary" not in [item.id for item in found.items]
    assert any("outside the marketplace" in each.message for each in found.diagnostics)


@pytest.mark.hosts
def test_the_real_host_loads_no_source_outside_its_marketplace(site, server):
    site.host = "claude-code"
    host = ClaudeCode(site, server).offer()
    far = write_plugin(site, "/far", "far", ["a"])
    write_plugin(site, "/up", "up", ["a"])
    write_plugin(site, "/market/plugins/near", "near", ["a"])
    write_marketplace(site, "/market", "m", ["near"])
    host.run("plugin", "marketplace", "add", site.path("/market"))
    outside = [{"name": "far", "source": str(far)}, {"name": "up", "source": "./../up"}]
    write_marketplace(site, "/market", "m", ["near", *outside])
    settings = json.loads(site.path("~/.claude/settings.json").read_text())
    switches = dict.fromkeys(["near@m", "far@m", "up@m"], True)
    site.write("~/.claude/settings.json", {**settings, "enabledPlugins": switches})
    assert sorted(host.catalog("default")) == sorted(site.skills()) == ["near:a", "sound"]
