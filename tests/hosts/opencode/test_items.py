"""What each OpenCode version does with its agents, MCP servers and plugins."""

from hashlib import sha256

import pytest

from skillyard.core.census import Census
from skillyard.core.trust.reach import project_reach
from tests.hosts.opencode.generator import GLOBAL, local_server
from tests.support.site import codes

V1 = "opencode-v1"
V2 = "opencode-v2"


def offers(site, kind, agent="build"):
    """What the agent gets of each item that no other replaces."""
    offered = Census(site.workspace().view, agent).offered
    return {i.id: offer for i, offer in offered if i.kind == kind and offer.lost != "shadowed"}


def rows(site, kind):
    return {row.id: row for row in Census(site.workspace().view, "build").rows if row.kind == kind}


def agent_file(site, name, fields):
    return site.write(f".opencode/agent/{name}.md", f"---\n{fields}\n---\nBe brief.\n")


def test_a_subagent_costs_its_line_and_a_built_in_one_nothing(either):
    agent_file(either, "team/helper", "mode: subagent\ndescription: Helps.")
    either.write("opencode.json", {"agent": {"explore": {"temperature": 0}}})
    entries = {id: offer.entry for id, offer in offers(either, "agent").items() if offer.listed}
    assert entries == {"team/helper": "\n- team/helper: Helps.", "explore": "", "general": ""}


def test_the_versions_differ_on_hidden_agents_and_on_those_without_a_mode(either):
    agent_file(either, "hidden", "mode: subagent\nhidden: true")
    agent_file(either, "modeless", "description: Helps.")
    found = offers(either, "agent")
    assert found["hidden"].listed == found["modeless"].listed == (either.host == V1)


def test_each_caller_is_told_of_what_its_own_rules_allow(either):
    agent_file(either, "helper", "mode: subagent")
    path = agent_file(either, "lead", "mode: primary\npermission:\n  task:\n    help*: deny")
    denied = offers(either, "agent", "lead")["helper"]
    assert (denied.effect, denied.listed, denied.entry) == ("deny", False, "")
    assert (denied.cause.place.path, denied.cause.place.line) == (str(path), 5)
    assert offers(either, "agent")["helper"].listed
    assert offers(either, "agent", "plan")["general"].listed == (either.host == V2)


def test_a_prompt_counts_only_for_its_own_agent(either):
    agent_file(either, "lead", "mode: primary")
    assert offers(either, "agent")["lead"].entry == ""
    assert offers(either, "agent", "lead")["lead"].entry == "Be brief."


def test_a_disabled_agent_names_its_switch(either):
    either.write("opencode.json", {"agent": {"general": {"disable": True}}})
    offer = offers(either, "agent")["general"]
    assert (offer.effect, offer.lost, offer.cause.place.line) == ("deny", None, 4)


def test_a_dropped_agent_is_an_item_and_is_reported_once(either):
    agent_file(either, "broken", "description: a: b\nmode: [")
    either.write("opencode.json", {"agents": {"typed": {"mode": 3}}})
    found = offers(either, "agent")
    assert found["broken"].lost == found["typed"].lost == "dropped"
    assert sorted(codes(either.json("list"))) == ["field_type", "yaml_invalid"]


def test_a_bare_switch_reaches_an_earlier_server_only_in_v1(either):
    either.write(f"{GLOBAL}/opencode.json", {"mcp": {"db": local_server("db")}})
    either.write("opencode.json", {"mcp": {"db": {"enabled": False}}})
    row = rows(either, "mcp")["db"]
    assert row.location == str(either.path(f"{GLOBAL}/opencode.json"))
    assert (row.effect, row.tokens) == {V1: ("deny", 0), V2: ("allow", None)}[either.host]


def test_nested_servers_have_their_own_ids(either):
    servers = {"on": local_server("on"), "off": local_server("off", disabled=True)}
    either.write("opencode.json", {"mcp": {"servers": servers, "timeout": {"catalog": 1}}})
    assert {id: row.listed for id, row in rows(either, "mcp").items()} == {"on": True, "off": False}


def test_a_server_without_a_type_is_dropped(either):
    either.write("opencode.json", {"mcp": {"db": {"command": ["db"], "enabled": True}}})
    [found] = either.json("list")["diagnostics"]
    assert (found["code"], found["line"]) == ("item_dropped", 3) and "`type`" in found["message"]


