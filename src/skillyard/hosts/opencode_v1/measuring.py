"""Starts the real OpenCode v1 against a stand-in model."""

from skillyard.hosts.opencode.attribution import FirstRequest
from skillyard.hosts.opencode.measuring import PROVIDER, Driver, Server, measure_with
from skillyard.hosts.opencode_v1.traces import kept_as_written, nothing_added
from skillyard.records.measuring import Probe, Reading
from skillyard.system.environment import Environment


def measure(probe: Probe, environment: Environment, product: str) -> Reading:
    servers_off = {item.id: {"enabled": False} for item in probe.items if item.kind == "mcp"}
    driver = Driver(_converse, {"mcp": servers_off}, {"OPENCODE_PURE": "1"})
    with nothing_added(probe.files, environment), kept_as_written(probe.files):
        return measure_with(driver, probe, environment, product)


def _converse(server: Server, probe: Probe) -> FirstRequest:
    host = server.host
    # This is answered once every server has started, or has reached its own time limit.
    servers = server.ask("/mcp")
    session = server.ask("/session", {"title": "skillyard"})["id"]
    message = {
        "agent": probe.agent,
        "model": {"providerID": PROVIDER, "modelID": server.model},
        "parts": [{"type": "text", "text": host.model.prompt}],
    }
    turn = server.ask_aside(f"/session/{session}/message", message)
    host.wait(lambda: host.model.request or not turn.is_alive())
    if not host.model.request:
        raise host.failure("ended the turn before it asked the model")
    return FirstRequest(host.model.request, servers)
