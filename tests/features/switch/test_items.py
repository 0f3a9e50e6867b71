"""`disable` and `enable` for plugins, their skills, subagents and MCP servers, with no host."""

import json
import random
import shutil

import pytest

from skillyard import SkillyardError, disable, enable
from skillyard.core.census import Census
from tests.features.switch.setups import (
    CLAUDE,
    CODEX,
    GEMINI,
    OPENCODE,
    SECRET,
    SWITCHABLE,
    amend,
    claude_plugin,
    furnish,
    opencode_server,
    server,
    starred_skills,
)
from tests.support.forked import run_forked
from tests.support.parts import hooks, subagent_text

EVERY_ITEM = [(host, id) for host, ids in SWITCHABLE.items() for id in ids]
ENABLEMENT = "~/.gemini/extensions/extension-enablement.json"


def on(site, **options):
    workspace = site.workspace(**options)
    return {row.id for row in Census(workspace.view, workspace.agent).rows if row.effect != "deny"}


def refusal(site, switch, *ids, **options):
    before = site.contents()
    with pytest.raises(SkillyardError) as caught:
        switch(site.workspace(), *ids, **options)
    assert site.contents() == before
    return caught.value


def trust_in_codex(site):
    trust = f'[projects.{json.dumps(str(site.cwd))}]\ntrust_level = "trusted"\n'
    site.write(CODEX, site.path(CODEX).read_text() + trust)


def offer_programs(site, *names):
    """They are on PATH, and fail if they are run."""
    for name in names:
        site.write(f"/programs/{name}", "#!/bin/sh\nexit 1\n").chmod(0o755)
    site.env["PATH"] = f"{site.path('/programs')}:{site.env['PATH']}"


@pytest.mark.parametrize(("host", "id"), EVERY_ITEM)
def test_each_item_goes_off_everywhere_and_every_byte_comes_back(site, host, id):
    furnish(site, host)
    elsewhere = site.repository("/other")
    files = site.contents()
    before = on(site)
    off = disable(site.workspace(), id)
    [outcome] = off.items
    assert (outcome.id, outcome.before, outcome.effect) == (id, "allow", "deny")
    assert id not in on(site) | on(site, cwd=elsewhere)
    assert len(before - on(site)) == 1 + sum(outcome.parts.values())
    assert not disable(site.workspace(), id).planned
    back = enable(site.workspace(), id)
    assert (site.contents(), on(site)) == (files, before)
    assert all(diff and SECRET not in diff for diff in (off.diff, back.diff))


# Only the user can switch these.
USERS_ONLY = [("codex", "kit:review"), ("copilot", "review"), ("copilot", "helper")]


@pytest.mark.parametrize(("host", "id"), [row for row in EVERY_ITEM if row not in USERS_ONLY])
def test_a_projects_switch_holds_for_that_project_alone(site, host, id):
    furnish(site, host)
    if host == "codex":
        trust_in_codex(site)
    site.write("~/.copilot/config.json", {"trustedFolders": [str(site.cwd)]})
    files = site.contents()
    disable(site.workspace(), id, project=True)
    assert id not in on(site)
    assert id in on(site, cwd=site.repository("/other"))
    enable(site.workspace(), id, project=True)
    assert site.contents() == files


def restyled(config, generator, *, takes_comments):
    text = json.dumps(config, indent=generator.choice([None, 1, 4, "\t"]))
    if takes_comments and generator.random() < 0.6:
        text = f"// {SECRET}\n" + text.replace("{", "{ /* Mine. */", 2)
    text += generator.choice(["", "\n", "\n\n"])
    return text.replace("\n", generator.choice(["\n", "\r\n"]))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("host", "name"),
    [
        ("opencode-v1", OPENCODE),
        ("opencode-v2", OPENCODE),
        ("claude-code", CLAUDE),
        ("gemini", GEMINI),
    ],
)
def test_switches_come_out_of_awkward_json_in_any_order(site, host, name, seed):
    furnish(site, host)
    generator = random.Random(f"{host} {seed}")
    config = json.loads(site.path(name).read_text())
    mark = "\ufeff" if seed == 0 and host != "gemini" else ""
    site.write(name, mark + restyled(config, generator, takes_comments=host != "claude-code"))
    round_trip(site, generator)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "text",
    [
        '\ufeffplugins."kit@market".enabled = true # Mine.\nmcp_servers.tracker.command = "KEY"',
        "plugins = {'kit@market' = {}}\nmcp_servers = { tracker = { command = 'KEY' } }\n",
        '[plugins]\n"kit@market" = { enabled=true }\n[mcp_servers]\ntracker.command = "KEY"',
        '[ mcp_servers . tracker ] # KEY\ncommand = """\nenabled = true"""\n[plugins."kit@market"]',
    ],
)
def test_switches_come_out_of_awkward_toml_in_any_order(site, text, newline):
    furnish(site, "codex")
    site.write(CODEX, text.replace("\n", newline).replace("KEY", SECRET))
    round_trip(site, random.Random(text + newline))


