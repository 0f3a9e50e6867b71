"""Remembers work on the disk's files for as long as their stamps stay the same.

Deleting or damaging the cache costs time and nothing else.
"""

import marshal
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar, cast
from zlib import crc32

from skillyard import limits
from skillyard.errors import FileError
from skillyard.system.files import read_with_status
from skillyard.system.stamps import Stamps
from skillyard.system.writing import PRIVATE, replace_file
from skillyard.version import __version__

Result = TypeVar("Result")
_CHECKSUM_BYTES = 4


class Cache:
    """`used` holds the stamps behind each result that this object has given."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self.used: list[Stamps] = []

    def remembered(self, topic: str, compute: Callable[[Stamps, Result | None], Result]) -> Result:
        """The result for `topic`, which must be made of built-in types.

        When it is out of date, `compute` gets the earlier result, to reuse the unchanged parts.
        """
        key = f"{_build()} {topic}"
        path = f"{self._folder}{os.sep}{crc32(topic.encode(errors='replace')):08x}"
        stamps, result = _load(path, key)
        if not stamps.still_hold():
            stamps = Stamps(stamps.present)
            result = compute(stamps, result)
            with suppress(OSError):
                _save(path, key, stamps, result)
                self._trim_now_and_then(path)
        self.used.append(stamps)
        return cast("Result", result)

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


@cache
def _build() -> str:
    """Another build may read files otherwise.

    Installers that fix every file's time leave only the version to tell it by, and builds between
    releases leave only the time.
    """
    return f"{__version__} {os.stat(__file__).st_mtime_ns}"


def _load(path: str, key: str) -> tuple[Stamps, Any]:
    """The stored stamps and result. Without a sound entry, stamps that never hold."""
    stamps = Stamps()
    stamps.are_complete = False
    try:
        data, _ = read_with_status(path, sys.maxsize)
        payload = memoryview(data)[_CHECKSUM_BYTES:]
        if data.startswith(_checksum(payload)):
            stored_key, *entry = marshal.loads(payload)
            if stored_key == key:
                stamps.are_complete, stamps.present, stamps.absent, result = entry
                return stamps, result
    except (FileError, ValueError, EOFError):
        pass
    return stamps, None


def _save(path: str, key: str, stamps: Stamps, result: object) -> None:
    entry: Any = (key, stamps.are_complete, stamps.present, stamps.absent, result)
    payload = marshal.dumps(entry)
    replace_file(path, _checksum(payload) + payload, PRIVATE, durable=False)


def _checksum(payload: bytes | memoryview) -> bytes:
    return crc32(payload).to_bytes(_CHECKSUM_BYTES)
