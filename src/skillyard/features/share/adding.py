"""`add`: takes skills, or a whole set-up, from a source."""

import os
from collections.abc import Collection, Sequence
from importlib import import_module
from threading import Thread

from skillyard.core.lock_keys import kind_of
from skillyard.errors import Diagnostic, FileError, NotFoundError, Place, UsageError
from skillyard.features.share.choosing import Chooser, Wishes
from skillyard.features.share.fetching import Version
from skillyard.features.share.finishing import finish
from skillyard.features.share.installation import Installation, with_installation
from skillyard.features.share.pins import as_installed
from skillyard.features.share.records import Options, Review, Shared
from skillyard.features.share.sources import Origin, parse_source, with_part
from skillyard.formats.bundle import require_safe
from skillyard.formats.urls import without_secrets
from skillyard.records.progress import Progress, no_progress
from skillyard.workspace import Workspace


def add(
    workspace: Workspace,
    source: str,
    *,
    skills: Sequence[str] = (),
    pick: Sequence[str] = (),
    skills_only: bool = False,
    owner: str | None = None,
    globally: bool = False,
    dry_run: bool = False,
    yes: bool = False,
    accept_risk: bool = False,
    ask: bool = False,
    review: Review | None = None,
    on_progress: Progress = no_progress,
) -> Shared:
    """Install what `source` offers, or only these `skills` and the other parts in `pick`."""
    options = Options(
        globally=globally,
        dry_run=dry_run,
        yes=yes,
        accept_risk=accept_risk,
        ask=ask,
        review=review,
        on_progress=on_progress,
    )
    origin = parse_source(source, workspace.environment)
    named = {skills} if isinstance(skills, str) else set(skills)
    if origin.skill:
        named.add(origin.skill)
    picked = {pick} if isinstance(pick, str) else set(pick)
    wishes = Wishes(named, picked, skills_only)

    def add_all(work: Installation) -> Shared:
        versions = _fetch(work, origin, wishes)
        if not versions:
            raise _nothing_to_add(source, work)
        require_safe(f"{key}/file" for key in {*work.installed.entries, *versions})
        for key, (entry, files) in sorted(versions.items()):
            _add_one(work, key, as_installed(key, Version(entry._replace(owner=owner), files)))
        result = finish(work)
        if not (globally or dry_run):
            work.pins.own_sources.remember(version.entry for version in versions.values())
        return result

    return with_installation(workspace, options, add_all)


def _nothing_to_add(source: str, work: Installation) -> NotFoundError:
    left = [
        Diagnostic("left_behind", "warning", f"`{name}` stays behind: {reason}", help=help)
        for name, _, reason, help in work.left
    ]
    message = f"{without_secrets(source)} holds no skill"
    return NotFoundError(message, code="source_empty", diagnostics=[*work.change.notes, *left])


def _fetch(work: Installation, origin: Origin, wishes: Wishes) -> dict[str, Version]:
    # Importing the audit takes as long as a small fetch, which mostly waits.
    importing = Thread(target=import_module, args=["skillyard.features.audit.auditing"])
    importing.start()
    try:
        opened = work.fetcher.open(with_part(origin))
        if opened.tree is None:
            if wishes.parts:
                raise UsageError("an index offers only skills", help="name one with --skill")
            return work.fetcher.from_index(opened, wishes.skills)
        items = Chooser(work, opened.origin, opened.tree).items(wishes)
        return {item.key: work.fetcher.pin(opened, item) for item in items}
    finally:
        importing.join()


def _add_one(work: Installation, key: str, version: Version) -> None:
    old = work.installed.entries.get(key)
    new = version.entry
    slot = work.installed.slot(key)
    place = Place(work.installed.path(key))
    if old is None:
        if _is_taken(work, key, new.files):
            problem = "Skillyard did not install this, so it is never replaced"
            raise FileError("name_taken", problem, place, "move it away, or pick with --skill")
        work.put(key, version, "added")
    elif old.origin != new.origin:
        problem = f"`{key}` is installed from {old.source}"
        raise FileError("name_taken", problem, place, f"`skillyard remove {key}` first")
    elif (
        old == new._replace(owner=new.owner or old.owner)
        and slot.read(new.files).keys() == new.files.keys()
    ):
        work.report(key, new, "unchanged")
        if work.options.ask:
            work.guarded.add(key)
    else:
        work.put(key, version, "updated")


def _is_taken(work: Installation, key: str, names: Collection[str]) -> bool:
    """Whether something of the user's stands where an item with these files would go."""
    placement = work.installed.placements.get(key)
    if placement.now:
        return False  # What has left the lock with a pull or a branch switch is still ours.
    slot = work.installed.slot(key)
    # After `remove`, the folder stays if the user added files to it. They are not in the way.
    if kind_of(key) == "skill" and not placement.steps:
        return os.path.lexists(slot.path)
    return bool(slot.read(names))
