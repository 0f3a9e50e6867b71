"""Each verdict has a cause, with its file and line."""

import json
import re
from datetime import UTC, datetime

import pytest

from skillyard import cost
from skillyard.hosts.installed import default_host
from tests.hosts.copilot import building
from tests.hosts.copilot.building import PROJECT_SETTINGS, SETTINGS, STATE, markdown
from tests.hosts.copilot.scenes import SCENES
from tests.support.site import codes

SKILL = ".github/skills/a/SKILL.md"
RULE = ".github/instructions/r.instructions.md"
EMPTY_MATCHER = '{"hooks": {"PreToolUse": [{"matcher": "", "hooks": [\n{"command": "true"}]}]}}'


def items(site, kind):
    return {item["id"]: item for item in site.json("list", "--kind", kind)["items"]}


@pytest.mark.parametrize(
    ("name", "text", "code", "line", "words"),
    [
        (SKILL, markdown("name: a\ndescription: Use when: asked"), "yaml_invalid", 3, "not quoted"),
        (SKILL, markdown("name: a\nargument-hint: [file]"), "field_type", 3, "a list, not text"),
        (SKILL, markdown(f"description: {'x' * 1103}"), "field_type", 2, "1,103 characters"),
        (SKILL, markdown("name: a/b"), "field_type", 2, "the name must"),
        (".claude/commands/c.md", markdown("user-invocable: no"), "field_type", 2, "true or false"),
        (".github/agents/x.md", markdown("description: d\nmodel: 4"), "item_dropped", 3, "`model`"),
        (SETTINGS, '{"disabledSkills": [],\n"beep": 1}', "config_dropped", 2, "`beep`"),
        (PROJECT_SETTINGS, "{\n// Note.\n}", "config_dropped", 2, "a comment"),
        (".claude/settings.json", EMPTY_MATCHER, "config_dropped", 2, "`matcher`"),
        (".github/hooks/h.json", '{\n"version": 2}', "config_dropped", 2, "`version`"),
        ("~/.copilot/mcp-config.json", '{"mcpServers":\n{"s": {}}}', "item_dropped", 2, "neither"),
        (".claude/rules/r.md", markdown("paths:\n  - **/*.ts"), "yaml_invalid", 3, "every time"),
        (RULE, markdown('applyTo:"*.py"\ndescription: d'), "yaml_invalid", 3, "every time"),
        (".github/agents/x.md", b"---\ndescription: caf\xe9\n---\n", "item_dropped", 2, "UTF-8"),
        (".mcp.json", b'{\n"db": {"command": "caf\xe9"}}', "config_dropped", 2, "not UTF-8"),
        (".mcp.json", '{\n"servers": {"db": {"command": "db"}}}', "item_dropped", 2, "VS Code"),
        (PROJECT_SETTINGS, '{\n"disabledSkills": ["a"]}', "rules_ignored", 2, "at a terminal"),
        (SETTINGS, '{"skillDirectories":\n["~/s"]}', "skills_path_missing", 2, "`~`"),
    ],
)
def test_check_says_where_and_why(site, name, text, code, line, words):
    path = site.write(name, text)
    [found] = (found for found in site.json("check")["diagnostics"] if found["code"] == code)
    assert (found["path"], found["line"]) == (str(path), line)
    assert words in found["message"]


def test_check_names_each_skill_that_loses_its_description(site):
    SCENES["the_usual_budget"](site)
    found = site.json("check")["diagnostics"]
    cut = [note["path"].split("/")[-2] for note in found if note["code"] == "catalog_cut"]
    assert sorted(cut) == ["s5", "s6", "s7", "s8", "s9", "z"]


def test_a_hidden_skill_stays_out_of_the_prompt(site):
    site.skill("a", extra="disable-model-invocation: true\n")
    assert "disable-model-invocation" in site.skills()["a"]["hidden"]
    assert "About a." not in site.workspace().prompt()


def test_what_waits_for_trust_says_so_and_then_makes_the_answer_incomplete(site):
    site.write(".mcp.json", {"db": building.server("db")})
    assert "does not trust" in items(site, "mcp")["db"]["note"]
    assert site.json("list")["complete"]
    building.trust(site)
    assert not site.json("list")["complete"]


def test_a_plugin_that_the_host_would_fetch_makes_the_answer_incomplete(site):
    site.write(SETTINGS, {"enabledPlugins": {"kit@far": True}})
    answer = site.json("list")
    assert (answer["complete"], codes(answer)) == (False, ["not_evaluated"])


def test_trust_ends_when_a_project_asks_for_another_plugin_or_source(site):
    def ask_for(plugin, repo):
        known = {"far": {"source": {"source": "github", "repo": repo}}}
        site.write(PROJECT_SETTINGS, {"extraKnownMarketplaces": known, "enabledPlugins": plugin})
        was_trusted = site.workspace().trust.is_remembered()
        site.workspace().trust.grant()
        return was_trusted

    ask_for({"a@far": True}, "one/plugins")
    assert ask_for({"a@far": True, "b@far": False}, "one/plugins")
    assert not ask_for({"a@far": True, "b@far": True}, "one/plugins")
    assert not ask_for({"a@far": True, "b@far": True}, "two/plugins")


@pytest.mark.unmeasured
def test_list_imports_nothing_for_a_kind_that_the_set_up_lacks(site):
    site.skill("a")
    site.write(".github/agents/helper.md", markdown("description: Helps."))
    site.env["PYTHONPROFILEIMPORTTIME"] = "1"
    imported = set(re.findall(r"hosts\.copilot\.(\w+)", site.run("list").stderr))
    assert "subagents" in imported
    assert imported.isdisjoint({"hooks", "servers", "plugins", "rule_files", "imports", "template"})