def round_trip(site, generator):
    files = site.contents()
    before = on(site)
    ids = [id for id in SWITCHABLE[site.host] if id not in ("kit", "kit@market")]
    plugins = [id for id in SWITCHABLE[site.host] if id not in ids]
    for id in [*generator.sample(ids, len(ids)), *plugins]:
        diff = disable(site.workspace(), id).diff
        assert diff and SECRET not in diff
    assert on(site).isdisjoint(SWITCHABLE[site.host])
    for id in [*plugins, *generator.sample(ids, len(ids))]:
        enable(site.workspace(), id)
    assert (site.contents(), on(site)) == (files, before)


def switched_off_by_the_user(site, id):
    if site.host == "claude-code" and id == "tracker":
        state = {str(site.cwd): {"disabledMcpServers": ["other", "tracker", "last"]}}
        amend(site, "~/.claude.json", projects=state)
    elif site.host == "claude-code":
        amend(site, CLAUDE, enabledPlugins={id: False})
    elif site.host == "codex":
        site.write(CODEX, site.path(CODEX).read_text().replace("= true", "= false # Later."))
    elif id == "kit":
        site.write(ENABLEMENT, {"kit": {"overrides": [f"!{site.root.as_posix()}/*"]}})
    elif site.host == "gemini":
        site.write("~/.gemini/mcp-server-enablement.json", {id: {"enabled": False}})
    else:
        site.write(OPENCODE, {"mcp": {id: opencode_server(id) | {"enabled": False}}})


@pytest.mark.parametrize(
    ("host", "id"),
    [
        *((host, "tracker") for host in ("opencode-v1", "opencode-v2", "claude-code", "gemini")),
        ("claude-code", "kit@market"),
        ("codex", "kit@market"),
        ("gemini", "kit"),
    ],
)
def test_what_the_user_switched_off_in_the_host_goes_on_and_back(site, host, id):
    furnish(site, host)
    switched_off_by_the_user(site, id)
    files = site.contents()
    assert id not in on(site)
    assert SECRET not in enable(site.workspace(), id).diff
    assert id in on(site)
    disable(site.workspace(), id)
    assert site.contents() == files


def test_a_permission_rule_of_the_users_is_never_removed(site):
    furnish(site, "claude-code")
    path = site.write(CLAUDE, '{"permissions":\n{"deny": ["Agent(helper)"]}}')
    error = refusal(site, enable, "helper")
    assert (error.code, f"{path}:2" in error.message) == ("overridden", True)


def test_a_project_that_decides_is_named_and_project_wins(site):
    furnish(site, "claude-code")
    path = site.write(".claude/settings.json", {"enabledPlugins": {"kit@market": True}})
    error = refusal(site, disable, "kit")
    assert (error.code, error.diagnostics[0].place[:2]) == ("overridden", (str(path), 3))
    assert "--project" in error.help
    disable(site.workspace(), "kit", project=True)
    assert "kit:review" not in on(site)


def test_the_line_in_which_a_project_keeps_the_users_item_on_is_named(site):
    furnish(site, "gemini")
    path = site.write(
        ".gemini/settings.json", {"agents": {"overrides": {"helper": {"enabled": True}}}}
    )
    assert refusal(site, disable, "helper").message.endswith(f"would stay on, by {path}:5")


