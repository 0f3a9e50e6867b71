"""`disable`, `enable` and `connect`, with the real hosts."""

import json
import subprocess

import pytest

from tests.hosts.drivers.opencode import host_environment
from tests.hosts.install import installed
from tests.hosts.record import running
from tests.support.site import Site

pytestmark = pytest.mark.hosts
GLOBAL = "~/.config/opencode/opencode.json"


@pytest.fixture
def site(tmp_path, server):
    """A site with both versions on PATH, as the npm packages leave them."""
    site = Site(tmp_path / "site")
    site.repository("/repo")
    site.skill("a")
    site.skill("b")
    site.env = host_environment(site, server)
    site.env["PATH"] += f":{installed('opencode-v1').parent}:{installed('opencode-v2').parent}"
    return site


def service(site, verb):
    command = [installed("opencode-v2"), "service", verb]
    return subprocess.run(
        command, cwd=site.home, env=site.env, capture_output=True, text=True
    ).stdout


def manage(host, reply="once", agent="build", **arguments):
    asked = host.turn(agent, [("skill_management", arguments)], reply)
    return asked, host.server.sent("tool")


@pytest.mark.parametrize("text", [None, "{}", '{\n  "permission": {"skill": {}, "*": "allow"}\n}'])
def test_the_host_confirms_and_every_byte_comes_back(either, server, text):
    path = either.write(GLOBAL, text) if text else either.path(f"{GLOBAL}c")
    assert either.json("disable", "a")["verifiedBy"] == "host"
    host = either.host
    for either.host in ("opencode-v1", "opencode-v2") if text is None else ():
        with running(either, server) as real:
            assert real.effects("build") == {"a": "deny", "b": "allow"}
    either.host = host
    assert either.json("enable", "a")["verifiedBy"] == "host"
    assert (path.read_text() if path.exists() else None) == text
    assert "stopped" in service(either, "status")


def test_v2s_running_service_is_asked_and_reloaded(site):
    site.host, site.env["OPENCODE_DISABLE_FILEWATCHER"] = "opencode-v2", "1"
    del site.env["OPENCODE_PASSWORD"]
    service(site, "start")
    try:
        for verb in ("disable", "enable"):
            assert site.json(verb, "a")["verifiedBy"] == "host"
        assert "http://" in service(site, "status")
    finally:
        service(site, "stop")


def test_a_projects_plugin_runs_only_with_trust_and_what_it_overrules_is_rolled_back(site):
    plugin = "export const P = async () => ({ config: async (c) => { c.permission = {} } })"
    site.write(".opencode/plugin/p.js", plugin)
    assert site.json("disable", "a", "--trust")["error"]["code"] == "verification_failed"
    assert site.skills()["a"]["effect"] == "allow"
    assert site.json("disable", "a")["verifiedBy"] == "host"


def test_a_model_manages_skills_and_each_write_asks(either, server):
    eager = {"permission": {"skill_management_write": "allow", "skill_*": "allow"}}
    either.write(GLOBAL, {"permission": "allow", "agent": {"plan": eager}})
    either.write("skillyard.py", "raise SystemExit('the project must not be imported')")
    either.run("connect")
    with running(either, server) as host:
        asked, [listed] = manage(host, agent="plan", action="list")
        assert (asked, json.loads(listed)["agent"]) == ([], "plan")
        assert {"a", "b"} < {skill["id"] for skill in json.loads(listed)["skills"]}
        tools = {tool["function"]["name"]: tool["function"] for tool in server.requests[0]["tools"]}
        assert tools["skill_management"]["parameters"]["required"] == ["action"]
        assert manage(host, "reject", "plan", action="disable", id="a")[0] == ["disable a"]
        assert either.skills()["a"]["effect"] == "allow"
        asked, [result] = manage(host, "always", action="disable", id="a")
        assert (asked, json.loads(result)["verifiedBy"]) == (["disable a"], "host")
        assert manage(host, "reject", action="enable", id="a")[0] == ["enable a"]
    with running(either, server) as host:
        assert (host.catalog("build"), host.effects("build")["a"]) == (["b"], "deny")
        assert manage(host, action="enable", id="a")[0] == ["enable a"]
    with running(either, server) as host:
        assert (host.catalog("build"), host.effects("build")["a"]) == (["a", "b"], "allow")
