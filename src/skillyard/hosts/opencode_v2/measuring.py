"""Starts the real OpenCode v2 against a stand-in model."""

import time
from typing import Any
from urllib.parse import urlencode

from skillyard.errors import SkillyardError
from skillyard.hosts.opencode.attribution import FirstRequest
from skillyard.hosts.opencode.measuring import PROVIDER, Driver, Server, measure_with
from skillyard.hosts.shared.measuring.launch import wait_up_to
from skillyard.records.measuring import Probe, Reading
from skillyard.system.environment import Environment

_STEADY_SECONDS = 0.3
_BARE = [
    {"action": action, "resource": "*", "effect": "deny"} for action in ("plugin.use", "mcp.use")
]


def measure(probe: Probe, environment: Environment) -> Reading:
    driver = Driver(_converse, {"experimental": {"policies": _BARE}})
    return measure_with(driver, probe, environment, "opencode")


def _api(server: Server, route: str, body: object = None) -> Any:
    return server.ask(f"/api/{route}?{urlencode({'location[directory]': server.cwd})}", body)[
        "data"
    ]


def _converse(server: Server, probe: Probe) -> FirstRequest:
    host = server.host
    host.wait(lambda: _api(server, "plugin"))
    # The host does not wait for its servers, so a slow one would join only a later request.
    wait_up_to(probe.server_seconds, lambda: _have_started(server))
    servers = _servers(server)
    host.wait(lambda: _is_steady(server))
    _require_stand_in(server)
    start = {
        "title": "skillyard",
        "agent": probe.agent,
        "model": {"providerID": PROVIDER, "id": server.model},
        "location": {"directory": server.cwd},
    }
    session = _api(server, "session", start)["id"]
    _api(server, f"session/{session}/prompt", {"text": host.model.prompt})
    host.wait(lambda: host.model.request or _has_ended(server, session))
    if not host.model.request:
        raise host.failure("ended the turn before it asked the model")
    return FirstRequest(host.model.request, servers)


def _require_stand_in(server: Server) -> None:
    """The user's policy on providers beats that of any later config."""
    if all(model["providerID"] != PROVIDER for model in _api(server, "model")):
        problem = "nothing was measured: your config does not allow the stand-in model's provider"
        help = f"add `{PROVIDER}` to `enabled_providers`, or allow it by a `provider.use` policy"
        raise SkillyardError(problem, code="cannot_measure", help=help)


def _servers(server: Server) -> dict[str, Any]:
    return {entry["name"]: entry["status"] for entry in _api(server, "mcp")}


def _have_started(server: Server) -> bool:
    return all(state["status"] != "pending" for state in _servers(server).values())


def _is_steady(server: Server) -> bool:
    """The registries answer at once, even while they are half full."""
    names = ("plugin", "skill", "agent")
    before = [_api(server, name) for name in names]
    time.sleep(_STEADY_SECONDS)
    return before == [_api(server, name) for name in names]


def _has_ended(server: Server, session: str) -> bool:
    return bool(_api(server, f"session/{session}").get("outcome"))
