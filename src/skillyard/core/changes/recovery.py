"""Clears up after a process that was killed in the middle of a change, and says what that took."""

import os
from collections.abc import Iterator, Mapping

from skillyard.core.changes.journal import Journal, open_stamps, staging_name
from skillyard.core.changes.trash import KEPT_FOR
from skillyard.errors import Diagnostic
from skillyard.formats.printable import first_few
from skillyard.records.skills import SKILL_FILE
from skillyard.system.environment import Environment
from skillyard.system.paths import is_within
from skillyard.system.walk import files_below

_MOST_NAMED = 5


def open_journals(environment: Environment, top: str) -> list[Journal]:
    """This folder's journals: the one under its path, and any from before it was moved."""
    tops = {top}
    for other, stamp in open_stamps(environment).items():
        # A staging folder moves with its project.
        name = staging_name(stamp)
        if os.path.isdir(os.path.join(top, name)) and not os.path.isdir(os.path.join(other, name)):
            tops.add(other)
    journals = (Journal(environment, folder) for folder in sorted(tops))
    return [journal for journal in journals if journal.is_open]


def recover(journal: Journal, top: str) -> list[Diagnostic]:
    """`top` is where the journal's project is now. The caller holds the journal's lock."""
    journal.load(top)
    if not journal.files:
        notes = []
    elif journal.is_done:
        notes = _finished(journal, top)
    else:
        notes = _unfinished(journal, top)
    journal.close()
    return notes


def _finished(journal: Journal, top: str) -> list[Diagnostic]:
    """The change stands, but its process did not live to say what it put in the trash."""
    if not os.path.isdir(journal.trash):
        return []
    return [_note(top, f"at its very end; what it took out is kept at {journal.trash} {KEPT_FOR}")]


def _unfinished(journal: Journal, top: str) -> list[Diagnostic]:
    states = journal.current_states()
    moved = [path for path, noted in journal.files.items() if states[path] != noted.old]
    as_planned = [path for path in moved if states[path] == journal.files[path].new]
    if _is_overtaken(journal, as_planned):
        left = [journal.leave(path) for path in moved if journal.files[path].old is not None]
        return [_note(top, "and its files have been replaced since, so they were left"), *left]
    skills = list(_new_skills_in_use(journal, states))
    kept = {path for path in moved if any(is_within(path, folder) for folder in skills)}
    left = journal.undo(skip=kept)
    problem = "this new skill was edited meanwhile, so all of it was left, outside the lock"
    left += (Diagnostic("changed_meanwhile", "warning", problem, folder) for folder in skills)
    undone = [path for path in as_planned if path not in kept and is_within(path, top)]
    return [_note(top, f"and has been undone{_listing(undone, top)}"), *left]


def _is_overtaken(journal: Journal, as_planned: list[str]) -> bool:
    """Whether what looks like the change's work may be someone else's.

    A pull can bring the very same change, and a new clone can take the project's place.
    """
    written = [path for path in as_planned if journal.files[path].new is not None]
    if written:
        return any(os.stat(path).st_mtime_ns != journal.files[path].mtime for path in written)
    return bool(as_planned) and not all(map(os.path.isdir, journal.staging))


def _new_skills_in_use(journal: Journal, states: Mapping[str, str | None]) -> Iterator[str]:
    """The folders of new skills that the user has worked on. Undoing would leave half of one."""
    for path, noted in journal.files.items():
        if os.path.basename(path) != SKILL_FILE or noted.old is not None or states[path] is None:
            continue
        folder = os.path.dirname(path)
        for file in files_below(folder, skip=frozenset(), follow=False):
            if file in states:
                is_users = states[file] not in (journal.files[file].old, journal.files[file].new)
            else:
                is_users = folder in journal.made
            if is_users:
                yield folder
                break


def _listing(paths: list[str], top: str) -> str:
    names = sorted(os.path.relpath(path, top) for path in paths)
    return f" in {first_few(names, _MOST_NAMED)}" if names else ""


def _note(top: str, outcome: str) -> Diagnostic:
    problem = f"an earlier change in {top} was interrupted {outcome}"
    return Diagnostic("recovered", "warning", problem)
