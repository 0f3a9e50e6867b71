"""`update`, `rollback` and `remove`: moving an installed item forward, back or out."""

from collections.abc import Mapping, Sequence
from functools import partial

from skillyard.core.lock_keys import kind_of
from skillyard.core.lockfile import Entry
from skillyard.errors import Diagnostic, NotFoundError, SkillyardError
from skillyard.features.share.discovery import named_skills, outer_skill_folders
from skillyard.features.share.fetching import Opened, Version
from skillyard.features.share.finishing import finish
from skillyard.features.share.installation import Installation, with_installation
from skillyard.features.share.pins import as_installed
from skillyard.features.share.records import Left, Options, Review, Shared
from skillyard.features.share.sources import source_name
from skillyard.features.share.three_way import has_crlf, with_new_line_ends
from skillyard.formats.bundle import Bundle
from skillyard.records.progress import Progress, no_progress
from skillyard.records.skills import SKILL_FILE
from skillyard.workspace import Workspace


def update(
    workspace: Workspace,
    *names: str,
    globally: bool = False,
    dry_run: bool = False,
    yes: bool = False,
    accept_risk: bool = False,
    ask: bool = False,
    review: Review | None = None,
    on_progress: Progress = no_progress,
) -> Shared:
    """Move these items, or all, to what their sources have now. A pinned commit stays."""
    options = Options(
        globally=globally,
        dry_run=dry_run,
        yes=yes,
        accept_risk=accept_risk,
        ask=ask,
        review=review,
        on_progress=on_progress,
    )
    return with_installation(workspace, options, partial(_update, names))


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
    """Delete the installed files alone. An edited one is kept in Skillyard's trash."""
    options = Options(
        globally=globally, dry_run=dry_run, yes=yes, review=review, on_progress=on_progress
    )
    return with_installation(workspace, options, partial(_remove, [name, *more]))


def _update(names: Sequence[str], work: Installation) -> Shared:
    moving = {}
    for key, entry in work.installed.named(names).items():
        if entry.ref == entry.resolved:
            _keep(work, key, entry, "pinned")
        else:
            moving[key] = entry
    for opened, group in work.pins.sources(moving, as_locked=False):
        doubtful = _maybe_changed(opened, group)
        versions = work.fetcher.again(opened, doubtful)
        gone = [key for key in doubtful if not _is_whole(key, versions.get(key))]
        if gone or not names:
            others = _other_skills(work, opened)
            moved = {key: group[key]._replace(path=others[key]) for key in gone if key in others}
            versions |= work.fetcher.again(opened, moved)
            if not names:
                work.left += _not_installed(work, others)
        for key, old in group.items():
            if key in doubtful:
                _update_one(work, key, old, versions.get(key))
            else:
                _keep(work, key, old)
    return finish(work)


def _is_whole(key: str, version: Version | None) -> bool:
    """A source that moves a skill often leaves a note in its folder."""
    return version is not None and (kind_of(key) != "skill" or SKILL_FILE in version.files)


def _other_skills(work: Installation, opened: Opened) -> dict[str, str]:
    """The folder of each skill that the source offers and that no entry points to, by its name."""
    if opened.tree is None:
        return {listed.name: listed.name for listed in opened.listed}
    taken = {entry.path for entry in work.installed.entries.values()}
    try:
        tops = [top for top in outer_skill_folders(opened.tree, "") if top not in taken]
        skills = list(named_skills(opened.tree, tops, source_name(opened.origin)))
    except SkillyardError as error:
        # What is installed may be a small part of a source that is past the limits as a whole.
        problem = f"the source was not searched for new or moved skills: {error.message}"
        work.change.notes.append(Diagnostic("not_evaluated", "warning", problem))
        return {}
    found: dict[str, str] = {}
    for top, name, is_internal in skills:
        if not is_internal:
            found.setdefault(name, top)
    return found


def _not_installed(work: Installation, others: Mapping[str, str]) -> list[Left]:
    help = "`skillyard add SOURCE --skill NAME` installs one"
    return [
        Left(name, top, "the source also offers it", help)
        for name, top in others.items()
        if name not in work.installed.entries
    ]


def _maybe_changed(opened: Opened, entries: Mapping[str, Entry]) -> dict[str, Entry]:
    """All but those whose commit, digest or version says that they are the same."""
    marks = {listed.name: listed.digest or listed.version for listed in opened.listed}
    doubtful = {}
    for key, entry in entries.items():
        mark = opened.commit or marks.get(key)
        if mark is None or mark not in (entry.resolved, entry.version):
            doubtful[key] = entry
    return doubtful


def _update_one(work: Installation, key: str, old: Entry, version: Version | None) -> None:
    new = as_installed(key, version) if version else None
    if new is None or not _is_whole(key, new):
        problem = f"`{key}` is no longer at `{old.path}` in {old.source}, and is kept"
        work.change.notes.append(
            Diagnostic("source_dropped", "warning", problem, work.installed.lock)
        )
        _keep(work, key, old)
    elif new.entry.path != old.path:
        problem = f"`{key}` has moved from `{old.path}` to `{new.entry.path}` in {old.source}"
        work.change.notes.append(Diagnostic("source_moved", "warning", problem))
        work.put(key, new, "updated")
    elif new.entry.has_same_files(old) and not _has_new_line_ends(work, key, old, new.files):
        _keep(work, key, old)
    else:
        work.put(key, new, "updated")


def _has_new_line_ends(work: Installation, key: str, old: Entry, files: Bundle) -> bool:
    present = work.installed.slot(key).read(files)
    if not (has_crlf(present) or has_crlf(files)):
        return False
    # A checkout changes line ends too, so what counts is how the locked version came.
    return bool(with_new_line_ends(work.pins.base(key, old), files))


def _keep(work: Installation, key: str, entry: Entry, action: str = "unchanged") -> None:
    """The pin stays. A fresh clone or a pull may still have left the files behind it."""
    work.report(key, entry, action)
    if not work.installed.is_behind(key):
        return
    try:
        files = work.pins.exact({key: entry})[key]
    except SkillyardError as error:
        problem = f"`{key}` is in the lock, and could not be installed: {error.message}"
        work.change.notes.append(Diagnostic("not_installed", "error", problem, help=error.help))
    else:
        work.put(key, Version(entry, files), "installed", is_reviewed=True)


def _roll_back(name: str, work: Installation) -> Shared:
    installed = work.installed
    step = installed.placements.earlier(name, installed.entries.get(name))
    files = work.pins.archive.files(step.before) if step else None
    if step is None or files is None:
        installed.named([name])
        message = f"this machine has no earlier version of `{name}` from this branch"
        help = "restore the lock from version control, then run `skillyard install`"
        raise NotFoundError(message, code="no_earlier_version", help=help)
    work.put(name, Version(step.before, files), "restored", is_reviewed=True)
    if step.guards:
        work.earlier_guards[name] = step.guards
    return finish(work)


def _remove(names: Sequence[str], work: Installation) -> Shared:
    for key, entry in work.installed.named(names).items():
        work.take_out(key, entry)
    return finish(work)
