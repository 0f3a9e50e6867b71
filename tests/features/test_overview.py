import json

import pytest

from skillyard import Toolbox, limits, overview
from tests.support.parts import hooks, subagent_text, write_plugin
from tests.support.site import codes


def own_ids(answer):
    return {(item["kind"], item["id"]) for item in answer["items"] if item["scope"] != "builtin"}


def test_every_kind_is_an_item(everything):
    assert own_ids(everything.json("list", "--kind", "all")) == {
        ("plugin", "kit@market"),
        ("plugin", "spare@market"),
        ("skill", "deploy"),
        ("skill", "kit:review"),
        ("command", "kit:ship"),
        ("agent", "kit:critic"),
        ("hook", "SessionStart"),
        ("mcp", "plugin:kit:tracker"),
        ("instruction", str(everything.path("CLAUDE.md"))),
    }


def test_list_and_cost_give_one_total_which_is_the_sum_of_the_items(everything):
    listed = everything.json("list")
    cost = everything.json("cost")
    parts = sum(item["tokens"] or 0 for item in listed["items"]) + sum(listed["frames"].values())
    assert listed["tokens"] == cost["tokens"] == parts == overview(everything.workspace()).tokens
    assert everything.json("list", "--kind", "hook")["tokens"] == parts


@pytest.mark.parametrize("command", [["list"], ["list", "kit"], ["cost", "--budget", "99999"]])
def test_what_was_not_run_is_said_once(everything, command):
    answer = everything.json(*command)
    assert (answer["complete"], codes(answer)) == (False, ["not_evaluated"] * 2)
    done = everything.run(*command)
    [line] = [line for line in (done.stdout + done.stderr).splitlines() if "not run" in line]
    assert "`SessionStart`" in line and "`plugin:kit:tracker`" in line


def test_an_answer_from_files_alone_is_complete(everything):
    everything.write("~/.claude/settings.json", {})
    assert everything.json("list")["complete"]
    assert "Not complete" not in everything.run("list").stdout


def test_the_table_by_origin(everything):
    lines = everything.run("list").stdout.splitlines()
    rows = {cells[0]: cells[2:] for cells in map(str.split, lines) if len(cells) > 2}
    assert rows["this"][:6] == ["1", "1", "-", "-", "-", "-"]
    assert rows["kit"][:6] == ["-", "1", "1", "1", "1", "1"]
    assert (rows["kit"][-1], rows["spare"][-1]) == ("?", "off")


def test_many_plugins_share_a_row(site):
    site.host = "claude-code"
    for number in range(30):
        write_plugin(site, f"~/.claude/skills/p{number}", f"p{number}", ["a"])
    text = site.run("list").stdout
    assert text.count("(plugin)") == 11
    assert "19 more plugins 19" in " ".join(text.split())


@pytest.mark.parametrize(
    ("words", "ids"),
    [
        (["--kind", "agents", "--kind", "mcp"], ["kit:critic", "plugin:kit:tracker"]),
        (["kit", "--kind", "skill,command"], ["kit:review", "kit:ship"]),
        (["rev*"], ["kit:review"]),
        (["spare"], ["spare@market"]),
    ],
)
def test_a_kind_or_a_pattern_narrows_the_list(everything, words, ids):
    assert [item["id"] for item in everything.json("list", *words)["items"]] == ids
    assert all(id in everything.run("list", *words).stdout for id in ids)


def test_a_plugin_shows_its_line_and_its_parts(everything):
    answer = everything.json("inspect", "kit")
    [plugin] = answer["items"]
    assert (plugin["id"], plugin["marketplace"], plugin["version"]) == (
        "kit@market",
        "market",
        "1.0.0",
    )
    assert plugin["enabledBy"].startswith(f"{everything.path('~/.claude/settings.json')}:3")
    assert len(answer["parts"]) == 5
    assert "kit:critic" in everything.run("inspect", "kit").stdout
    assert "settings.json:4" in everything.run("inspect", "spare").stdout


