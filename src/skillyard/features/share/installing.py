"""`install`: makes the files match the lock, or says how they differ."""

import os
from collections.abc import Iterator

from skillyard.core.lock_keys import Key, kind_of
from skillyard.core.lockfile import Entry
from skillyard.core.view import View
from skillyard.errors import Diagnostic, NotFoundError, SkillyardError, UsageError
from skillyard.features.share.adopting import adopt_lock, foreign_lock
from skillyard.features.share.fetching import Version
from skillyard.features.share.finishing import finish
from skillyard.features.share.folders import folder_tree
from skillyard.features.share.installation import Installation, with_installation
from skillyard.features.share.records import Options, Review, Shared
from skillyard.features.share.three_way import reconcile, with_new_line_ends
from skillyard.formats.bundle import hashes
from skillyard.hosts.folders import copy_folders
from skillyard.records.progress import Progress, no_progress
from skillyard.system.paths import ancestors
from skillyard.workspace import Workspace


def install(
    workspace: Workspace,
    *,
    check: bool = False,
    all_locked: bool = False,
    adopt: bool = False,
    globally: bool = False,
    dry_run: bool = False,
    yes: bool = False,
    accept_risk: bool = False,
    ask: bool = False,
    review: Review | None = None,
    on_progress: Progress = no_progress,
) -> Shared:
    """Reproduce the lock exactly, or fail. `check` only reports drift, and fetches nothing.

    With `all_locked`, a skill that the lock does not name is drift too.
    """
    if all_locked and not check:
        raise UsageError("--all-locked goes with --check")
    options = Options(
        globally=globally,
        dry_run=dry_run or check,
        is_check=check,
        yes=yes,
        accept_risk=accept_risk,
        ask=ask,
        review=review,
        on_progress=on_progress,
    )

    def install_all(work: Installation) -> Shared:
        has_lock = work.installed.has_lock
        has_only_theirs = not has_lock and os.path.exists(foreign_lock(work))
        if not check and (adopt or has_only_theirs):
            adopt_lock(work)
        elif not has_lock:
            help = "`skillyard add SOURCE` starts one"
            raise NotFoundError(
                f"there is no {work.installed.lock}", code="lock_missing", help=help
            )
        elif check:
            _report_drift(work)
            work.change.notes += _unlocked(work) if all_locked else ()
        else:
            _reproduce(work)
        return finish(work)

    return with_installation(workspace, options, install_all)


def _reproduce(work: Installation) -> None:
    installed = work.installed
    for key, entry in work.installed.left_the_lock().items():
        if _is_still_there(work, key, entry):
            work.take_out(key, entry)
        else:
            installed.placements.note(key, None, None)
    for key, files in work.pins.exact(installed.locked).items():
        entry = installed.locked[key]
        if entry.patch:
            installed.patches.require(key, entry)
        slot = installed.slot(key)
        is_new_here = installed.placements.get(key).now != entry
        exact = with_new_line_ends(work.pins.as_placed(key), files) if is_new_here else set()
        changes, edited = reconcile(slot, installed.placed_hashes(key), files, exact=exact)
        if edited:
            message = f"{slot.locate(edited[0])} differs from the lock, and is kept"
            help = "move it away to get the locked file; nothing was changed"
            raise SkillyardError(message, code="edit_conflict", help=help)
        if changes or is_new_here:
            work.place(key, Version(entry, files), changes)
        extra = _extra_files(work, key, {*entry.files, *changes})
        work.change.notes += (found._replace(severity="warning") for found in extra)
        work.report(key, entry, "installed" if changes else "unchanged")


