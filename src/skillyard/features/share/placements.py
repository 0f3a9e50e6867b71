"""What this machine has put in place for one lock, and the steps by which each item got there."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress

from skillyard import limits
from skillyard.core.changes.change import Change
from skillyard.core.changes.trash import is_expired
from skillyard.core.lockfile import Entry
from skillyard.core.trust.sources import OwnSources
from skillyard.errors import FileError
from skillyard.features.share.past import Past
from skillyard.features.share.placement_record import (
    Placement,
    Record,
    Step,
    folder_identity,
    parse_record,
    read_record,
    record_bytes,
    record_path,
    record_paths,
    version_key,
)
from skillyard.system.environment import LOCK_NAME, Environment


class Placements:
    def __init__(self, change: Change, lock: str, locked: Mapping[str, Entry], past: Past) -> None:
        self._change = change
        self._lock = lock
        self._past = past
        self._path = record_path(change.environment, lock)
        self._moved_from = None
        if change.read(self._path) is None:
            self._moved_from = _before_a_move(change.environment, lock, locked)
        self.items = self._read(self._moved_from or self._path)
        self._as_read = dict(self.items)

    def get(self, key: str) -> Placement:
        return self.items.get(key, Placement())

    def earlier(self, key: str, current: Entry | None) -> Step | None:
        """The step that led to the lock's version, if it started from one of this branch's."""
        placement = self.get(key)
        wanted = version_key(current)
        steps = [step for step in placement.steps if step.after == wanted]
        # A pull brings a new version without any step of ours.
        if placement.now and version_key(placement.now) != wanted:
            steps.append(Step(placement.now, wanted, placement.branch, was_pulled=True))
        for step in reversed(steps):
            if self._is_from_this_branch(key, step):
                return step
        return None

    def _is_from_this_branch(self, key: str, step: Step) -> bool:
        past = self._past
        if not past.keys:
            return step.branch in (None, past.branch)
        if version_key(step.before) in map(version_key, past.entries(key)):
            return True
        if step.was_pulled:
            return False
        # A change to the lock that is not committed comes along to a new branch.
        is_uncommitted = step.after not in (None, version_key(past.last_committed(key)))
        return is_uncommitted or step.branch == past.branch

    def note(
        self, key: str, locked: Entry | None, new: Entry | None, *, guards: tuple[str, ...] = ()
    ) -> None:
        """`new` is now in place. `locked` is what the lock had until this change."""
        placement = self.get(key)
        steps = placement.steps
        after = version_key(new)
        if locked and version_key(locked) != after:
            steps = _with(steps, Step(locked, after, self._past.branch, guards))
        elif placement.now and version_key(placement.now) != after:
            pulled = Step(placement.now, after, placement.branch, guards, was_pulled=True)
            steps = _with(steps, pulled)
        self.items[key] = Placement(new, self._past.branch, steps)

    def repin(self, key: str, old: Entry, new: Entry) -> None:
        """The same files under a new pin are no step to roll back."""
        steps = tuple(
            step._replace(after=version_key(new)) if step.after == version_key(old) else step
            for step in self.get(key).steps
        )
        self.items[key] = Placement(new, self._past.branch, steps)

    def dropped(self) -> set[str | None]:
        """The keys of the versions that this record had, and has no longer."""
        return _version_keys(self._as_read) - _version_keys(self.items)

    def save(self) -> None:
        if self.items == self._as_read and not self._moved_from:
            return
        self._change.write_private(self._path, record_bytes(self._lock, self.items))
        if self._moved_from:
            self._change.write(self._moved_from, None)

    def _read(self, path: str) -> dict[str, Placement]:
        file = self._change.read(path)
        return parse_record(file.data, path).items if file else {}


def _with(steps: tuple[Step, ...], new: Step) -> tuple[Step, ...]:
    """Going to and fro between two branches must not push the older steps out."""
    others = [step for step in steps if step != new]
    return (*others, new)[-limits.KEPT_VERSIONS :]


def recorded_versions(environment: Environment) -> Iterator[Entry]:
    """Every version that any project's record has. Raises FileError if one cannot be read."""
    for path in record_paths(environment):
        for placement in read_record(path).items.values():
            yield from placement.versions


def forget_vanished(environment: Environment) -> set[str | None]:
    """Delete the records of projects that are gone and were long unused. Gives their versions."""
    forgotten: set[str | None] = set()
    for record in _readable_records(environment):
        with suppress(OSError):  # Another process may be at it too.
            if record.is_orphan and is_expired(record.path):
                os.unlink(record.path)
                forgotten |= _version_keys(record.items)
    return forgotten


def _version_keys(items: Mapping[str, Placement]) -> set[str | None]:
    return {version_key(entry) for item in items.values() for entry in item.versions}


def _before_a_move(environment: Environment, lock: str, locked: Mapping[str, Entry]) -> str | None:
    """The record of a project that is no longer where it was, and that this one seems to be.

    A rename keeps the folder's identity. After a move to another disk, only the items can tell.
    """
    if not os.path.exists(lock):
        return None
    identity = folder_identity(lock)
    scores = {}
    for record in _readable_records(environment):
        alike = sum(item.now == locked[key] for key, item in record.items.items() if key in locked)
        # A deleted folder's identity is soon given to a new one, so it is not enough alone.
        is_related = not locked or not locked.keys().isdisjoint(record.items)
        is_renamed = is_related and record.folder == identity
        if is_renamed or (record.is_orphan and alike):
            scores[record.path] = (is_renamed, alike)
    return max(scores, key=scores.__getitem__, default=None)


def _readable_records(environment: Environment) -> Iterator[Record]:
    # Format 1 does not say whose record it is, but its name is made from the lock's path.
    known_locks = (os.path.join(project, LOCK_NAME) for project in OwnSources(environment).projects)
    lock_of = {record_path(environment, lock): lock for lock in known_locks}
    for path in record_paths(environment):
        with suppress(FileError):  # Another project's damaged record is not our concern.
            record = read_record(path)
            yield record._replace(lock=record.lock or lock_of.get(path))
