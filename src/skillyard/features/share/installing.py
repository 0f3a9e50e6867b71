"""`install`: makes the files match the lock, or says how they differ."""

import os
from collections.abc import Iterator
from typing import Any

from skillyard.core.lockfile import Entry
from skillyard.errors import Diagnostic, NotFoundError, SkillyardError
from skillyard.features.share.adopting import adopt_lock, foreign_lock
from skillyard.features.share.fetching import Version
from skillyard.features.share.installation import Installation, installation
from skillyard.features.share.records import Options, Shared
from skillyard.features.share.slots import reconcile
from skillyard.features.share.trees import folder_tree
from skillyard.workspace import Workspace


def install(
    workspace: Workspace, *, check: bool = False, adopt: bool = False, **settings: Any
) -> Shared:
    """Reproduce the lock exactly, or fail. `check` only reports drift, and fetches nothing."""
    options = Options(**settings)
    with installation(workspace, options._replace(dry_run=options.dry_run or check)) as work:
        has_lock = os.path.exists(work.lock)
        if not check and (adopt or (not has_lock and os.path.exists(foreign_lock(work)))):
            adopt_lock(work)
        elif not has_lock:
            help = "`skillyard add SOURCE` starts one"
            raise NotFoundError(f"there is no {work.lock}", code="lock_missing", help=help)
        elif check:
            for key, entry in work.entries.items():
                work.notes += (drift := list(_drift(work, key, entry)))
                work.steps.append(work.step(key, entry, "drifted" if drift else "unchanged"))
        else:
            _reproduce(work)
        return work.finish()


def _reproduce(work: Installation) -> None:
    for key, files in work.exact(work.entries).items():
        entry, before = work.entries[key], work.archive.now(key)
        changes, edited = reconcile(work.slot(key), before.files if before else {}, files)
        if edited:
            message = f"{work.slot(key).locate(edited[0])} differs from the lock, and is kept"
            help = "move it away to get the locked file; nothing was changed"
            raise SkillyardError(message, code="edit_conflict", help=help)
        if changes or before != entry:
            work.place(key, Version(entry, files), changes)
        extra = _added(work, key, {*entry.files, *changes})
        work.notes += (found._replace(severity="warning") for found in extra)
        work.steps.append(work.step(key, entry, "installed" if changes else "unchanged"))


def _drift(work: Installation, key: str, entry: Entry) -> Iterator[Diagnostic]:
    slot = work.slot(key)
    present = slot.read(entry.files)
    for name, hash in entry.files.items():
        if not (file := present.get(name)):
            yield _drifted(key, "is missing", slot.locate(name))
        elif file.hash != hash:
            yield _drifted(key, "differs from the lock", slot.locate(name))
        elif os.name != "nt" and file.is_executable != (name in entry.executable):
            yield _drifted(key, "has another run bit than in the lock", slot.locate(name))
    yield from _added(work, key, set(entry.files))


def _added(work: Installation, key: str, known: set[str]) -> Iterator[Diagnostic]:
    slot = work.slot(key)
    names = folder_tree(slot.path).paths if "/" not in key and os.path.isdir(slot.path) else []
    return (_drifted(key, "is not in the lock", slot.locate(n)) for n in names if n not in known)


def _drifted(key: str, problem: str, path: str) -> Diagnostic:
    return Diagnostic("drift", "error", f"this file of `{key}` {problem}", path)
