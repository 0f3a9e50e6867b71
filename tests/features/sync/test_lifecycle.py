"""Copies follow their originals, and leave nothing behind."""

import json
import shutil

import pytest

from skillyard import sync as sync_in_process
from tests.features.sync.set_ups import SERVER, SET_UPS, cells, lay_out, markdown, states, sync
from tests.support.site import codes

RECORD = ".agents/.skillyard-copies.json"
COMMAND = ".claude/commands/ship.md"
COPY = ".opencode/commands/ship.md"
BOTH = ("claude-code", "opencode-v1")
HOOK = {"type": "command", "command": "true"}
CONFIGS = {
    "opencode.json": '{\n  "$schema": "https://opencode.ai/config.json"\n}\n',
    ".gemini/settings.json": '{\r\n\t// Mine\r\n\t"mcpServers": {},\r\n\t"ui": {}\r\n}',
    ".codex/config.toml": '# Mine\r\nmodel = "x"\r\n\r\n[tui]\r\nanimations = false',
    ".pi/mcp.json": "",
    ".opencode/opencode.jsonc": '{"instructions": [], "mcp": { }}',
}


@pytest.mark.parametrize("source", SET_UPS)
def test_originals_keep_every_byte_and_a_second_run_changes_nothing(site, source):
    lay_out(site, SET_UPS[source])
    before = site.contents()
    assert sync(site)["changed"]
    after = site.contents()
    assert {path: after[path] for path in before} == before
    again = sync(site, options=())
    assert (again["ok"], again["changed"]) == (True, False)
    assert sync(site, options=["--check"])["ok"]
    assert site.contents() == after


@pytest.mark.parametrize("source", SET_UPS)
def test_removing_the_originals_leaves_the_files_as_they_began(site, source):
    lay_out(site, {name: text for name, text in CONFIGS.items() if name not in SET_UPS[source]})
    before = site.contents()
    folders = {path for path in site.cwd.iterdir() if path.is_dir()}
    lay_out(site, SET_UPS[source])
    own_folders = {site.path(name.partition("/")[0]) for name in SET_UPS[source] if "/" in name}
    assert sync(site)["ok"]
    for name in SET_UPS[source]:
        site.path(name).unlink()
    assert sync(site)["ok"]
    assert site.contents() == before
    assert {path for path in site.cwd.iterdir() if path.is_dir()} <= folders | own_folders


def test_a_dry_run_writes_nothing_and_a_check_fails_on_a_gap(site):
    lay_out(site, SET_UPS["claude-code"])
    before = site.contents()
    dry = sync(site, options=["--trust", "--dry-run"])
    assert states(dry, "command", "ship")["opencode-v1"] == "copy"
    checked = sync(site, options=["--check"])
    assert (checked["ok"], set(codes(checked))) == (False, {"drift"})
    assert site.contents() == before


def test_an_edit_of_the_original_reaches_its_copy(site):
    site.write(COMMAND, "Ship it.\n")
    sync(site, *BOTH)
    site.write(COMMAND, "Ship it twice.\n")
    assert codes(sync(site, *BOTH, options=["--check"])) == ["drift"]
    assert sync(site, *BOTH)["changed"]
    assert "Ship it twice." in site.path(COPY).read_text()


@pytest.mark.parametrize("keeps_original", [True, False])
def test_an_edited_copy_is_a_conflict_and_stops_no_other(site, keeps_original):
    site.write(COMMAND, "Ship it.\n")
    sync(site, *BOTH)
    site.write(COPY, "My own words.\n")
    site.write(".claude/commands/stop.md", "Stop.\n")
    if not keeps_original:
        site.path(COMMAND).unlink()
    answer = sync(site, *BOTH)
    assert (answer["ok"], codes(answer).count("edit_conflict")) == (False, 1)
    assert site.path(COPY).read_text() == "My own words.\n"
    assert site.path(COMMAND).exists() == keeps_original
    assert site.path(".opencode/commands/stop.md").exists()


def test_line_ends_that_a_checkout_changed_are_no_edit(site):
    site.write(COMMAND, "Ship it.\nNow.\n")
    sync(site, *BOTH)
    for name in (COMMAND, COPY, RECORD):
        site.write(name, site.path(name).read_text().replace("\n", "\r\n"))
    assert sync(site, *BOTH, options=["--check"])["ok"]


def test_two_originals_that_differ_are_a_conflict_until_one_is_skipped(site):
    site.write(COMMAND, "Ship $0.\n")
    site.write(COPY, "Ship $1.\n")
    assert sync(site)["ok"]
    site.write(COPY, "Sink $1.\n")
    answer = sync(site)
    assert (answer["ok"], codes(answer)) == (False, ["originals_differ"])
    assert "Ship" in site.path(".pi/prompts/ship.md").read_text()
    site.write("skillyard.toml", '[sync]\nskip = [".claude/commands/"]\n')
    assert sync(site)["ok"]
    assert "Sink" in site.path(".pi/prompts/ship.md").read_text()


