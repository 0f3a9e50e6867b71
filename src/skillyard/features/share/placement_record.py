"""The files in `installed/`, one for each lock: what they hold, and how it is stored."""

import json
import os
from collections.abc import Mapping
from hashlib import sha256
from typing import Any, NamedTuple

from skillyard.core.lockfile import ENTRY, Entry
from skillyard.formats.shapes import TEXT, list_of, record
from skillyard.system.environment import Environment
from skillyard.system.stored import Format

_STEP = record("before", before=ENTRY, guards=list_of(TEXT))
# Format 1 had `now` and `before` alone.
_RECORD = record(lock=TEXT, folder=TEXT, now=ENTRY, before=ENTRY, steps=list_of(_STEP))
_FORMAT = Format("items", 2, _RECORD, indent=None)


class Step(NamedTuple):
    """An item went from `before` to the version whose key is `after`, or with None away."""

    before: Entry
    after: str | None
    # The branch whose lock had `before`.
    branch: str | None = None
    # The ids of the hosts whose guard left with the item.
    guards: tuple[str, ...] = ()
    # Git moved the lock, and we only made the files follow.
    was_pulled: bool = False


class Placement(NamedTuple):
    """`now` was put in place on `branch`. The lock may have moved on since, with git."""

    now: Entry | None = None
    branch: str | None = None
    steps: tuple[Step, ...] = ()

    @property
    def versions(self) -> list[Entry]:
        earlier = [step.before for step in self.steps]
        versions = [self.now, *earlier] if self.now else earlier
        return [*versions, *(entry.as_published for entry in versions if entry.patch)]


class Record(NamedTuple):
    """`folder` is the identity of the lock's folder. Format 1 has neither that nor `lock`."""

    path: str
    lock: str | None
    folder: str | None
    items: dict[str, Placement]

    @property
    def is_orphan(self) -> bool:
        return self.lock is not None and not os.path.exists(os.path.dirname(self.lock))


def version_key(entry: Entry | None) -> str | None:
    if entry is None:
        return None
    return _key([entry.source, entry.resolved, sorted(entry.files.items()), entry.executable])


def folder_identity(lock: str) -> str:
    """What tells the lock's folder from any other, whatever its name. Empty if it is not there."""
    try:
        status = os.stat(os.path.dirname(lock))
    except OSError:
        return ""
    return f"{status.st_dev}:{status.st_ino}"


def read_record(path: str) -> Record:
    return _record(path, _FORMAT.read(path))


def parse_record(data: bytes, path: str) -> Record:
    return _record(path, _FORMAT.parse(data, path))


def record_bytes(lock: str, items: Mapping[str, Placement]) -> bytes:
    whose = {"lock": lock, "folder": folder_identity(lock)}
    return _FORMAT.encode({key: _stored(placement) | whose for key, placement in items.items()})


def _folder(environment: Environment) -> str:
    return os.path.join(environment.own_folder("STATE"), "installed")


def record_paths(environment: Environment) -> list[str]:
    names = environment.files.names(_folder(environment))
    return [os.path.join(_folder(environment), name) for name in names if name.endswith(".json")]


def record_path(environment: Environment, lock: str) -> str:
    return os.path.join(_folder(environment), f"{_key(lock)}.json")


def _record(path: str, stored: Mapping[str, Any]) -> Record:
    first: Mapping[str, str] = next(iter(stored.values()), {})
    items = {key: _placement(fields) for key, fields in stored.items()}
    return Record(path, first.get("lock"), first.get("folder"), items)


def _placement(stored: Mapping[str, Any]) -> Placement:
    now = Entry.of(stored["now"]) if "now" in stored else None
    steps = list(map(_step, stored.get("steps", ())))
    if "before" in stored:
        steps.append(Step(Entry.of(stored["before"]), version_key(now)))
    return Placement(now, stored.get("branch"), tuple(steps))


def _step(stored: Mapping[str, Any]) -> Step:
    return Step(
        Entry.of(stored["before"]),
        stored.get("after"),
        stored.get("branch"),
        guards=tuple(stored.get("guards", ())),
        was_pulled=bool(stored.get("pulled")),
    )


def _stored(placement: Placement) -> dict[str, Any]:
    steps = [
        {
            "before": step.before.fields,
            "after": step.after,
            "branch": step.branch,
            "guards": list(step.guards),
            "pulled": step.was_pulled,
        }
        for step in placement.steps
    ]
    stored = {"branch": placement.branch, "steps": steps}
    return {**stored, "now": placement.now.fields} if placement.now else stored


def _key(value: object) -> str:
    return sha256(json.dumps(value).encode()).hexdigest()[:32]