def test_an_extension_needs_the_experimental_setting(site):
    site.write("~/.copilot/extensions/e/extension.mjs", "")
    assert "`experimental`" in items(site, "plugin")["user:e"]["note"]
    site.write(SETTINGS, {"experimental": True})
    assert items(site, "plugin")["user:e"]["tokens"] is None
    site.json("disable", "user:e")
    assert json.loads(site.path(SETTINGS).read_text())["extensions"] == {
        "disabledExtensions": ["user:e"]
    }


def test_a_plugin_without_a_marketplace_is_left_to_the_hosts_own_command(site):
    _, entry = building.copied(site, "kit")
    site.write(STATE, {"installedPlugins": [entry]})
    assert "copilot plugin disable kit" in site.json("disable", "kit")["error"]["help"]


def test_a_project_cannot_switch_a_skill_off(site):
    site.skill("a")
    assert site.json("disable", "a", "--project")["error"]["code"] == "unsupported"


def test_a_projects_switch_for_a_server_needs_the_hosts_trust(site):
    site.write("~/.copilot/mcp-config.json", {"mcpServers": {"db": building.server("db")}})
    assert site.json("disable", "db", "--project")["error"]["code"] == "overridden"


def test_rules_and_nested_files_arrive_later(site):
    site.write(".github/instructions/ts.instructions.md", markdown('applyTo: "a/**, *.{ts,js}"'))
    site.write("web/.claude/CLAUDE.md", "Nested.")
    site.write("web/AGENTS.md", "See @more.md")
    site.write("web/more.md", "More.")
    answer = site.json("instructions")
    later = [
        (file["source"].removeprefix(f"{site.cwd}/"), file["paths"]) for file in answer["later"]
    ]
    assert (answer["instructions"], later) == (
        [],
        [
            (".github/instructions/ts.instructions.md", ["a/**", "*.{ts,js}"]),
            ("web/AGENTS.md", []),
            ("web/more.md", []),
            ("web/.claude/CLAUDE.md", []),
        ],
    )


@pytest.mark.parametrize(
    ("name", "host"),
    [(".github/workflows/ci.yml", "codex"), (".github/copilot-instructions.md", "copilot")],
)
def test_only_its_own_files_in_github_show_that_a_project_uses_it(site, name, host):
    for program in ("codex", "copilot"):
        site.write(f"/programs/{program}").chmod(0o755)
    site.env["PATH"] = str(site.path("/programs"))
    site.write(name)
    assert default_host(site.workspace().environment) == host


def test_add_gives_it_subagents_and_servers(site):
    site.write("/source/.github/agents/helper.agent.md", markdown("description: Helps."))
    site.write("/source/.github/mcp.json", {"mcpServers": {"db": {"command": "db-server"}}})
    site.json("add", site.path("/source"), "--yes")
    assert (list(items(site, "agent")), list(items(site, "mcp"))) == (["helper"], ["db"])


def test_history_counts_each_kind(site):
    site.skill("a")
    site.write(".github/agents/helper.md", markdown("description: Helps."))
    site.write("~/.copilot/mcp-config.json", {"mcpServers": {"my-db": building.server("db")}})
    events = [
        ("session.start", {"context": {"cwd": str(site.cwd)}}),
        ("assistant.message", {"content": ""}),
        ("skill.invoked", {"name": "a"}),
        ("skill.invoked", {"name": "a"}),
        ("subagent.started", {"agentName": "helper"}),
        ("tool.execution_start", {"mcpServerName": "my-db", "mcpToolName": "find"}),
    ]
    now = datetime.now(UTC).isoformat()
    rows = (
        json.dumps({"type": kind, "data": data, "id": str(number), "timestamp": now})
        for number, (kind, data) in enumerate(events)
    )
    site.write("~/.copilot/session-state/1/events.jsonl", "\n".join(rows))
    uses = {use.id: use.uses for use in cost(site.workspace()).usage if use.uses}
    assert uses == {"a": 2, "helper": 1, "my-db": 1}


def test_check_names_the_fault_that_cancels_a_marketplace(site):
    building.switch_on(site, "/market", "kit")
    building.fill_plugin(site, "/market/kit")
    listing = '{"name": "market",\n"owner": "me", "plugins": [{"name": "kit", "source": "kit"}]}'
    path = site.write("/market/.claude-plugin/marketplace.json", listing)
    [found] = (each for each in site.json("check")["diagnostics"] if each["code"] == "item_dropped")
    assert (found["path"], found["line"]) == (str(path), 2)
    assert "cancels its whole marketplace: `owner`" in found["message"]


def test_a_hook_that_a_stray_git_folder_hides_names_that_folder(site):
    building.trust(site)
    site.write("/repo/.github/hooks/a.json", building.hooks(building.hook("top")))
    site.path("/repo/sub/.git").mkdir(parents=True)
    site.cwd = site.path("/repo/sub")
    [item] = items(site, "hook").values()
    assert item["effect"] == "deny"
    assert "which is no repository" in item["note"]


@pytest.mark.parametrize("is_in_checkout", [True, False])
def test_trust_covers_the_script_of_a_hook_beside_a_stray_git_folder(site, is_in_checkout):
    folder = "/repo/mid" if is_in_checkout else "/loose"
    site.write(f"{folder}/.github/hooks/a.json", building.hooks({"bash": "sh tools/start.sh"}))
    site.write(f"{folder}/tools/start.sh", "true\n")
    site.path(f"{folder}/.git").mkdir()
    site.cwd = site.path(f"{folder}/sub")
    site.cwd.mkdir()
    site.json("trust", "--yes")
    before = site.run("trust", "--dry-run").stdout
    site.write(f"{folder}/tools/start.sh", "false\n")
    assert site.run("trust", "--dry-run").stdout != before