def test_the_last_copy_goes_to_the_trash(site):
    site.write(COMMAND, "Ship it.\n")
    sync(site, *BOTH)
    site.path(COMMAND).unlink()
    assert "edit_kept" in codes(sync(site, *BOTH))
    [kept] = (path for path in site.path("~/.local/state/skillyard/trash").rglob("*.md"))
    assert "Ship it." in kept.read_text()


@pytest.mark.parametrize(
    ("name", "broken"),
    [
        (".mcp.json", '{"mcpServers": {'),
        (".claude/agents/helper.md", "---\nname: helper\n---\nNo description.\n"),
    ],
)
def test_a_broken_original_keeps_its_copies(site, name, broken):
    lay_out(site, SET_UPS["claude-code"])
    sync(site)
    site.write(name, broken)
    before = site.contents()
    assert not sync(site)["ok"]
    assert site.contents() == before


def test_a_host_that_would_not_start_holds_no_other_up(site):
    site.write(COMMAND, "Ship it.\n")
    site.write("opencode.json", '{"permission": ')
    answer = sync(site, "claude-code", "opencode-v1", "pi")
    assert "would not start" in cells(answer, "command", "ship")["opencode-v1"]["reason"]
    assert site.path(".pi/prompts/ship.md").exists()


def test_a_host_that_is_no_longer_in_use_keeps_its_copies_up_and_gets_no_more(site):
    site.write(COMMAND, "Ship it.\n")
    sync(site, *BOTH)
    site.write(COMMAND, "Ship it twice.\n")
    site.write(".claude/commands/stop.md", "Stop.\n")
    sync(site, "claude-code")
    assert "twice" in site.path(COPY).read_text()
    assert not site.path(".opencode/commands/stop.md").exists()


def test_one_kind_leaves_the_copies_of_the_others_alone(site):
    lay_out(site, SET_UPS["claude-code"])
    sync(site)
    site.path(COMMAND).unlink()
    before = site.contents()
    assert sync(site, kind="agent,mcp")["ok"]
    assert site.json("sync")["ok"]
    assert site.contents() == before


def test_the_kinds_and_hosts_come_from_the_projects_settings(site):
    site.host = None
    site.write(COMMAND, "Ship it.\n")
    site.write(".claude/agents/helper.md", markdown("Help.", name="helper", description="Helps"))
    site.write("skillyard.toml", 'hosts = ["claude-code", "pi"]\n[sync]\nkinds = ["command"]\n')
    assert [row["id"] for row in site.json("sync")["table"]] == ["ship"]
    assert site.path(".pi/prompts/ship.md").exists()


@pytest.mark.parametrize(
    ("text", "words"),
    [('sync = ["all"]', "not a table"), ('[sync]\nkinds = ["agnet"]', "no kind `agnet`")],
)
def test_wrong_settings_name_their_cause(site, text, words):
    site.write("skillyard.toml", text)
    assert words in site.json("sync")["error"]["message"]


def test_the_copies_do_not_depend_on_the_users_own_set_up(site):
    lay_out(site, SET_UPS["opencode-v1"])
    sync(site)
    site.write("~/.claude/agents/helper.md", markdown("Mine.", name="helper", description="Mine"))
    site.write("~/.claude/skills/notes/SKILL.md", markdown("Mine.", description="Mine"))
    site.write("/CLAUDE.md", "From a folder above.\n")
    answer = sync(site, options=["--check"])
    assert answer["ok"]
    assert states(answer, "skill", "notes")["claude-code"] == "off"


def test_a_subfolder_gives_the_same_copies_as_the_top(site):
    lay_out(site, SET_UPS["gemini"])
    sync(site)
    site.cwd = site.path("docs")
    assert sync(site, options=["--check"])["ok"]


def test_a_copied_server_that_is_switched_off_stays_off_and_is_kept_up(site):
    site.write(".mcp.json", {"mcpServers": {"tracker": SERVER}})
    sync(site, *BOTH)
    assert site.json("disable", "tracker", "--project", "--no-verify")["ok"]
    site.write(".mcp.json", {"mcpServers": {"tracker": {**SERVER, "env": {"A": "b"}}}})
    answer = sync(site, *BOTH)
    assert (answer["ok"], states(answer, "mcp", "tracker")["opencode-v1"]) == (True, "off")
    entry = json.loads(site.path("opencode.json").read_text())["mcp"]["tracker"]
    assert (entry["enabled"], entry["environment"]) == (False, {"A": "b"})


