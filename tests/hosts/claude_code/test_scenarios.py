"""What Claude Code offers the model in each scenario: by our reading, and by its own request."""

import pytest

from tests.hosts.claude_code.agreement import ours, sizes, theirs
from tests.hosts.claude_code.scenarios import (
    SCENARIOS,
    SETTINGS,
    a_missing_copy_is_made_again,
    described,
)
from tests.hosts.drivers.claude_code import ClaudeCode
from tests.support.parts import subagent_text, write_plugin
from tests.support.site import Site, skill_text

every_scenario = pytest.mark.parametrize("scenario", SCENARIOS, ids=lambda each: each.__name__)
# What the real request grows by, in characters.
ADDITIONS = {
    "own style": ({"outputStyle": "Mine"}, 158),
    "style by its file's name": ({"outputStyle": "style"}, 0),
    "plugin's style": ({"outputStyle": "kit:short"}, 166),
    "built-in style": ({"outputStyle": "explanatory"}, 1187),
    "language": ({"language": "French"}, 465),
    "built-in plugin off": (
        {"enabledPlugins": {"cc-plugin-plugin-authoring@builtin": False}},
        -276,
    ),
    "wrong switch": ({"language": "French", "enabledPlugins": {"a@b": "yes"}}, 0),
}


@pytest.fixture
def site(tmp_path):
    site = Site(tmp_path / "site", host="claude-code")
    site.repository("/repo")
    return site


def as_ids(offered):
    found = {kind: {id.removeprefix("HOOK-") for id in ids} for kind, ids in offered.items()}
    return {kind: ids for kind, ids in found.items() if ids}


@every_scenario
def test_we_list_the_recorded_ids(site, scenario):
    recorded = {kind: set(ids.split()) for kind, ids in scenario(site).items()}
    assert as_ids(ours(site)) == recorded


@pytest.mark.hosts
@every_scenario
def test_the_host_sends_the_same_entries(site, server, scenario):
    scenario(site)
    expected = ours(site)
    host = ClaudeCode(site, server).offer()
    if scenario is a_missing_copy_is_made_again:
        host.turn()  # It makes the copy in the background, for the next session.
    assert expected == theirs(host)


def write_styles(site):
    site.write("~/.claude/output-styles/style.md", "---\nname: Mine\n---\n\nMY STYLE\n\n")
    kit = write_plugin(site, "~/.claude/skills/kit", "kit")
    site.write(f"{kit}/output-styles/short.md", "Brief.")


@pytest.mark.parametrize(("settings", "growth"), ADDITIONS.values(), ids=ADDITIONS)
def test_a_setting_adds_its_recorded_size(site, settings, growth):
    write_styles(site)
    before = site.json("cost")["characters"]
    site.write(SETTINGS, settings)
    assert site.json("cost")["characters"] - before == growth


@pytest.mark.hosts
def test_the_hosts_request_grows_by_the_recorded_sizes(site, server):
    write_styles(site)
    host = ClaudeCode(site, server).offer()
    before = len(host.shown)
    for settings, growth in ADDITIONS.values():
        site.write(SETTINGS, settings)
        assert len(host.afresh().shown) - before == growth, settings


def replace_explore(site):
    site.write("~/.claude/agents/mine.md", subagent_text("Explore", "Mine."))
    return len("- Explore: Mine. (Tools: All tools)\n") - 540


def test_a_file_that_replaces_a_built_in_subagent_takes_its_size_away(site):
    before = site.json("cost")["characters"]
    growth = replace_explore(site)
    assert site.json("cost")["characters"] - before == growth


@pytest.mark.hosts
def test_the_host_drops_a_built_in_subagent_for_a_file(site, server):
    host = ClaudeCode(site, server).offer()
    before = sizes(site, host)[2]
    growth = replace_explore(site)
    assert sizes(site, host)[2] - before == growth


def overfill_the_catalog(site):
    """There is room for two descriptions. The commands of one folder stay together."""
    kit = write_plugin(site, "~/.claude/skills/kit", "kit")
    for name in ("a", "b/c", "d"):
        site.write(f"{kit}/commands/{name}.md", described("x" * 650))
    site.write(f"{kit}/skills/0/SKILL.md", skill_text("other", "x" * 650))
    site.write(SETTINGS, {"model": "claude-sonnet-4-5"})


def test_the_budget_follows_the_order_of_the_catalog(site):
    overfill_the_catalog(site)
    cut = {id: skill["characters"] for id, skill in site.skills().items() if skill["cut"]}
    assert cut == {"kit:b:c": len("- kit:b:c\n"), "kit:0": len("- kit:0 (kit:other)\n")}


def test_the_users_and_the_projects_commands_take_their_turns_by_name(site):
    for path in ("~/.claude/commands/a.md", ".claude/commands/b.md", "~/.claude/commands/c.md"):
        site.write(path, described("x" * 650))
    site.write(SETTINGS, {"model": "claude-sonnet-4-5"})
    assert [id for id, skill in site.skills().items() if skill["cut"]] == ["c"]


@pytest.mark.hosts
def test_the_host_cuts_the_same_descriptions(site, server):
    overfill_the_catalog(site)
    assert ours(site) == theirs(ClaudeCode(site, server).offer())
