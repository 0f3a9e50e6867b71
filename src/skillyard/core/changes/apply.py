"""The one way to write: plan a change, preview it, and apply it."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import TypeVar

from skillyard.core.changes import journal_v1
from skillyard.core.changes.change import Change
from skillyard.core.changes.journal import Journal
from skillyard.core.changes.preview import Preview
from skillyard.core.changes.recovery import open_journals, recover
from skillyard.core.changes.transaction import Transaction, require_unchanged
from skillyard.core.changes.trash import trim_trash
from skillyard.errors import Diagnostic, SkillyardError
from skillyard.system.environment import Environment
from skillyard.system.locking import locked
from skillyard.system.paths import is_within
from skillyard.system.writing import ChangedMeanwhileError

Result = TypeVar("Result")
# Each round lets at least one writer through, so this many can be at work at once.
_MOST_ATTEMPTS = 100


def with_change(
    environment: Environment, work: Callable[[Change], Result], *, globally: bool, dry_run: bool
) -> Result:
    """Give `work` an empty change to plan, preview and apply.

    No lock is held while it plans, so it may fetch and ask. If another writer then gets in first,
    it starts again on the files as they are now.
    """
    top = environment.top(globally)
    notes = _interrupted(environment, top) if dry_run else _recover(environment, top)
    attempts_left = _MOST_ATTEMPTS
    while True:
        change = Change(environment, top)
        change.notes += notes
        attempts_left -= 1
        try:
            return work(change)
        except SkillyardError as error:
            may_retry = attempts_left and not change.was_reviewed
            if not (may_retry and _was_overtaken(change, error)):
                error.diagnostics += (note for note in notes if note not in error.diagnostics)
                raise
        notes += _recover(environment, top)


def _was_overtaken(change: Change, error: SkillyardError) -> bool:
    """A plan made from files that changed under it may be refused for no true reason."""
    if isinstance(error, ChangedMeanwhileError):
        return True
    return not change.was_written and change.first_stale_path() is not None


def apply(previewed: Preview, confirm: Callable[[], None] | None = None) -> None:
    """Make the change. `confirm` then asks the real host, and undoes the change by raising."""
    change = previewed.change
    environment = change.environment
    journal = Journal(environment, change.top)
    with _locks(environment, *_tops(change)):
        # An open journal means that a process was killed while we planned.
        if journal.is_open or not all(record.is_current() for record in change.records):
            raise ChangedMeanwhileError(change.top)
        require_unchanged(change)
        transaction = Transaction(change, journal)
        change.was_written = True
        for record in change.records:
            record.prepare()
        try:
            if change.edits:
                transaction.commit(confirm)
        except BaseException:
            # A prepared record is harmless, so the first error is the one to report.
            with suppress(OSError):
                _settle(change, is_applied=False)
            raise
        _settle(change, is_applied=True)
    with suppress(OSError):  # Another process may be trimming too.
        trim_trash(environment)


def _settle(change: Change, *, is_applied: bool) -> None:
    for record in change.records:
        record.settle(is_applied=is_applied)


def _tops(change: Change) -> set[str]:
    """Whose files the change edits: the project's, the user's, or both."""
    environment = change.environment
    state = os.path.realpath(environment.own_folder("STATE"))
    tops = {change.top}
    for path in change.edits:
        if not is_within(path, state):
            tops.add(environment.top(globally=not is_within(path, environment.project)))
    return tops


@contextmanager
def _locks(environment: Environment, *tops: str) -> Iterator[None]:
    def say_so(top: str) -> None:
        if environment.notify:
            environment.notify(f"Waiting for another Skillyard process that is changing {top}")

    with ExitStack() as stack:
        # Always in one order, so that two processes cannot wait for each other.
        for top in sorted(tops):
            stack.enter_context(locked(Journal(environment, top).lock, partial(say_so, top)))
        yield


def _is_interrupted(environment: Environment, top: str) -> bool:
    """Also true while another process is at work."""
    return bool(open_journals(environment, top)) or journal_v1.is_open(environment, top)


def _recover(environment: Environment, top: str) -> list[Diagnostic]:
    if not _is_interrupted(environment, top):
        return []
    journals = open_journals(environment, top)
    with _locks(environment, *{top, *(journal.top for journal in journals)}):
        notes = journal_v1.recover(environment, top)
        for journal in journals:
            notes += recover(journal, top)
    return notes


def _interrupted(environment: Environment, top: str) -> list[Diagnostic]:
    if not _is_interrupted(environment, top):
        return []
    problem = f"another change in {top} is under way or was interrupted, so a real run may differ"
    return [Diagnostic("interrupted", "warning", problem)]
