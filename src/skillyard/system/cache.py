"""Remembers work on the disk's files for as long as their stamps stay the same.

Deleting or damaging the cache costs time and nothing else.
"""

import marshal
import os
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, TypeVar
from zlib import crc32

from skillyard import limits
from skillyard.errors import FileError
from skillyard.system.files import read_with_status
from skillyard.system.stamps import Stamps
from skillyard.version import __version__

Result = TypeVar("Result")
Compute = Callable[[Stamps, Result | None], Result]
_Entry = tuple[Stamps, Any]
_CHECKSUM_BYTES = 4


class Cache:
    """`used` holds the stamps behind each result that this object has given."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self.used: list[Stamps] = []

    def remembered(self, topic: str, compute: Compute[Result]) -> Result:
        """The result for `topic`, which must be made of built-in types.

        When it is out of date, `compute` gets the earlier result, to reuse the unchanged parts.
        """
        return self.remembered_each(topic, {"": compute})[""]

    def remembered_each(
        self, topic: str, computes: Mapping[str, Compute[Result]]
    ) -> dict[str, Result]:
        """Many small results in one file, which is quicker to read. Each has its own stamps."""
        path, key = self._place(topic)
        stored = _load(path, key)
        entries = {name: _current(stored.get(name), compute) for name, compute in computes.items()}
        if any(entry is not stored.get(name) for name, entry in entries.items()):
            self._store(topic, entries)
        self.used += (stamps for stamps, _ in entries.values())
        return {name: result for name, (_, result) in entries.items()}

    def recall(self, topic: str) -> dict[str, Any]:
        """What `keep` was last given."""
        return {name: result for name, (_, result) in _load(*self._place(topic)).items()}

    def keep(self, topic: str, results: Mapping[str, Any]) -> None:
        """For results that need no stamps, since each one's name is a digest of all its input."""
        self._store(topic, {name: (Stamps(), result) for name, result in results.items()})

    def _place(self, topic: str) -> tuple[str, str]:
        """Its file, and the key that tells it from another topic or build in that file."""
        path = f"{self._folder}{os.sep}{crc32(topic.encode(errors='replace')):08x}"
        return path, f"{_build()} {topic}"

    def _store(self, topic: str, entries: Mapping[str, _Entry]) -> None:
        path, key = self._place(topic)
        with suppress(OSError):
            _save(path, key, entries)
            self._trim_now_and_then(path)

    def _trim_now_and_then(self, saved: str) -> None:
        # One name in sixteen ends so. Listing the folder for each would slow a first run down.
        if not saved.endswith("0"):
            return
        with os.scandir(self._folder) as listing:
            files = list(listing)
        if len(files) > limits.CACHE_FILES:
            files.sort(key=lambda file: file.stat().st_mtime)
            for file in files[: len(files) // 2]:
                os.unlink(file)


def _build() -> str:
    """Another build may read files otherwise.

    Installers that fix every file's time leave only the version to tell it by, and builds between
    releases leave only the time.
    """
    return f"{__version__} {os.stat(__file__).st_mtime_ns}"


def _current(stored: _Entry | None, compute: Compute[Any]) -> _Entry:
    if stored is None:
        stamps = Stamps()
        return stamps, compute(stamps, None)
    earlier_stamps, earlier = stored
    if earlier_stamps.still_hold():
        return stored
    stamps = Stamps(earlier_stamps.present)
    return stamps, compute(stamps, earlier)


def _load(path: str, key: str) -> dict[str, _Entry]:
    """Empty unless there is a sound file for this key."""
    entries = {}
    with suppress(FileError, ValueError, EOFError):
        data, _ = read_with_status(path, sys.maxsize)
        payload = memoryview(data)[_CHECKSUM_BYTES:]
        if data.startswith(_checksum(payload)):
            stored_key, rows = marshal.loads(payload)
            for name, row in rows.items() if stored_key == key else ():
                stamps = Stamps()
                stamps.are_complete, stamps.present, stamps.absent, result = row
                entries[name] = stamps, result
    return entries


def _save(path: str, key: str, entries: Mapping[str, _Entry]) -> None:
    from skillyard.system.writing import PRIVATE, replace_file

    rows: Any = {
        name: (stamps.are_complete, stamps.present, stamps.absent, result)
        for name, (stamps, result) in entries.items()
    }
    payload = marshal.dumps((key, rows))
    replace_file(path, _checksum(payload) + payload, PRIVATE, durable=False)


def _checksum(payload: bytes | memoryview) -> bytes:
    return crc32(payload).to_bytes(_CHECKSUM_BYTES)
