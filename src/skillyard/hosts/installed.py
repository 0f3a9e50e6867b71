"""Which hosts are on this machine."""

import os
from collections.abc import Callable, Iterator
from typing import NamedTuple

from skillyard.core import project_settings
from skillyard.hosts import FALLBACK_HOST, HOSTS
from skillyard.system.environment import Environment


class Program(NamedTuple):
    """A host's program on PATH. `host` is None if several hosts use its name and it is unclear."""

    host: str | None
    path: str


def default_host(environment: Environment) -> str:
    if named := environment.variables.get("SKILLYARD_HOST"):
        return named
    named_hosts = project_settings.named_hosts(environment, HOSTS)
    set_up = named_hosts or _hosts_set_up(environment, _is_own_sign)
    first = None
    for program in programs(environment):
        if program.host and (program.host in set_up or not set_up):
            return program.host
        first = first or program.host
    return next(iter(named_hosts), first or FALLBACK_HOST)


def hosts_in_use(environment: Environment, *, globally: bool) -> list[str]:
    """Besides the default host: those that the project names, or is set up for and has here."""
    if globally:
        return installed_hosts(environment)
    if named := project_settings.named_hosts(environment, HOSTS):
        return named
    set_up = hosts_with_signs(environment)
    return [id for id in installed_hosts(environment) if id in set_up]


def hosts_with_signs(environment: Environment) -> set[str]:
    return _hosts_set_up(environment, _is_there)


def _hosts_set_up(
    environment: Environment, is_sign: Callable[[str, Environment], bool]
) -> set[str]:
    """The hosts whose own files the project has."""
    folders = list(filter(environment.project_folder_at, environment.walk))
    names = {name for row in HOSTS.values() for name in row.signs}
    present = {
        name
        for name in names
        if any(is_sign(os.path.join(folder, name), environment) for folder in folders)
    }
    return {id for id, row in HOSTS.items() if not present.isdisjoint(row.signs)}


def _is_there(path: str, environment: Environment) -> bool:
    return environment.files.exists(path)


def _is_own_sign(path: str, environment: Environment) -> bool:
    """A folder that only mirrors the shared skills is none, or `sync` would change the host."""
    files = environment.files
    if not files.is_folder(os.path.join(path, "skills")):
        return files.exists(path)
    is_shared = files.is_folder(environment.skills_folder(globally=False))
    return not (is_shared and files.names(path) == ["skills"])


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
