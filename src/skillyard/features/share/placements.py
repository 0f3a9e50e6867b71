"""What this machine has put in place for one lock, and the steps by which each item got there."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from hashlib import sha256
from typing import Any, NamedTuple

from skillyard import limits
from skillyard.core.changes.change import Change
from skillyard.core.changes.trash import is_expired
from skillyard.core.lockfile import ENTRY, NAME, Entry
from skillyard.core.trust.sources import OwnSources
from skillyard.errors import FileError
from skillyard.features.share.past import Past
from skillyard.formats.shapes import TEXT, list_of, record
from skillyard.system.environment import Environment
from skillyard.system.stored import Format

# Format 1 had `now` and `before` alone.
_RECORD = record(lock=TEXT, now=ENTRY, before=ENTRY, steps=list_of(record("before", before=ENTRY)))
_FORMAT = Format("items", 2, _RECORD)


class Step(NamedTuple):
    """An item went from `before` to the version whose key is `after`, or with None away."""

    before: Entry
    after: str | None
    # The branch whose lock had `before`.
    branch: str | None = None
    had_guard: bool = False


class Placement(NamedTuple):
    """`now` was put in place on `branch`. The lock may have moved on since, with git."""

    now: Entry | None = None
    branch: str | None = None
    steps: tuple[Step, ...] = ()

    @property
    def versions(self) -> list[Entry]:
        earlier = [step.before for step in self.steps]
        return [self.now, *earlier] if self.now else earlier


class Placements:
    def __init__(self, change: Change, lock: str, locked: Mapping[str, Entry], past: Past) -> None:
        self._change = change
        self._lock = lock
        self._past = past
        self._path = _path_for(change.environment, lock)
        self._moved_from = None
        if change.read(self._path) is None:
            self._moved_from = _before_a_move(change.environment, locked)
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
            steps.append(Step(placement.now, wanted, placement.branch))
        for step in reversed(steps):
            pinned_here = (version_key(entry) for entry in self._past.entries(key))
            if step.branch in (None, self._past.branch) or version_key(step.before) in pinned_here:
                return step
        return None

    def note(
        self, key: str, locked: Entry | None, new: Entry | None, *, had_guard: bool = False
    ) -> None:
        """`new` is now in place. `locked` is what the lock had until this change."""
        placement = self.get(key)
        steps = placement.steps
        after = version_key(new)
        if locked and version_key(locked) != after:
            steps += (Step(locked, after, self._past.branch, had_guard),)
        elif placement.now and version_key(placement.now) != after:
            steps += (Step(placement.now, after, placement.branch, had_guard),)
        self.items[key] = Placement(new, self._past.branch, steps[-limits.KEPT_VERSIONS :])

    def repin(self, key: str, old: Entry, new: Entry) -> None:
        """The same files under a new pin are no step to roll back."""
        steps = tuple(
            step._replace(after=version_key(new)) if step.after == version_key(old) else step
            for step in self.get(key).steps
        )
        self.items[key] = Placement(new, self._past.branch, steps)

    def dropped(self) -> set[str | None]:
        """The keys of the versions that this record had, and has no longer."""

        def keys(items: Mapping[str, Placement]) -> set[str | None]:
            return {version_key(entry) for item in items.values() for entry in item.versions}

        return keys(self._as_read) - keys(self.items)

    def save(self) -> None:
        if self.items == self._as_read and not self._moved_from:
            return
        records = {key: _stored(placement, self._lock) for key, placement in self.items.items()}
        self._change.write_private(self._path, _FORMAT.encode(records))
        if self._moved_from:
            self._change.write(self._moved_from, None)

    def _read(self, path: str) -> dict[str, Placement]:
        file = self._change.read(path)
        records = _FORMAT.parse(file.data, path) if file else {}
        return {key: _placement(stored) for key, stored in records.items()}


def version_key(entry: Entry | None) -> str | None:
    if entry is None:
        return None
    return _key([entry.source, entry.resolved, sorted(entry.files.items()), entry.executable])


def recorded_versions(environment: Environment) -> Iterator[Entry]:
    """Every version that any project's record has. Raises FileError if one cannot be read."""
    for path in _record_paths(environment):
        for stored in _FORMAT.read(path).values():
            yield from _placement(stored).versions


def forget_vanished(environment: Environment) -> None:
    """Delete the records of projects that have been gone, and unused, for a long time."""
    for path, _ in _orphans(environment):
        if is_expired(path):
            os.unlink(path)


def _before_a_move(environment: Environment, locked: Mapping[str, Entry]) -> str | None:
    """The record of a project that is no longer there, and that had much the same items."""

    def likeness(orphan: tuple[str, dict[str, Any]]) -> int:
        _, records = orphan
        return sum(
            _placement(records[key]).now == locked[key] for key in records.keys() & locked.keys()
        )

    alike = [orphan for orphan in _orphans(environment) if likeness(orphan)] if locked else []
    if not alike:
        return None
    path, _ = max(alike, key=likeness)
    return path


def _orphans(environment: Environment) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each record whose lock is gone."""
    # Format 1 does not say whose record it is, but its name is made from the lock's path.
    known_locks = (os.path.join(project, NAME) for project in OwnSources(environment).projects)
    lock_of = {_path_for(environment, lock): lock for lock in known_locks}
    for path in _record_paths(environment):
        with suppress(FileError):  # Another project's damaged record is not our concern.
            records = _FORMAT.read(path)
            named = (stored["lock"] for stored in records.values() if "lock" in stored)
            lock = next(named, lock_of.get(path))
            if lock and not os.path.exists(os.path.dirname(lock)):
                yield path, records


def _placement(stored: Mapping[str, Any]) -> Placement:
    now = Entry.of(stored["now"]) if "now" in stored else None
    steps = [
        Step(
            Entry.of(step["before"]), step.get("after"), step.get("branch"), bool(step.get("guard"))
        )
        for step in stored.get("steps", ())
    ]
    if "before" in stored:
        steps.append(Step(Entry.of(stored["before"]), version_key(now)))
    return Placement(now, stored.get("branch"), tuple(steps))


def _stored(placement: Placement, lock: str) -> dict[str, Any]:
    steps = [
        {"before": s.before.fields, "after": s.after, "branch": s.branch, "guard": s.had_guard}
        for s in placement.steps
    ]
    stored = {"lock": lock, "branch": placement.branch, "steps": steps}
    return {**stored, "now": placement.now.fields} if placement.now else stored


def _folder(environment: Environment) -> str:
    return os.path.join(environment.own_folder("STATE"), "installed")


def _record_paths(environment: Environment) -> list[str]:
    names = environment.files.names(_folder(environment))
    return [os.path.join(_folder(environment), name) for name in names if name.endswith(".json")]


def _path_for(environment: Environment, lock: str) -> str:
    return os.path.join(_folder(environment), f"{_key(lock)}.json")


def _key(value: object) -> str:
    return sha256(json.dumps(value).encode()).hexdigest()[:32]