@pytest.mark.parametrize(
    ("rules", "is_listed"),
    [
        ({"my_db_*": "deny"}, False),
        ({"*": "deny", "read": "allow"}, False),
        ({"my*": "deny", "my_db_find": "allow"}, True),
        ({"my_db_find*": "deny"}, True),
    ],
)
def test_a_server_is_sent_unless_every_tool_is_denied(either, rules, is_listed):
    either.write("opencode.json", {"mcp": {"my.db": local_server("db")}, "permission": rules})
    assert rows(either, "mcp")["my.db"].listed == is_listed


def test_policies_take_servers_and_plugins_away_in_v2(site):
    site.host = V2
    denied = {"mcp.use": "db", "integration.use": "plugin:kit"}
    policies = [{"action": a, "resource": r, "effect": "deny"} for a, r in denied.items()]
    config = {"mcp": {"db": local_server("db")}, "plugins": ["kit@1.0.0"], "policies": policies}
    site.write("opencode.json", config)
    assert rows(site, "mcp")["db"].effect == rows(site, "plugin")["kit"].effect == "deny"
    assert site.json("list")["complete"]


def test_code_makes_the_answer_incomplete_unless_it_is_python(either):
    either.write(".opencode/plugin/ours.py", "")
    assert either.json("list")["complete"]
    either.write(".opencode/plugin/audit-edits.ts", "")
    either.write("opencode.json", {"plugin": ["./.opencode/plugin/audit-edits.ts"]})
    [gap] = either.json("list")["diagnostics"]
    assert "`audit-edits`" in gap["message"] and "list --plugins" in gap["help"]


def test_what_switches_every_plugin_off(either):
    either.write(".opencode/plugin/found.js", "")
    either.write("opencode.json", {"plugin": ["kit"], "plugins": ["-*"]})
    either.env["OPENCODE_PURE"] = "1"
    effects = {id: row.effect for id, row in rows(either, "plugin").items()}
    assert effects == {"found": "deny", "kit": "deny"}


def test_v2_loads_a_folder_but_no_file_that_a_config_names(either):
    either.write(".opencode/plugins/boxed/index.js", "")
    either.write("single.js", "")
    either.write("opencode.json", {"plugin": ["./single.js", "./gone"]})
    lost = {id: offer.lost for id, offer in offers(either, "plugin").items()}
    in_v2 = {"boxed": None, "single": "dropped", "gone": "dropped"}
    assert lost == (in_v2 if either.host == V2 else {"single": None, "gone": "dropped"})


def test_trust_covers_a_plugin_folder_in_v2(site):
    site.host = V2
    site.write(".opencode/plugins/boxed/index.js", "")
    assert [reach.kind for reach in project_reach(site.workspace().view)] == ["plugin"]


_CLONED = "kit@git+https://example.com/team/kit.git#v2"


@pytest.mark.parametrize(
    ("host", "specifier", "folder"),
    [
        (V1, "kit", "packages/kit@latest"),
        (V1, "kit@^2", "packages/kit@^2"),
        (V2, "kit", "npm/kit@latest/1000"),
        (V2, _CLONED, f"npm/git-kit-{sha256(_CLONED.encode()).hexdigest()[:12]}/1000"),
    ],
)
def test_an_npm_plugin_has_its_cached_version(site, host, specifier, folder):
    site.host = host
    config = site.write("opencode.json", {"plugin": ["kit@0.1.0", specifier]})
    assert rows(site, "plugin")["kit"].version is None
    site.write(
        "~/.cache/opencode/npm/kit@latest/999/node_modules/kit/package.json", {"version": "1"}
    )
    manifest = site.write(
        f"~/.cache/opencode/{folder}/node_modules/kit/package.json", {"version": "2.1.0"}
    )
    row = rows(site, "plugin")["kit"]
    assert (row.version, row.location) == ("2.1.0", str(manifest.parent))
    assert row.enabled_by.startswith(f"{config}:4")


@pytest.mark.parametrize("key", ["skills", "instructions"])
def test_a_url_that_was_not_fetched_makes_the_answer_incomplete(either, server, key):
    either.write("/www/index.json", {"skills": []})
    url = server.url if key == "skills" else f"{server.url}/index.json"
    either.write("opencode.json", {key: [url]})
    assert not either.json("list")["complete"]
    assert either.json("list", "--trust")["complete"]
