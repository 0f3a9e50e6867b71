"""Which hosts are on this machine."""

from collections.abc import Iterator
from typing import NamedTuple

from skillyard.hosts import FALLBACK_HOST, HOSTS
from skillyard.system.environment import Environment


class Program(NamedTuple):
    """A host's program on PATH. `host` is None if several hosts use its name and it is unclear."""

    host: str | None
    path: str


def default_host(environment: Environment) -> str:
    if named := environment.variables.get("SKILLYARD_HOST"):
        return named
    found = (program.host for program in programs(environment) if program.host)
    return next(found, FALLBACK_HOST)


def installed_hosts(environment: Environment) -> list[str]:
    found = {program.host for program in programs(environment)}
    return [id for id in HOSTS if id in found]


def program_of(host: str, environment: Environment) -> str | None:
    """The host's program, unless the only one is the project's own."""
    for program in programs(environment):
        if program.host == host and not environment.is_projects_own(program.path):
            return program.path
    return None


def programs(environment: Environment) -> Iterator[Program]:
    hosts_by_name: dict[str, list[str]] = {}
    for id, row in HOSTS.items():
        for name in row.programs:
            hosts_by_name.setdefault(name, []).append(id)
    for name, hosts in hosts_by_name.items():
        for path in environment.programs(name):
            yield Program(hosts[0] if len(hosts) == 1 else _told_apart(path, environment), path)


def _told_apart(path: str, environment: Environment) -> str | None:
    # Only the two versions of OpenCode share a name.
    from skillyard.hosts.opencode.program import host_of_program

    return host_of_program(path, environment)
