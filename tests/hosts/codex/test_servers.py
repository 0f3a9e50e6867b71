"""Codex's MCP servers."""

import pytest

from tests.hosts.codex.comparison import dropped, listed, rows
from tests.hosts.codex.setups import append, cache_plugin, prepend, server_table, trust_project
from tests.hosts.codex.test_plugins import STANDARD
from tests.hosts.drivers.opencode import HostError
from tests.support.parts import server_entry

PROJECT = ".codex/config.toml"
SERVER = server_entry("any", instructions="About it.")


def test_a_server_that_is_on_is_deferred_and_only_running_sizes_it(site):
    append(site, server_table("tracker"))
    row = rows(site, "mcp")["tracker"]
    assert (row["listed"], row["tokens"], site.json("list")["complete"]) == (True, None, False)
    assert "defers its tools' definitions" in row["note"]
    prepend(site, 'model = "unknown"')
    assert rows(site, "mcp")["tracker"]["note"] is None


@pytest.mark.parametrize("is_trusted", [True, False])
def test_a_trusted_projects_settings_merge_with_the_users(site, confirm, is_trusted):
    append(site, server_table("both") + server_table("woken", "enabled = false"))
    append(site, server_table("both") + server_table("theirs"), PROJECT)
    append(site, "[mcp_servers.woken]\nenabled = true", PROJECT)
    if is_trusted:
        trust_project(site)
    items = [item for item in site.json("list")["items"] if item["kind"] == "mcp"]
    assert sorted((item["id"], item["scope"], item["listed"]) for item in items) == [
        ("both", "project" if is_trusted else "user", True),
        ("theirs", "project", is_trusted),
        ("woken", "user", is_trusted),
    ]
    confirm(growth=False)


def test_a_bad_name_or_no_tools_keeps_a_server_from_the_model(site, confirm):
    append(
        site, server_table("a b") + server_table("c.d") + server_table("e", "enabled_tools = []")
    )
    assert (listed(site, "mcp"), list(dropped(site))) == (["c.d"], ["a b"])
    confirm(growth=False)


def test_the_config_beats_a_plugin_and_the_first_plugin_wins_even_when_off(site, confirm):
    append(site, server_table("own", "enabled = false"))
    first = {"shared": SERVER, "idle": SERVER | {"enabled": False}, "junk": 3}
    site.write(f"{cache_plugin(site, 'a@m')}/.mcp.json", first)
    second = dict.fromkeys(("own", "shared", "idle", "switched", "kept"), SERVER) | {"bad": {}}
    site.write(f"{cache_plugin(site, 'b@m')}/.mcp.json", {"mcpServers": second})
    append(site, '[plugins."b@m".mcp_servers.switched]\nenabled = false')
    assert {id: (row["plugin"], row["listed"]) for id, row in rows(site, "mcp").items()} == {
        "own": (None, False),
        "shared": ("a@m", True),
        "idle": ("a@m", False),
        "switched": ("b@m", False),
        "kept": ("b@m", True),
    }
    assert list(dropped(site)) == ["bad"]
    confirm(growth=False)


def test_a_manifest_may_hold_its_servers_or_name_their_file(site, confirm):
    for name, value in {"a": {"inline": SERVER}, "b": "./own.json", "c": ["./own.json"]}.items():
        folder = cache_plugin(site, f"{name}@m", {"name": name, "mcpServers": value})
        site.write(f"{folder}/.mcp.json", {f"{name}_usual": SERVER})
        site.write(f"{folder}/own.json", {f"{name}_named": SERVER})
    site.write(f"{cache_plugin(site, 'd@m')}/.mcp.json", '{"half": ')
    folder = cache_plugin(site, "e@m", manifest=False)
    site.write(f"{folder}/plugin.json", {**STANDARD, "name": "e"})
    bare = SERVER | {"command": "python3"}
    servers = {
        "typed": bare | {"type": "stdio"},
        "untyped": bare,
        "full": SERVER | {"type": "stdio"},
    }
    schema = STANDARD["$schema"].replace("plugin.schema", "mcp.schema")
    site.write(f"{folder}/mcp.json", {"$schema": schema, "mcpServers": servers})
    assert listed(site, "mcp") == ["b_named", "c_usual", "inline", "typed"]
    assert sorted(dropped(site)) == [".mcp.json", "full", "untyped"]
    confirm(growth=False)


FATAL = [
    "[mcp_servers.x]\nenabled = false",
    '[mcp_servers.x]\ncommand = "a"\nenabled = "no"',
    '[plugins]\n"a@b" = true',
    '[[hooks.Stop]]\nhooks = [{ type = "http" }]',
    '[[hooks.Stop]]\nhooks = [{ type = "command" }]',
    "[agents]\nthreads = 3",
    "[skills]\nmax_context_tokens = 0",
]


@pytest.mark.parametrize("text", FATAL)
def test_a_fault_in_these_tables_stops_the_host(site, text):
    append(site, text)
    assert site.json("list")["error"]["code"] == "config_invalid"


@pytest.mark.hosts
def test_the_real_host_stops_at_each_of_those_faults(site, codex):
    for text in FATAL:
        site.write("~/.codex/config.toml", text)
        with pytest.raises(HostError, match=r"config\.toml"):
            codex.run("debug", "prompt-input", "hello")
