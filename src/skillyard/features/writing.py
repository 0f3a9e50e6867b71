"""What every writing feature does with its workspace, around the change itself."""

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from skillyard.core.host import Host
from skillyard.hosts import get_host
from skillyard.hosts.installed import installed_hosts
from skillyard.workspace import Workspace

if TYPE_CHECKING:
    from skillyard.core.changes.change import Change

Result = TypeVar("Result")


def changing(
    workspace: Workspace, work: Callable[["Change"], Result], *, globally: bool, dry_run: bool
) -> Result:
    """Run `work` on the files as they are now. Afterwards the workspace reads them afresh."""
    from skillyard.core.changes.apply import with_change

    def afresh(change: "Change") -> Result:
        workspace.refresh()
        return work(change)

    try:
        return with_change(workspace.environment, afresh, globally=globally, dry_run=dry_run)
    finally:
        workspace.refresh()


def hosts_to_protect(workspace: Workspace) -> list[Host]:
    """The hosts that a change must not harm: each that is in use or installed."""
    return [*workspace.hosts(), *map(get_host, installed_hosts(workspace.environment))]


def as_seen_by(workspace: Workspace, host: Host) -> Workspace:
    """The chosen host keeps its chosen agent."""
    return workspace if host == workspace.host else workspace.as_host(host.id)
