"""Measuring, connecting, testing and history in pi."""

import json

import pytest

from tests.hosts.drivers.headless import all_text
from tests.hosts.drivers.pi import Pi
from tests.support.parts import server_entry

TEXT = "Said by an extension. " * 20
SPEAKER = f"""export default (pi) => pi.on("before_agent_start", () => (
  {{ message: {{ customType: "note", content: "{TEXT}", display: false }} }}
))
"""
SWITCHER = """export default (pi) => pi.on("session_start", async (_, context) => {
  await pi.setModel(context.modelRegistry.find("mock", "mock"))
})
"""


@pytest.fixture
def site(site):
    site.skill("a")
    site.write(".agents/skills/folder/SKILL.md", "---\nname: b\ndescription: B.\n---\n")
    return site


@pytest.fixture
def host(site, server):
    return Pi(site, server).offer()


def uses(site):
    return {use["id"]: use["uses"] for use in site.json("cost")["usage"]}


def test_uses_are_counted_from_a_session_file(site):
    site.write(".pi/mcp.json", {"mcpServers": {"my-docs": server_entry("docs")}})
    location = str(site.path(".agents/skills/folder/SKILL.md"))
    catalog = f"<available_skills><name>b</name><location>{location}</location>"
    calls = [
        ("read", {"path": ".agents/skills/folder/SKILL.md"}),
        ("read", {"path": location, "offset": 2001}),
        ("read", {"path": "README.md"}),
        ("mcp__my_docs__find_0", {}),
        ("codemode", {"code": "return await tools.mcp__my_docs__find_1({})"}),
    ]
    parts = [{"type": "toolCall", "name": name, "arguments": given} for name, given in calls]
    messages = [
        {"role": "system", "content": "", "sections": {"skills": catalog}},
        {"role": "user", "content": [{"type": "text", "text": '<skill name="a" location="x">'}]},
        {"role": "assistant", "content": parts},
    ]
    rows = [{"type": "session", "cwd": str(site.cwd)}]
    rows += [{"id": str(number), "message": each} for number, each in enumerate(messages)]
    stamped = (row | {"timestamp": "2026-01-01T00:00:00.000Z"} for row in rows)
    lines = (json.dumps(row, separators=(",", ":")) for row in stamped)
    site.write("~/.pi/agent/sessions/--repo--/one.jsonl", "\n".join(lines))
    assert uses(site) == {"a": 1, "b": 1, "my-docs": 2}


@pytest.mark.hosts
def test_uses_are_counted_from_a_real_session(site, host):
    site.skill("c")
    host.server.script = [[host.load("folder")]]
    host.run("-p", "/skill:a now")
    assert uses(site) == {"a": 1, "b": 1, "c": 0}


@pytest.mark.hosts
def test_measuring_sizes_an_extension_and_each_server(site, host):
    before = site.json("cost", "--measure", "--trust")
    site.write(".pi/extensions/speaker.js", SPEAKER)
    servers = {
        "direct": server_entry("direct") | {"exposure": "direct"},
        "far": server_entry("far"),
    }
    site.write(".pi/mcp.json", {"mcpServers": servers})
    after = site.json("cost", "--measure", "--trust")
    sizes = {item["id"]: item["characters"] for item in after["items"]}
    assert after["complete"]
    # The line on a server differs while it is still connecting.
    assert sizes["speaker"] == pytest.approx(len(TEXT), abs=100)
    assert 400 < sizes["direct"] < sizes["far"]
    growth = after["measured"]["characters"] - before["measured"]["characters"]
    assert after["characters"] - before["characters"] == growth
    assert host.server.requests == []
    assert not site.path("~/.pi/agent/sessions").exists()


@pytest.mark.hosts
def test_measuring_stops_before_a_model_that_an_extension_chose_is_asked(site, host):
    site.write(".pi/extensions/switcher.js", SWITCHER)
    assert site.json("cost", "--measure", "--trust")["error"]["code"] == "host_failed"
    assert host.server.requests == []


@pytest.mark.hosts
def test_connect_gives_the_model_the_tools(site, host):
    assert site.json("connect")["changed"]
    assert "mcp__skillyard__skill_search" in host.ask_again()
    site.json("connect", "--remove")
    assert "mcp__skillyard" not in host.ask_again()


@pytest.mark.hosts
@pytest.mark.parametrize(
    ("reply", "status"), [("a", "passed"), ("folder", "failed"), (400, "error")]
)
def test_a_trigger_case(site, host, server, reply, status):
    site.write(
        ".agents/skills/a/evals/eval_queries.json", [{"query": "-a", "should_trigger": True}]
    )
    server.script = [reply] if reply == 400 else [[host.load(reply)]]
    case = site.json("test", "--runner", "host", "--trust")["cases"][0]
    assert (case["status"], server.sent("user", 0)) == (status, ["-a"]), case


@pytest.mark.hosts
def test_a_trigger_case_writes_nothing(site, host, server):
    site.write(
        ".agents/skills/a/evals/eval_queries.json", [{"query": "a", "should_trigger": False}]
    )
    server.script = [[("bash", {"command": f"touch {site.path('/mark')}"})]]
    assert site.json("test", "--runner", "host", "--trust", "--yes")["ok"]
    assert "About a." in all_text(server.requests[0])
    assert not site.path("/mark").exists()
