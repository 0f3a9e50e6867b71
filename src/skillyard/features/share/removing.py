"""`rollback` and `remove`: moving an installed item back, or out."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from skillyard.core.lock_keys import Key
from skillyard.errors import NotFoundError, SkillyardError
from skillyard.features.share.fetching import Version
from skillyard.features.share.finishing import finish
from skillyard.features.share.imports import CODE_SORTS, imported_by
from skillyard.features.share.installation import Installation, with_installation
from skillyard.features.share.records import Options, Review, Shared
from skillyard.features.share.trees import Tree
from skillyard.formats.bundle import Bundle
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
    known = {key: p.versions[0] for key, p in installed.placements.items.items() if p.versions}
    keys = installed.keys_for(name, known | installed.entries)
    steps = {key: installed.placements.earlier(key, installed.entries.get(key)) for key in keys}
    # An item that the last update did not touch still has the pin that the others left.
    pins = {key: entry.resolved for key, entry in installed.entries.items()}
    left_behind = {
        s.before.resolved for key, s in steps.items() if s and s.before.resolved != pins.get(key)
    }
    for key, step in steps.items():
        if pins.get(key) in left_behind:
            continue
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
    was_whole = _code_that_is_whole(work)
    for key, entry in work.installed.named(names).items():
        work.take_out(key, entry)
    _require_imports(work, was_whole)
    return finish(work)


def _require_imports(work: Installation, was_whole: set[str]) -> None:
    dead = was_whole.intersection(work.installed.entries) - _code_that_is_whole(work)
    if dead:
        message = f"`{min(dead)}` imports what would be removed, so nothing was changed"
        raise SkillyardError(message, code="side_effect", help="remove that too")


def _code_that_is_whole(work: Installation) -> set[str]:
    """The installed plugins and tools whose imports are all among the installed files."""
    installed = work.installed
    keys = [Key.of(key) for key in installed.entries]
    places = {key: str(key).removeprefix("files/") for key in keys if key.host is None}
    places = {key: place for key, place in places.items() if key.sort in (*CODE_SORTS, "files")}
    files: Bundle = {}
    for key, place in places.items():
        slot = installed.slot(str(key))
        files.update((place, file) for file in slot.read([slot.main]).values())
    tree = Tree.of(files)
    whole = set()
    for key, place in places.items():
        with suppress(SkillyardError):
            if key.sort in CODE_SORTS and place in files:
                imported_by(key, place, tree, installed.shelves[None])
                whole.add(str(key))
    return whole
