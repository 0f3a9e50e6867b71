"""The table of hosts. Each module named here defines `HOST`."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

from skillyard.core.host import Host
from skillyard.errors import UsageError, did_you_mean
from skillyard.system.environment import Environment

if TYPE_CHECKING:
    from skillyard.records.control import Switch

HOSTS = {
    "opencode-v1": "opencode_v1.host",
    "opencode-v2": "opencode_v2.host",
    "v3code": "v3code.host",
    "claude-code": "claude_code.host",
    "codex": "codex.host",
    "gemini": "gemini.host",
}
# The program of each host that has a name to itself.
PROGRAMS = {
    "opencode2": "opencode-v2",
    "v3code": "v3code",
    "claude": "claude-code",
    "codex": "codex",
    "gemini": "gemini",
}
CHECKED_HOSTS = [id for id in HOSTS if id != "v3code"]
# Claude Code reads no `.agents` folder, so `sync` keeps copies here.
MIRROR_FOLDER = (".claude", "skills")


def get_host(id: str) -> Host:
    if id not in HOSTS:
        help = did_you_mean(id, HOSTS) or f"choose from {', '.join(HOSTS)}"
        raise UsageError(f"there is no host `{id}`", code="unknown_host", help=help)
    host: Host = import_module(f"{__name__}.{HOSTS[id]}").HOST
    return host


def switch_of(host: Host) -> "Switch":
    switch: Switch = import_module(host.control).SWITCH
    return switch


def team_folder(environment: Environment, globally: bool) -> str:
    """Where shared commands, agents and plugins go. It is the same for every host."""
    if globally:
        return environment.xdg_folder("CONFIG", "opencode")
    return os.path.join(environment.project, ".opencode")
