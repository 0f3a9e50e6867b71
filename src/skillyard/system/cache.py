"""Remembers work on files for as long as their stamps stay the same.

Deleting or damaging the cache costs time and nothing else.
"""

import marshal
import os
import time
from collections.abc import Callable
from contextlib import suppress
from operator import attrgetter
from typing import Any, TypeVar, cast
from zlib import crc32

from skillyard import limits
from skillyard.system.writing import PRIVATE, replace_file

Result = TypeVar("Result")

_identity = attrgetter("st_mtime_ns", "st_ctime_ns", "st_size", "st_ino")
_last_change = attrgetter("st_mtime_ns" if os.name == "nt" else "st_ctime_ns")
_SECOND = 10**9
_FINE_TICK, _COARSE_TICK = _SECOND // 30, 2 * _SECOND
_DOUBTFUL = 0


class Stamps:
    """The paths that a result depends on, and their state when they were looked at."""

    def __init__(self, earlier: dict[str, int] | None = None) -> None:
        self.present: dict[str, int] = {}
        self.absent: list[str] = []
        self.are_complete = True
        self._earlier = earlier or {}
        self._started = time.time_ns()

    def note(self, path: str, status: os.stat_result | None = None) -> os.stat_result | None:
        """Depend on `path`. Call this before reading it."""
        try:
            status = status or os.stat(path)
        except OSError:
            self.absent.append(path)
            return None
        # A second edit within the same clock tick would leave the stamp as it is.
        changed = _last_change(status)
        tick = _FINE_TICK if changed % _SECOND else _COARSE_TICK
        is_settled = changed < self._started - tick
        self.present[path] = hash(_identity(status)) if is_settled else _DOUBTFUL
        return status

    def is_unchanged(self, path: str) -> bool:
        """Whether `path` is just as it was for the earlier result."""
        earlier = self._earlier.get(path)
        return bool(earlier and self.note(path) and self.present[path] == earlier)

    def still_hold(self) -> bool:
        """Whether every path is as it was."""
        if not self.are_complete:
            return False
        try:
            current = list(map(hash, map(_identity, map(os.stat, self.present))))
        except OSError:
            return False
        is_same = current == list(self.present.values())
        return is_same and not any(map(os.path.exists, self.absent))


class Cache:
    """`used` holds the stamps behind each result that this object has given."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self.used: list[Stamps] = []

    def remembered(self, topic: str, compute: Callable[[Stamps, Result | None], Result]) -> Result:
        """The result for `topic`, which must be made of built-in types.

        When it is out of date `compute` gets the earlier result, to reuse the unchanged parts.
        """
        # A reinstall touches this file, and may change what a result means.
        key = f"{os.stat(__file__).st_mtime_ns} {topic}"
        path = os.path.join(self._folder, f"{crc32(topic.encode(errors='replace')):08x}")
        stamps, result = Stamps(), None
        stamps.are_complete = False
        if entry := self._load(path, key):
            stamps.are_complete, stamps.present, stamps.absent, result = entry
        if not stamps.still_hold():
            stamps = Stamps(stamps.present)
            result = compute(stamps, result)
            self._save(path, (key, stamps.are_complete, stamps.present, stamps.absent, result))
        self.used.append(stamps)
        return cast("Result", result)

    def _load(self, path: str, key: str) -> Any:
        with suppress(OSError, ValueError, EOFError), open(path, "rb") as file:
            checksum, payload = file.read(4), file.read()
            if checksum == crc32(payload).to_bytes(4):
                stored_key, *entry = marshal.loads(payload)
                return entry if stored_key == key else None
        return None

    def _save(self, path: str, entry: Any) -> None:
        payload = marshal.dumps(entry)
        with suppress(OSError):
            replace_file(path, crc32(payload).to_bytes(4) + payload, PRIVATE, durable=False)
            with os.scandir(self._folder) as listing:
                files = list(listing)
            if len(files) > limits.CACHE_FILES:
                files.sort(key=lambda file: file.stat().st_mtime)
                for file in files[: len(files) // 2]:
                    os.unlink(file)
