"""`update`: moves installed items to what their sources have now."""

import os
import shlex
from collections.abc import Mapping, Sequence
from functools import partial

from skillyard.core.lockfile import Entry
from skillyard.errors import Diagnostic, SkillyardError, UsageError
from skillyard.features.share.fetching import Opened, Version
from skillyard.features.share.finishing import finish
from skillyard.features.share.installation import Installation, with_installation
from skillyard.features.share.obstacles import Obstacle
from skillyard.features.share.pins import as_installed, with_run_bits_of
from skillyard.features.share.records import Left, Options, Review, Shared
from skillyard.features.share.tags import newer_tags
from skillyard.features.share.three_way import has_crlf, with_new_line_ends
from skillyard.features.share.upstream import Upstream
from skillyard.formats.bundle import Bundle
from skillyard.records.progress import Progress, no_progress
from skillyard.workspace import Workspace


def update(
    workspace: Workspace,
    *names: str,
    to: str | None = None,
    globally: bool = False,
    dry_run: bool = False,
    yes: bool = False,
    accept_risk: bool = False,
    ask: bool = False,
    review: Review | None = None,
    on_progress: Progress = no_progress,
) -> Shared:
    """Move these items or sources, or all, to what their sources have now, or at the ref `to`.

    A pinned commit stays, unless `to` is given.
    """
    options = Options(
        globally=globally,
        dry_run=dry_run,
        yes=yes,
        accept_risk=accept_risk,
        ask=ask,
        review=review,
        on_progress=on_progress,
    )
    return with_installation(workspace, options, partial(_update, names, to))


def _update(names: Sequence[str], to: str | None, work: Installation) -> Shared:
    entries = work.installed.named(names)
    if to:
        _require_one_repository(entries)
    moving = {}
    for key, entry in entries.items():
        if entry.ref == entry.resolved and not to:
            _keep(work, key, entry, "pinned")
        else:
            moving[key] = entry._replace(ref=to or entry.ref)
    for opened, group in work.pins.sources(moving, as_locked=False):
        olds = {key: entries[key] for key in group}
        doubtful = olds if to else _maybe_changed(opened, olds)
        upstream = Upstream(work, opened)
        versions = upstream.versions(doubtful)
        for key, old in olds.items():
            if key in upstream.obstacles:
                _hold(work, key, old, upstream.obstacles[key])
            elif key in doubtful:
                _update_one(work, key, old, versions.get(key))
            else:
                _keep(work, key, old)
        for key in versions.keys() - work.installed.entries.keys():
            work.put(key, versions[key], "added")
        if to or not names:
            work.left += upstream.new_items(olds)
    if not to:
        work.left += newer_tags(work, entries)
    covered = {entry.source for entry in entries.values()}
    covered -= {e.source for e in entries.values() if not work.pins.own_sources.covers(e)}
    result = finish(work)
    if result.changed and not work.options.globally:
        # A skill that has moved, or a file that came with one, is of the user's own source still.
        placed = (
            work.installed.entries[key] for key in work.steps if key in work.installed.entries
        )
        work.pins.own_sources.remember(entry for entry in placed if entry.source in covered)
    return result


def _require_one_repository(entries: Mapping[str, Entry]) -> None:
    origins = {entry.origin for entry in entries.values()}
    if len(origins) != 1 or any(type != "git" for type, _ in origins):
        help = "name the source, or some of its items"
        raise UsageError("--to is for the items of one git repository", help=help)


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
    published = old.as_published
    if new and new.entry.type == "folder" and os.name == "nt":
        new = with_run_bits_of(published, new)  # Windows has none, so those in the lock stay.
    if new is None:
        problem = f"`{key}` is no longer at `{old.path}` in {old.source}, and is kept"
        work.change.notes.append(
            Diagnostic(
                "source_dropped",
                "warning",
                problem,
                work.installed.lock,
                help=f"`skillyard remove {shlex.quote(key)}` takes it out",
            )
        )
        _keep(work, key, old)
    elif new.entry.path != old.path:
        problem = f"`{key}` has moved from `{old.path}` to `{new.entry.path}` in {old.source}"
        work.change.notes.append(Diagnostic("source_moved", "warning", problem))
        work.put(key, new, "updated")
    elif new.entry.ref != old.ref:
        work.put(key, new, "repinned" if new.entry.has_same_files(published) else "updated")
    elif new.entry.has_same_files(published) and not _has_new_line_ends(work, key, old, new.files):
        _keep(work, key, old)
    else:
        work.put(key, new, "updated")


def _hold(work: Installation, key: str, old: Entry, obstacle: Obstacle) -> None:
    _keep(work, key, old)
    if obstacle.is_choice:
        work.left.append(
            Left(key, old.path, f"in its new version, {obstacle.reason}", obstacle.help)
        )
    else:
        problem = f"`{key}` is left as it is: {obstacle.reason}"
        work.change.notes.append(Diagnostic("would_not_load", "error", problem, help=obstacle.help))
        work.report(key, old, "conflict")


def _has_new_line_ends(work: Installation, key: str, old: Entry, files: Bundle) -> bool:
    present = work.installed.slot(key).read(files)
    if not (has_crlf(present) or has_crlf(files)):
        return False
    # A checkout changes line ends too, so what counts is how the locked version came.
    return bool(with_new_line_ends(work.pins.base(key, old.as_published), files))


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