@pytest.mark.parametrize(
    ("id", "code", "words"),
    [
        ("critic", "other_id", "`kit:critic`"),
        ("spare:fixer", "root_off", "settings.json:4"),
        ("spare:lint", "root_off", "settings.json:4"),
        ("nameless", "item_dropped", "name"),
        ("stray", "folder_not_read", "subagent"),
    ],
)
def test_why_an_item_is_not_loaded(everything, id, code, words):
    everything.write(".claude/agents/nameless.md", "---\ndescription: Helps.\n---\nHelp.\n")
    everything.write(".opencode/agents/stray.md", subagent_text("stray"))
    answer = everything.json("inspect", id)
    [reason] = answer["diagnostics"]
    assert (answer["items"], reason["code"]) == ([], code)
    assert words in reason["message"]


def test_a_skill_goes_before_a_subagent_of_its_id(everything):
    everything.write(".claude/agents/deploy.md", subagent_text("deploy"))
    answer = everything.json("inspect", "deploy")
    assert (answer["kind"], codes(answer)) == ("skill", ["ambiguous_id"])
    assert everything.json("inspect", "deploy", "--kind", "agent")["description"] == "Does deploy."


def test_an_instruction_file_is_inspected_by_its_path(everything):
    assert everything.json("inspect", "CLAUDE.md")["kind"] == "instruction"


def test_search_and_load_know_the_other_kinds(everything):
    def found(*words):
        return {match["id"] for match in everything.json("search", *words)["results"]}

    assert found("review") == {"kit:review"}
    assert found("review", "--kind", "all") == {"kit:review", "kit:critic"}
    assert found("review", "--kind", "agent") == {"kit:critic"}
    assert everything.json("load", "kit:review")["body"] == "Body."
    assert "subagent" in everything.json("load", "kit:critic")["error"]["help"]


def test_a_model_sees_every_kind(everything):
    toolbox = Toolbox(everything.workspace())
    answer = json.loads(toolbox.call("skill_management", {"action": "list", "kind": "plugin"}).text)
    assert [item["id"] for item in answer["items"]] == ["spare@market", "kit@market"]
    assert (answer["skills"], answer["complete"]) == ([], False)


def test_a_plugins_parts_are_matched_across_hosts(everything):
    everything.write(
        "~/.gemini/extensions/kit/gemini-extension.json", {"name": "kit", "version": "1"}
    )
    everything.skill("review", "~/.gemini/extensions/kit/skills")
    answer = everything.json("list", "kit", "--all-hosts")
    [review] = [row["hosts"] for row in answer["skills"] if row["id"].endswith("review")]
    assert (review["claude-code"]["id"], review["gemini"]["id"]) == ("kit:review", "review")
    assert review["codex"]["reason"] == "it has no plugin `kit`"
    [plugin] = [row["hosts"] for row in answer["items"] if row["kind"] == "plugin"]
    assert [cell["id"] for cell in plugin.values() if cell["id"]] == ["kit@market", "kit"]


def test_every_missing_item_has_a_reason(everything):
    everything.write(
        "~/.gemini/extensions/kit/gemini-extension.json", {"name": "kit", "version": "1"}
    )
    everything.write(".claude/agents/own.md", subagent_text("own"))
    everything.write("AGENTS.md", "Rules.")
    everything.write("~/.codex/config.toml", "broken = ")
    rows = {row["id"]: row["hosts"] for row in everything.json("list", "--all-hosts")["items"]}
    cells = [cell for hosts in rows.values() for cell in hosts.values()]
    assert all(cell["reason"] for cell in cells if cell["state"] == "missing")
    assert rows["own"]["gemini"]["reason"] == "it has no such subagent"
    assert ".gemini/agents" in rows["own"]["gemini"]["fix"]
    assert "would not start" in rows["own"]["codex"]["reason"]
    critic = rows["kit:critic"]
    assert critic["opencode-v1"]["reason"] == "it has no plugin `kit`"
    assert critic["gemini"]["reason"].startswith("its plugin `kit` does not bring it")
    agents_file = rows[str(everything.path("AGENTS.md"))]
    assert agents_file["claude-code"]["reason"] == "not sent: there is a CLAUDE.md"


