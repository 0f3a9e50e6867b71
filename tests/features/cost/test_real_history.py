"""Use is counted in the history that each real host writes."""

import json

import pytest

from skillyard import cost
from tests.hosts.drivers.opencode import host_environment, wait_for
from tests.hosts.record import running
from tests.support import parts
from tests.support.site import Site

pytestmark = pytest.mark.hosts
SERVER = parts.server_entry("tracker")
TASK = {"description": "A task", "prompt": "Do it."}
FIND = {"text": "x"}


def claude_code(site, server):
    site.write(".claude/agents/helper.md", parts.subagent_text("helper"))
    site.write("~/.claude.json", {"mcpServers": {"my-db": SERVER, "idle": SERVER}})
    with running(site, server) as host:
        helper = ("Agent", {"subagent_type": "helper", "run_in_background": False, **TASK})
        host.turn([("mcp__my-db__find_0", FIND)], [helper], [host.load("a")])
    (conversation,) = site.workspace().host.runner(site.workspace().environment).history()[0]
    assert conversation.offered["skill"] > {"a", "b"}
    assert "helper" in conversation.offered["agent"]
    assert "idle__find_0" in conversation.offered["mcp"]


def codex(site, server):
    site.write(
        "~/.codex/agents/h.toml", 'name="helper"\ndescription="d"\ndeveloper_instructions="w"'
    )
    entry = "".join(f"{key} = {json.dumps(value)}\n" for key, value in SERVER.items())
    entry += 'default_tools_approval_mode = "approve"\n'
    site.write("~/.codex/config.toml", f"[mcp_servers.my-db]\n{entry}[mcp_servers.idle]\n{entry}")
    helper = {"task_name": "t", "message": "m", "agent_type": "helper", "fork_turns": "none"}
    with running(site, server) as host:
        read = ("exec_command", {"cmd": "cat .agents/skills/a/SKILL.md && date"})
        host.turn([read], [("mcp__my_db.find_0", FIND)], [("collaboration.spawn_agent", helper)])


def copilot(site, server):
    site.env["COPILOT_ALLOW_ALL"] = "true"
    site.write("~/.copilot/agents/helper.md", parts.subagent_text("helper"))
    site.write("~/.copilot/mcp-config.json", {"mcpServers": {"my-db": SERVER, "idle": SERVER}})
    with running(site, server) as host:
        helper = ("task", {"agent_type": "helper", "name": "h", **TASK})
        host.turn([host.load("a"), ("my-db-find_0", FIND)], [helper])


def gemini(site, server):
    site.env["GEMINI_CLI_TRUST_WORKSPACE"] = "true"
    site.write("~/.gemini/agents/helper.md", parts.subagent_text("helper"))
    trusted = {**SERVER, "trust": True}
    site.write("~/.gemini/settings.json", {"mcpServers": {"my-db": trusted, "idle": trusted}})
    with running(site, server) as host:
        helper = ("invoke_agent", {"agent_name": "helper", "prompt": "Do it."})
        calls = [host.load("a"), ("mcp_my-db_find_0", FIND)]
        host.turn(calls, [helper], [("complete_task", {"result": "Done."})])


def opencode(site, server):
    site.env = host_environment(site, server) | {"OPENCODE_DB": "opencode.db"}
    entry = {"type": "local", "command": [SERVER["command"], *SERVER["args"]]}
    agents = {"helper": {"mode": "subagent", "description": "Helps."}}
    site.write("opencode.json", {"mcp": {"my-db": entry, "idle": entry}, "agent": agents})
    calls = [("my-db_find_0", FIND), ("task", {"subagent_type": "helper", **TASK})]
    if site.host == "opencode-v2":
        code = 'return await tools["my-db"].find_0({text: "x"})'
        calls = [("execute", {"code": code}), ("subagent", {"agent": "helper", **TASK})]
    with running(site, server) as host:
        if site.host == "opencode-v2":
            wait_for(lambda: str(host.api("mcp")).count("connected") == 2, "the servers")
        host.turn("build", [("skill", {host.ID: "a"}), *calls])


TALKS = {
    "claude-code": claude_code,
    "codex": codex,
    "copilot": copilot,
    "gemini": gemini,
    "opencode-v1": opencode,
    "opencode-v2": opencode,
}


@pytest.mark.parametrize("host", TALKS)
def test_skills_subagents_and_servers_are_counted(tmp_path, server, host):
    site = Site(tmp_path / "site", host=host)
    site.repository("/repo")
    for name in ("a", "b"):
        site.skill(name, root=".claude/skills" if host == "claude-code" else ".agents/skills")
    TALKS[host](site, server)
    result = cost(site.workspace())
    uses = {use.id: use.uses for use in result.usage}
    assert [uses[id] for id in ("a", "b", "helper", "my-db", "idle")] == [1, 0, 1, 1, 0]
    assert (result.sample.conversations, result.savings) == (1, ())


def test_a_skill_that_a_subagent_starts_with_is_used(tmp_path, server):
    site = Site(tmp_path / "site", host="claude-code")
    site.repository("/repo")
    site.skill("a", root=".claude/skills")
    site.write(".claude/agents/helper.md", parts.subagent_text("helper", extra="skills: [a]\n"))
    with running(site, server) as host:
        host.turn([("Agent", {"subagent_type": "helper", "run_in_background": False, **TASK})])
    assert {use.id: use.uses for use in cost(site.workspace()).usage if use.uses} == {
        "a": 1,
        "helper": 1,
    }