def _report_drift(work: Installation) -> None:
    for key, entry in work.installed.locked.items():
        drift = [*_changed_files(work, key, entry), *_extra_files(work, key, set(entry.files))]
        patches = work.installed.patches
        if entry.patch and not patches.is_current(key, entry):
            drift.append(_drift(key, "is missing, or differs from the lock", patches.path(key)))
        work.change.notes += drift
        has_drifted = any(found.severity == "error" for found in drift)
        work.report(key, entry, "drifted" if has_drifted else "unchanged")
    for key, entry in work.installed.left_the_lock().items():
        if _is_still_there(work, key, entry):
            problem = f"`{key}` has left the lock, and is still installed"
            path = work.installed.path(key)
            help = "`skillyard install` removes it"
            work.change.notes.append(Diagnostic("drift", "error", problem, path, help=help))
            work.report(key, entry, "drifted")


def _unlocked(work: Installation) -> Iterator[Diagnostic]:
    """The project's skills, or the user's, that a host in use finds and the lock does not name."""
    environment = work.workspace.environment
    globally = work.options.globally
    homes = {work.installed.path(key) for key in work.installed.locked if Key.of(key).is_folder}
    for copies in copy_folders(environment, globally=globally):
        homes |= {os.path.join(copies.folder, key) for key in work.installed.locked}
    homes = set(map(os.path.realpath, homes))
    views = (View(host, environment) for host in work.hosts)
    for file in dict.fromkeys(file for view in views for file in view.local_registry.files):
        root = file.root
        is_ours = root.kind == "skill" and (root.scope == "user") == globally
        is_anothers = root.owner and not root.project_folder
        if is_ours and not is_anothers and homes.isdisjoint(ancestors(os.path.realpath(file.home))):
            homes.add(os.path.realpath(file.home))
            help = "`skillyard add` it from its source, or delete it"
            problem = f"`{file.id}` is not in the lock"
            yield Diagnostic("unlocked", "error", problem, file.location, help=help)


def _is_still_there(work: Installation, key: str, entry: Entry) -> bool:
    """A file that the team has committed is their own, whatever put it there first."""
    slot = work.installed.slot(key)
    if slot.link_among(entry.files) or not slot.read(entry.files):
        return False
    if kind_of(key) == "instruction" or Key.of(key).is_value:
        return True
    past = work.installed.past
    main = slot.locate(slot.main)
    if past.has_committed(main):
        return False
    # Where git took the item away, files that are nothing like it were written since.
    is_like_it = bool(hashes(slot.read(entry.files)).items() & entry.files.items())
    return is_like_it or not past.once_committed(main)


def _changed_files(work: Installation, key: str, entry: Entry) -> Iterator[Diagnostic]:
    slot = work.installed.slot(key)
    present = slot.read(entry.files)
    for name, hash in entry.files.items():
        file = present.get(name)
        if file is None:
            yield _drift(key, "is missing", slot.locate(name))
        elif file.hash != hash:
            yield _drift(key, "differs from the lock", slot.locate(name))
        elif file.is_executable != (name in entry.executable):
            yield from _other_run_bit(work, key, slot.locate(name), is_set=file.is_executable)


def _other_run_bit(
    work: Installation, key: str, path: str, *, is_set: bool
) -> Iterator[Diagnostic]:
    past = work.installed.past
    if os.name == "nt" or past.ignores_run_bits:
        return
    if is_set or not past.lacks_run_bit(path):
        yield _drift(key, "has another run bit than in the lock", path)
        return
    # Whoever commits on Windows cannot see this, and it changes nothing that the file says.
    problem = f"this file of `{key}` was committed without its run bit, as happens on Windows"
    help = "`skillyard install` sets it; commit that"
    yield Diagnostic("drift", "warning", problem, path, help=help)


def _extra_files(work: Installation, key: str, known: set[str]) -> Iterator[Diagnostic]:
    slot = work.installed.slot(key)
    if Key.of(key).is_folder and os.path.isdir(slot.path):
        for name in folder_tree(slot.path).paths:
            if name not in known:
                yield _drift(key, "is not in the lock", slot.locate(name))


def _drift(key: str, problem: str, path: str) -> Diagnostic:
    return Diagnostic("drift", "error", f"this file of `{key}` {problem}", path)
