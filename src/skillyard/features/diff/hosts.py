"""Which hosts a review covers, and how each of them sees a project."""

from contextlib import suppress

from skillyard.errors import FileError
from skillyard.hosts import HOSTS
from skillyard.hosts.installed import hosts_in_use, hosts_with_signs, installed_hosts
from skillyard.system.environment import Environment
from skillyard.workspace import Workspace


def reviewed_hosts(workspace: Workspace, *sides: Environment) -> list[Workspace]:
    """The hosts in use on any side, so that a change cannot take a host out of its own review."""
    ids = [host.id for host in workspace.hosts()]
    if not workspace.names_hosts:
        for side in sides:
            with suppress(FileError):  # `diff` says so, where it reads the acceptances.
                ids += hosts_in_use(side, globally=False) or _set_up_for(side)
    others = dict.fromkeys(id for id in ids if id != workspace.host.id)
    return [workspace, *map(workspace.as_host, others)]


def with_sound_settings(workspace: Workspace, *revisions: Environment) -> Workspace:
    """If the working tree's skillyard.toml is broken, a revision's says which hosts are in use."""
    for candidate in (workspace, *map(workspace.reading, revisions)):
        with suppress(FileError):
            candidate.hosts()
            return candidate
    return workspace


def as_trusted(workspace: Workspace, environment: Environment) -> Workspace:
    """No host trusts a folder in CI, but the colleagues who pull the change do."""
    translator = workspace.host.translator(environment, globally=False)
    return workspace.reading(translator.trusting(environment))


def _set_up_for(environment: Environment) -> list[str]:
    """In CI no host is installed, so the project's own files have to tell."""
    is_named = environment.variables.get("SKILLYARD_HOST")
    if is_named or installed_hosts(environment):
        return []
    present = hosts_with_signs(environment)
    # Two versions of one host have the same signs. The first stands for both.
    by_signs: dict[tuple[str, ...], str] = {}
    for id in filter(present.__contains__, HOSTS):
        by_signs.setdefault(HOSTS[id].signs, id)
    return list(by_signs.values())