def test_a_described_reference_is_not_passed_over(either):
    either.write(
        "opencode.json", {"references": {"docs": {"path": "docs", "description": "Ours."}}}
    )
    answer = either.json("list", "--kind", "instruction")
    assert (answer["complete"], [item["tokens"] for item in answer["items"]]) == (False, [None])


def test_each_hook_of_one_event_shows_what_it_runs_without_credentials(everything):
    command = 'curl -H "X-Api-Key: hunter2hunter2" localhost'
    everything.write(".claude/settings.json", hooks(command=command))
    _, own, plugins = everything.run("inspect", "SessionStart").stdout.split("\n\n")
    assert ("  curl -H" in own, "  echo" in plugins, "hunter2" in own) == (True, True, False)


def test_a_marketplace_outside_an_untrusted_project_is_not_quoted(everything):
    everything.path("~/.claude/plugins/known_marketplaces.json").unlink()
    source = {"source": "directory", "path": str(everything.path("/market"))}
    everything.write(
        ".claude/settings.json", {"extraKnownMarketplaces": {"market": {"source": source}}}
    )
    commands = [["list"], ["commands"], ["inspect", "kit:critic"], ["inspect", "kit"]]
    texts = ("Ships a release", "Finds faults", "A kit.", "About review")

    def quoted(*options):
        shown = str([everything.json(*command, *options) for command in commands])
        return [text for text in texts if text in shown]

    assert (quoted(), len(quoted("--trust"))) == ([], 4)


def test_a_plugins_row_has_what_its_parts_cost(everything):
    tokens = sum(part["tokens"] or 0 for part in everything.json("inspect", "kit")["parts"])
    text = everything.run("list", "--kind", "plugin").stdout
    assert f"2 items, about {tokens} of" in text and f"({tokens} + ?)" in text


def test_one_finding_about_many_files_is_said_once(everything):
    for name in "abc":
        everything.write(f".claude/skills/{name}.md", "---\ndescription: Flat.\n---\n")
    text = everything.run("list").stdout
    assert (text.count("warning:"), text.count("  and: .claude/skills/")) == (1, 2)
    assert "warning:" not in everything.run("list", "--kind", "mcp").stdout


def test_many_gaps_are_counted_by_kind(everything):
    everything.write(".claude/settings.json", hooks(context="More."))
    assert "Not complete: 2 hooks and 1 MCP server were not run." in everything.run("list").stdout


def test_an_installed_skill_names_its_source(site):
    site.skill("mine")
    site.skill("theirs", "/team/skills")
    site.json("add", "../team", "--yes")
    sources = {id: skill["source"] for id, skill in site.skills().items()}
    assert sources == {"mine": None, "theirs": "../team"}
    assert "Source       ../team" in site.run("inspect", "theirs").stdout


def test_codex_is_said_to_send_no_descriptions(site):
    site.host = "codex"
    site.skill("a")
    assert "and no description." in site.run("list").stdout


@pytest.mark.parametrize("name", ["AGENTS.md", ".agents/skills/a/SKILL.md"])
def test_a_file_past_our_own_limit_makes_the_answer_incomplete(site, name):
    site.write(name, "x" * (limits.SKILL_BYTES + 1))
    answer = site.json("list")
    assert (answer["complete"], "not_evaluated" in codes(answer)) == (False, True)


@pytest.mark.parametrize(
    ("host", "name", "text", "cause"),
    [
        ("claude-code", ".mcp.json", '{"mcpServers": {},}', "a trailing comma"),
        ("claude-code", ".mcp.json", "// Ours.\n{}", "a comment"),
        ("codex", "~/.codex/agents/a.toml", 'name =\u00a0"a"\n', "a non-breaking space"),
        ("gemini", "~/.gemini/commands/a.toml", 'prompt = "a"\rdescription = "b"', "a bare CR"),
    ],
)
def test_a_file_that_the_host_refuses_has_its_cause_named(site, host, name, text, cause):
    site.write(name, text)
    [found] = overview(site.workspace(host=host)).diagnostics
    assert (cause in found.message, found.line) == (True, 1)
