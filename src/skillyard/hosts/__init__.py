"""The table of hosts. Each module named here defines `HOST`."""

from importlib import import_module

from skillyard.errors import UsageError, did_you_mean
from skillyard.host import Host, Switch

HOSTS = {
    "opencode-v1": "opencode.v1",
    "opencode-v2": "opencode.v2",
    "v3code": "opencode.v3code",
}


def get_host(id: str) -> Host:
    if id not in HOSTS:
        help = did_you_mean(id, HOSTS) or f"choose from {', '.join(HOSTS)}"
        raise UsageError(f"there is no host `{id}`", code="unknown_host", help=help)
    host: Host = import_module(f"{__name__}.{HOSTS[id]}").HOST
    return host


def switch_of(host: Host) -> Switch:
    switch: Switch = import_module(host.control).SWITCH
    return switch
