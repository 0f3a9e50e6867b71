"""Every kind of item, held against the first request of each real OpenCode."""

import io
import json
import re
import tarfile

import pytest

from tests.hosts.drivers.opencode import wait_for
from tests.hosts.opencode.generator import plugin_text, write_set_up
from tests.hosts.record import running

pytestmark = pytest.mark.hosts


def items_of(answer, kind):
    return {item["id"]: item for item in answer["items"] if item["kind"] == kind}


def listed(answer, kind):
    return {id for id, item in items_of(answer, kind).items() if item["listed"]}


@pytest.mark.parametrize("seed", [1, 2])
def test_ids_and_growth_match_the_first_request(either, server, seed):
    with running(either, server) as host:
        empty = len(host.first_request())
    base = either.json("cost")["characters"]
    write_set_up(either, seed)
    answer = either.json("cost")
    with running(either, server) as host:
        request = host.first_request()
        assert listed(answer, "skill") == set(re.findall(rf"<skill>\s*<{host.ID}>(.*?)<", request))
        assert listed(answer, "instruction") == set(re.findall("Instructions from: (.+)", request))
        assert listed(answer, "agent") == set(host.subagents())
        assert listed(either.json("cost", "--agent", "plan"), "agent") == set(
            host.subagents("plan")
        )
        assert set(items_of(answer, "command")) == host.command_names()
    assert answer["complete"]
    assert answer["characters"] - base == pytest.approx(len(request) - empty, rel=0.01)


@pytest.mark.parametrize("seed", [3])
def test_servers_and_plugins_match_the_first_request(either, server, seed):
    write_set_up(either, seed, with_running_parts=True)
    answer = either.json("list")
    with running(either, server) as host:
        host.servers()
        request = host.first_request()
    assert listed(answer, "mcp") == set(re.findall(r'<server name="(\w+)"', request))
    loaded = {id for id, item in items_of(answer, "plugin").items() if item["effect"] == "allow"}
    assert loaded == set(re.findall(r"A tool of (\w+)", request))
    assert not answer["complete"]


def test_an_agents_own_prompt_and_rules_count_for_it(either, server):
    def agent(prompt):
        rules = {"task": {"*": "deny", "general": "allow", "explore": "ask", "help*": "allow"}}
        return {"mode": "primary", "prompt": prompt, "permission": rules}

    others = {name: {"mode": "subagent"} for name in ("helper", "other")}
    either.write("prompt.txt", "Be brief. " * 50)
    agents = {"short": agent("x"), "long": agent("{file:prompt.txt}"), **others}
    either.write("opencode.json", {"agent": agents})
    short, long = (either.json("cost", "--agent", name) for name in ("short", "long"))
    with running(either, server) as host:
        growth = len(host.first_request("long")) - len(host.first_request("short"))
        assert listed(long, "agent") == set(host.subagents("long"))
    assert long["characters"] - short["characters"] == growth


@pytest.mark.parametrize("checkout", ["inside", "beside_bare"])
def test_instruction_files_in_a_linked_worktree(either, server, checkout):
    either.write("/AGENTS.md", "Above both.")
    either.write("AGENTS.md", "The main checkout's.")
    if checkout == "inside":
        either.git("worktree", "add", "-q", "trees/one")
        either.cwd = either.path("trees/one")
    else:
        either.git("clone", "-q", "--bare", ".", either.path("/box/.bare"))
        either.write("/box/.git", "gitdir: ./.bare\n")
        either.write("/box/AGENTS.md", "Beside the bare repository.")
        either.git("worktree", "add", "-q", "one", cwd=either.path("/box"))
        either.cwd = either.path("/box/one")
    either.write("AGENTS.md", "The worktree's.")
    with running(either, server) as host:
        assert [file.source for file in either.workspace().instructions()] == host.instructions()


def publish(site, server, name, version):
    """Serve a package as an npm registry does."""
    manifest = {"name": name, "version": version, "type": "module", "main": "index.js"}
    files = {"package.json": json.dumps(manifest), "index.js": plugin_text(name.rpartition("/")[2])}
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for path, text in files.items():
            member = tarfile.TarInfo(f"package/{path}")
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    site.write(f"/www/{version}.tgz", packed.getvalue())
    release = {**manifest, "dist": {"tarball": f"{server.url}/{version}.tgz"}}
    index = {"name": name, "dist-tags": {"latest": version}, "versions": {version: release}}
    site.write(f"/www/{name}", index)


def test_an_npm_plugin_is_found_where_the_host_installs_it(either, server):
    publish(either, server, "kit", "1.2.3")
    publish(either, server, "@team/pinned", "2.0.0")
    either.write("/source/index.js", plugin_text("cloned"))
    manifest = {"name": "cloned", "version": "3.0.0", "type": "module", "main": "index.js"}
    either.write("/source/package.json", manifest)
    source = either.repository("/source")
    either.git("add", ".", cwd=source)
    either.git("commit", "-qm", "Add the plugin", cwd=source)
    either.env |= {"npm_config_offline": "false", "npm_config_registry": server.url}
    plugins = ["kit", "@team/pinned@2.0.0", f"cloned@git+{source.as_uri()}"]
    either.write("opencode.json", {"plugin": plugins})
    with running(either, server) as host:
        wait_for(lambda: host.first_request().count("A tool of") == 3, "the plugins")
    items = items_of(either.json("list"), "plugin")
    versions = {id: item["version"] for id, item in items.items()}
    assert versions == {"kit": "1.2.3", "@team/pinned": "2.0.0", "cloned": "3.0.0"}
    assert all(either.path(f"{item['location']}/index.js").is_file() for item in items.values())
