"""`list --all-hosts` says each thing once, and calls nothing missing that the model gets."""

import pytest

from tests.support.whole_set_up import hooks


def rows(site):
    return {row["id"]: row["hosts"] for row in site.json("list", "--all-hosts")["items"]}


@pytest.mark.parametrize("way", ["link", "copy", "import"])
def test_an_instruction_sent_under_another_name_is_not_missing(site, way):
    agents = site.write("AGENTS.md", "Rules.")
    if way == "link":
        site.link("CLAUDE.md", agents)
    else:
        site.write("CLAUDE.md", "Rules." if way == "copy" else "@AGENTS.md")
    found = rows(site)
    in_codex = found[str(site.path("CLAUDE.md"))]["codex"]
    assert (in_codex["state"], in_codex["id"]) == ("allow", str(agents))
    assert found[str(agents)]["claude-code"]["state"] == "allow"


def test_an_instruction_with_other_text_is_missing(site):
    site.write("AGENTS.md", "Rules.")
    claude = site.write("CLAUDE.md", "Other rules.")
    assert rows(site)[str(claude)]["codex"]["state"] == "missing"


def test_a_hook_that_two_hosts_name_differently_has_one_row(site):
    site.write(".claude/settings.json", hooks(command="make lint"))
    (hosts,) = rows(site).values()
    assert (hosts["claude-code"]["id"], hosts["copilot"]["id"]) == ("SessionStart", "sessionStart")


def test_hosts_with_the_same_gap_share_a_line(site):
    site.skill("a", ".claude/skills")
    text = site.run("list", "--all-hosts").stdout
    assert "codex, gemini, pi: a: it does not read .claude/skills\n" in text
    assert text.count("help:") == 1


def test_a_server_that_two_hosts_did_not_run_is_named_once(site):
    site.write("opencode.json", {"mcp": {"db": {"type": "local", "command": ["db"]}}})
    text = site.run("list", "--all-hosts").stdout
    assert text.startswith("Not complete: the MCP server `db` was not run.\n")