def test_a_projects_server_gets_no_table_that_would_stop_codex_elsewhere(site):
    furnish(site, "codex")
    trust_in_codex(site)
    path = site.write(".codex/config.toml", '\n[mcp_servers.theirs]\ncommand = "x"\n')
    error = refusal(site, disable, "theirs")
    assert f"{path}:3" in error.message
    assert "add --project" in error.help
    notes = disable(site.workspace(), "tracker", project=True).diagnostics
    assert "anyone who has no server `tracker`" in notes[0].message


def test_what_is_off_only_here_still_gets_the_global_switch(site):
    furnish(site, "claude-code")
    site.write(".claude/settings.json", {"enabledPlugins": {"kit@market": False}})
    files = site.contents()
    disable(site.workspace(), "kit")
    assert "kit@market" not in on(site, cwd=site.repository("/other"))
    back = enable(site.workspace(), "kit")
    assert (back.items[0].effect, back.diagnostics[0].code) == ("deny", "still_off")
    assert "add --project" in back.diagnostics[0].help
    assert site.contents() == files


def test_a_server_in_a_folder_that_the_host_distrusts_is_switched_for_later(site):
    furnish(site, "gemini")
    site.env["GEMINI_CLI_TRUST_WORKSPACE"] = "false"
    disable(site.workspace(), "tracker")
    site.env["GEMINI_CLI_TRUST_WORKSPACE"] = "true"
    assert "tracker" not in on(site)


def test_a_plugin_that_another_needs_goes_only_together_with_it(site):
    furnish(site, "claude-code")
    claude_plugin(site, "addon", dependencies=["kit"])
    files = site.contents()
    error = refusal(site, disable, "kit")
    assert (error.code, "the plugin `addon@market`" in error.message) == ("side_effect", True)
    disable(site.workspace(), "kit", "addon")
    assert "true" not in site.path(CLAUDE).read_text()
    enable(site.workspace(), "addon", "kit")
    assert site.contents() == files


def test_a_shadowed_copy_that_takes_a_parts_place_is_named(site):
    furnish(site, "gemini")
    site.write("~/.gemini/extensions/aaa/gemini-extension.json", {"name": "aaa", "version": "1"})
    copy = site.skill("review", root="~/.gemini/extensions/aaa/skills")
    notes = disable(site.workspace(), "kit").diagnostics
    assert (notes[0].code, notes[0].path) == ("also_changed", str(copy))


def test_a_switch_that_would_hit_another_item_is_refused(site):
    furnish(site, "gemini")
    amend(site, GEMINI, mcpServers={"tracker": server("tracker"), "Tracker": server("other")})
    assert refusal(site, disable, "tracker").code == "side_effect"


def test_one_id_of_two_kinds_needs_the_kind_and_has_two_notes(site):
    furnish(site, "claude-code")
    site.skill("helper", root="~/.claude/skills")
    files = site.contents()
    assert refusal(site, disable, "helper").help == "add --kind skill or --kind agent"
    for kind in ("skill", "agent"):
        assert run_forked(site, "disable", "helper", "--kind", kind)["items"][0]["kind"] == kind
    assert enable(site.workspace(), "helper", kind="skill").skills[0].effect == "allow"
    assert "Agent(helper)" in site.path(CLAUDE).read_text()
    enable(site.workspace(), "helper", kind="agent")
    assert site.contents() == files


@pytest.mark.parametrize(
    ("host", "id", "offer"),
    [
        (
            "claude-code",
            "kit:review",
            "skillyard disable kit@market --kind plugin --host claude-code",
        ),
        ("claude-code", "kit:review", '`"Skill(kit:review)"` under `permissions.deny`'),
        ("codex", "helper", "`[agents]`"),
        ("opencode-v1", "kit", "kit.js"),
    ],
)
def test_where_a_host_has_no_switch_what_it_has_is_offered(site, host, id, offer):
    furnish(site, host)
    error = refusal(site, disable, id)
    assert (error.code, offer in error.help) == ("no_switch", True)


def test_a_single_hook_has_no_switch(site):
    furnish(site, "claude-code")
    amend(site, CLAUDE, **hooks())
    assert "disableAllHooks" in refusal(site, disable, "*", kind="hook").help


def test_only_a_skill_can_ask(site):
    furnish(site, "opencode-v1")
    assert refusal(site, disable, "tracker", effect="ask").code == "unsupported"


