"""`rollback` and `remove`: moving an installed item back, or out."""

from collections.abc import Sequence
from functools import partial

from skillyard.core.lock_keys import Key
from skillyard.errors import NotFoundError
from skillyard.features.share.fetching import Version
from skillyard.features.share.finishing import finish
from skillyard.features.share.installation import Installation, with_installation
from skillyard.features.share.records import Options, Review, Shared
from skillyard.records.progress import Progress, no_progress
from skillyard.workspace import Workspace


def rollback(
    workspace: Workspace,
    name: str,
    *,
    globally: bool = False,
    dry_run: bool = False,
    yes: bool = False,
    review: Review | None = None,
    on_progress: Progress = no_progress,
) -> Shared:
    """Put back the version before the last update or removal, offline."""
    options = Options(
        globally=globally, dry_run=dry_run, yes=yes, review=review, on_progress=on_progress
    )
    return with_installation(workspace, options, partial(_roll_back, name))


def remove(
    workspace: Workspace,
    name: str,
    *more: str,
    globally: bool = False,
    dry_run: bool = False,
    yes: bool = False,
    review: Review | None = None,
    on_progress: Progress = no_progress,
) -> Shared:
    """Delete the installed files of these items or sources. An edited one is kept in the trash."""
    options = Options(
        globally=globally, dry_run=dry_run, yes=yes, review=review, on_progress=on_progress
    )
    return with_installation(workspace, options, partial(_remove, [name, *more]))


def _roll_back(name: str, work: Installation) -> Shared:
    installed = work.installed
    # A skill goes back together with the build of it that one host has for itself.
    keys = [key for key in installed.placements.items if name in (key, Key.of(key).without_host)]
    for key in keys:
        step = installed.placements.earlier(key, installed.entries.get(key))
        files = work.pins.archive.files(step.before) if step else None
        if step and files:
            work.put(key, Version(step.before, files), "restored", is_reviewed=True)
            if step.guards:
                work.earlier_guards[key] = step.guards
    if not work.steps:
        installed.named([name])
        message = f"this machine has no earlier version of `{name}` from this branch"
        help = "restore the lock from version control, then run `skillyard install`"
        raise NotFoundError(message, code="no_earlier_version", help=help)
    return finish(work)


def _remove(names: Sequence[str], work: Installation) -> Shared:
    for key, entry in work.installed.named(names).items():
        work.take_out(key, entry)
    return finish(work)