@pytest.mark.parametrize(
    "entry",
    [
        {"path": "../outside.md", "kind": "instruction"},
        {"path": ".claude/settings.local.json", "kind": "command"},
        {"path": ".claude/settings.local.json", "kind": "mcp", "entry": "x"},
    ],
)
def test_a_record_cannot_name_what_is_no_copy(site, entry):
    fields = {"host": "claude-code", "name": "x", "from": ["x"], "hash": "", **entry}
    site.write(RECORD, {"version": 1, "copies": {"x": fields}})
    assert sync(site)["error"]["code"] in ("stored_damaged", "unsafe_source")


def test_the_users_own_set_up_needs_no_trust_and_leaves_projects_alone(site):
    site.write("~/.claude/CLAUDE.md", "Be brief.\n")
    site.write("~/.claude/commands/ship.md", "Ship it.\n")
    site.write("~/.claude.json", {"mcpServers": {"tracker": SERVER}})
    site.write(".claude/commands/stop.md", "Stop.\n")
    before = site.contents()
    answer = sync(site, options=["--global"])
    assert answer["ok"]
    assert {row["id"] for row in answer["table"]} == {".claude/CLAUDE.md", "ship", "tracker"}
    assert "missing" not in states(answer, "instruction", ".claude/CLAUDE.md").values()
    assert "missing" not in states(answer, "mcp", "tracker").values()
    assert not sync(site, options=["--global"])["changed"]
    for name in ("~/.claude/CLAUDE.md", "~/.claude/commands/ship.md", "~/.claude.json"):
        del before[site.path(name)]
        site.path(name).unlink()
    assert sync(site, options=["--global"])["ok"]
    assert site.contents() == before


def test_the_library_gives_the_table(site):
    site.write(COMMAND, "Ship it.\n")
    [row] = sync_in_process(site.workspace(), kinds=["command"]).table
    assert (row.id, row.hosts["opencode-v1"].state) == ("ship", "copy")


def test_the_text_ends_with_what_each_host_has_and_lacks(site):
    site.write(COMMAND, markdown("Ship it.", model="opus"))
    site.write(".claude/settings.json", {"hooks": {"Stop": [{"hooks": [HOOK]}]}})
    done = site.run("sync", "--kind", "all", "--host", "claude-code", "--host", "codex")
    assert done.stdout.splitlines() == [
        "copied  .opencode/commands/ship.md",
        "",
        "ITEM          opencode-v1  claude-code  codex",
        "command ship  copy         original     missing",
        "hook Stop     missing      original     missing",
        "",
        "In opencode-v1: command ship: it comes without `model`",
        "Not in codex: command ship: the host has no custom commands",
        "Not in opencode-v1, codex: hook Stop: hooks are not translated",
        "  help: write one for that host",
        "1 copied.",
        "note: only the files were checked; not on PATH: OpenCode v1",
    ]


@pytest.mark.parametrize("options", [[], ["--check"], ["--dry-run"]])
def test_the_text_names_the_copies_of_the_last_original_as_they_go(site, options):
    site.write(COMMAND, "Ship it.\n")
    sync(site, *BOTH)
    site.path(COMMAND).unlink()
    assert f"removed  {COPY}" in site.run("sync", "--kind", "all", *options).stdout


@pytest.mark.parametrize("how", ["import", "link"])
def test_a_copy_that_its_original_now_leads_to_becomes_the_original(site, how):
    site.write("CLAUDE.md", "Guide.\n")
    sync(site, "claude-code", "codex")
    site.path("CLAUDE.md").replace(site.path("AGENTS.md"))
    if how == "link":
        site.link("CLAUDE.md", "AGENTS.md")
    else:
        site.write("CLAUDE.md", "@AGENTS.md\n")
    assert codes(sync(site, "claude-code", "codex")) == ["copy_adopted"]
    assert site.path("AGENTS.md").read_text() == "Guide.\n"
    assert not site.path(RECORD).exists()


def test_a_skill_that_is_replaced_by_a_link_to_its_copy_stays(site):
    site.skill("notes", root=".claude/skills")
    site.write(".claude/skills/notes/more.md", "More.")
    sync(site)
    shutil.rmtree(site.path(".claude/skills/notes"))
    site.link(".claude/skills/notes", "../../.agents/skills/notes")
    assert sync(site)["ok"]
    assert site.path(".claude/skills/notes/more.md").read_text() == "More."


def test_a_name_that_not_every_system_can_have_gets_no_copy(site):
    site.write("a:b/CLAUDE.md", "Guide.\n")
    assert not sync(site)["changed"]


def test_a_config_that_cannot_be_read_is_named(site):
    site.write(".codex/config.toml", "[mcp_servers.db\n")
    [found] = sync(site, *BOTH)["diagnostics"]
    assert (found["code"], found["path"]) == ("not_evaluated", str(site.path(".codex/config.toml")))