def test_a_part_of_a_plugin_that_is_off_points_to_the_plugin(site):
    furnish(site, "claude-code")
    disable(site.workspace(), "kit")
    assert "skillyard enable kit@market" in refusal(site, enable, "kit:review").help


def test_the_switch_of_an_item_that_is_gone_is_cleared(site):
    furnish(site, "claude-code")
    text = site.path(CLAUDE).read_bytes()
    disable(site.workspace(), "helper")
    site.path("~/.claude/agents/helper.md").unlink()
    enable(site.workspace(), "helper")
    assert site.path(CLAUDE).read_bytes() == text


def test_a_reformatted_config_is_left_without_an_empty_entry(site):
    furnish(site, "opencode-v1")
    site.write("opencode.json", "{}")
    disable(site.workspace(), "tracker", project=True)
    amend(site, "opencode.json", model="a/b")
    enable(site.workspace(), "tracker", project=True)
    assert json.loads(site.path("opencode.json").read_text()) == {"model": "a/b"}


def test_an_extension_that_the_host_turned_on_again_can_be_disabled_again(site):
    furnish(site, "gemini")
    disable(site.workspace(), "kit")
    theirs = f"{site.root.as_posix()}/*"
    site.write(ENABLEMENT, {"kit": {"overrides": ["!/*", theirs]}})
    disable(site.workspace(), "kit")
    assert json.loads(site.path(ENABLEMENT).read_text())["kit"]["overrides"] == [theirs, "!/*"]


def test_a_switch_is_found_after_the_project_has_moved(site):
    furnish(site, "claude-code")
    disable(site.workspace(), "helper", project=True)
    site.cwd = shutil.move(site.cwd, site.root / "moved")
    enable(site.workspace(), "helper", project=True)
    assert not site.path(".claude/settings.local.json").exists()


def test_a_host_that_disagrees_has_the_change_rolled_back(site):
    furnish(site, "codex")
    offer_programs(site, "codex")
    site.write("/programs/codex", """#!/bin/sh\necho '[{"name": "tracker", "enabled": true}]'\n""")
    assert "did not pick up" in refusal(site, disable, "tracker").message


def test_the_host_is_not_started_for_an_untrusted_projects_item(site):
    furnish(site, "claude-code")
    offer_programs(site, "claude")
    site.write(".claude/agents/theirs.md", subagent_text("theirs"))
    result = disable(site.workspace(), "theirs")
    assert (result.changed, result.verified_by, result.confirmed_by) == (True, "files", ())


def test_a_pattern_switches_each_match_of_any_kind_and_names_those_without_a_switch(site):
    furnish(site, "opencode-v1")
    for name in ("seo-a", "seo-b", "seo-held"):
        site.skill(name)
    site.write("~/.config/opencode/plugins/seo.js", "")
    held = {"skill": {"seo-held": "deny"}}
    site.write(OPENCODE, {"mcp": {"seo-data": opencode_server("data")}, "permission": held})
    files = site.contents()
    before = on(site)
    off = disable(site.workspace(), "seo*")
    assert before - on(site) == {"seo-a", "seo-b", "seo-data"}
    assert [(each.id, each.code) for each in off.skipped] == [("seo", "no_switch")]
    assert "*" not in site.path(OPENCODE).read_text()
    assert [each.id for each in enable(site.workspace(), "seo*").skipped] == ["seo-held"]
    assert site.contents() == files
    assert {each.kind for each in disable(site.workspace(), "seo*", kind="skill").items} == {
        "skill"
    }


@pytest.mark.parametrize("switch", [disable, enable])
def test_a_pattern_without_a_match_is_an_error(site, switch):
    assert "`seo*` matches no" in refusal(site, switch, "seo*").message


def test_a_plugin_that_matches_stands_for_its_parts(site):
    furnish(site, "claude-code")
    result = disable(site.workspace(), "kit*")
    assert ([each.id for each in result.items], result.skipped) == (["kit@market"], ())


def test_an_id_that_holds_a_star_is_no_pattern(site):
    site.host = "opencode-v1"
    site.write(OPENCODE, {"mcp": {name: opencode_server("data") for name in ("db*", "db1")}})
    before = on(site)
    disable(site.workspace(), "db*")
    assert before - on(site) == {"db*"}


@pytest.mark.parametrize("host", ["claude-code", "codex", "gemini"])
def test_a_skill_whose_id_holds_a_star_is_switched_alone(site, host):
    site.host = host
    id = starred_skills(site)
    files = site.contents()
    before = on(site)
    disable(site.workspace(), id)
    assert before - on(site) == {id}
    enable(site.workspace(), id)
    assert site.contents() == files


@pytest.fixture
def three(site):
    for host in ("claude-code", "gemini", "codex"):
        furnish(site, host)
    offer_programs(site, "claude", "codex", "gemini")
    return site


@pytest.mark.parametrize(
    ("word", "ids", "without_switch"),
    [
        ("kit", {"claude-code": "kit@market", "codex": "kit@market", "gemini": "kit"}, []),
        ("kit@market", {"claude-code": "kit@market", "codex": "kit@market", "gemini": "kit"}, []),
        ("kit:review", {"codex": "kit:review", "gemini": "review"}, ["claude-code"]),
        ("review", {"codex": "kit:review", "gemini": "review"}, ["claude-code"]),
        ("rev*", {"codex": "kit:review", "gemini": "review"}, ["claude-code"]),
        ("notes", {"claude-code": "plugin:kit:notes", "codex": "notes", "gemini": "notes"}, []),
        ("helper", {"claude-code": "helper", "gemini": "helper"}, ["codex"]),
    ],
)
def test_all_hosts_switches_the_item_under_each_hosts_own_id(three, word, ids, without_switch):
    files = three.contents()
    result = disable(three.workspace(), word, all_hosts=True, verify=False)
    assert {each.host: each.id for each in result.items} == ids
    assert (list(result.hosts), result.confirmed_by) == (list(ids), ())
    assert [each.host for each in result.skipped] == without_switch
    assert not any(id in on(three, host=host) for host, id in ids.items())
    enable(three.workspace(), word, all_hosts=True, verify=False)
    assert three.contents() == files


def test_all_hosts_leaves_another_skill_of_that_name_alone(three):
    three.skill("review", root="~/.gemini/skills")
    assert disable(three.workspace(), "kit:review", all_hosts=True, verify=False).hosts == (
        "codex",
    )


def test_only_the_host_that_confirmed_it_is_named(three):
    three.skill("only", root="~/.gemini/skills")
    three.write("/programs/gemini", "#!/bin/sh\necho 'only [Disabled]'\n")
    lines = three.run("disable", "only", "--all-hosts").stdout.splitlines()
    assert "Confirmed by the real host (Gemini CLI)." in lines
    assert any(line.startswith("only in gemini: allow -> deny") for line in lines)


def test_both_opencode_versions_get_a_switch_that_works_in_their_one_file(site):
    furnish(site, "opencode-v1")
    for folder in ("node_modules/opencode-ai", "opencode-v2"):
        program = site.write(f"/{folder}/opencode", "#!/bin/sh\nexit 1\n")
        program.chmod(0o755)
        site.env["PATH"] += f":{program.parent}"
    files = site.contents()
    result = disable(site.workspace(), "helper", "tracker", all_hosts=True, verify=False)
    assert result.hosts == ("opencode-v1", "opencode-v2")
    assert {"helper", "tracker"}.isdisjoint(on(site) | on(site, host="opencode-v2"))
    enable(site.workspace(), "helper", "tracker", all_hosts=True, verify=False)
    assert site.contents() == files


def test_a_file_of_switches_that_the_host_ignores_is_named_as_the_obstacle(site):
    site.host = "gemini"
    site.write("~/.gemini/extensions/kit/gemini-extension.json", {"name": "kit", "version": "1"})
    site.write(ENABLEMENT, {"other": {}})
    assert "`other.overrides` must be a list" in refusal(site, disable, "kit").message


def test_a_server_that_is_off_only_while_a_file_is_broken_is_not_taken_for_switched_off(site):
    site.host = "gemini"
    site.write(GEMINI, {"mcpServers": {"tracker": {"command": "serve"}}})
    site.write("~/.gemini/mcp-server-enablement.json", '{"a":')
    assert "cannot be edited" in refusal(site, disable, "tracker").message
