"""Versioned JSON files that hold what users have stored."""

import json
import os
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from skillyard import limits
from skillyard.errors import FileError, Place
from skillyard.formats.shapes import Shape, faults, map_of
from skillyard.formats.tree import from_plain
from skillyard.system.files import DISK
from skillyard.system.locking import locked
from skillyard.system.writing import PRIVATE, replace_file


class Format(NamedTuple):
    """`{"version": VERSION, SECTION: {KEY: ENTRY}}`. Earlier versions must fit `entry` too."""

    section: str
    version: int
    entry: Shape
    # None for a large file that people do not read, since indented JSON is slow to write.
    indent: int | None = 2

    def read(self, path: str) -> dict[str, Any]:
        """The entries in a file. There are none if it is absent."""
        if not os.path.lexists(path):
            return {}
        return self.parse(DISK.read(path, limits.STORED_BYTES), path)

    def parse(self, data: bytes, path: str) -> dict[str, Any]:
        try:
            stored = json.loads(data)
            if stored["version"] > self.version:
                problem = f"a newer Skillyard wrote this file (format {stored['version']})"
                raise FileError("stored_newer", problem, Place(path), "upgrade Skillyard")
            entries = from_plain(stored[self.section], Place(path))
            if errors := faults(entries, map_of(self.entry), Place(path), self.section):
                raise ValueError(errors[0].message)
            return dict(stored[self.section])
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            place = Place(path, getattr(error, "lineno", None), getattr(error, "colno", None))
            problem = f"this file is damaged: {error}"
            help = "repair it, or move it away to start afresh"
            raise FileError("stored_damaged", problem, place, help) from None

    def encode(self, entries: Mapping[str, Any]) -> bytes:
        stored = {"version": self.version, self.section: entries}
        return f"{json.dumps(stored, indent=self.indent, sort_keys=True)}\n".encode()

    def update(self, path: str, edit: Callable[[dict[str, Any]], object]) -> None:
        """Edit the entries of a private file that several processes share."""
        with locked(f"{path}.lock"):
            entries = self.read(path)
            before = self.encode(entries)
            edit(entries)
            after = self.encode(entries)
            if after != before:
                replace_file(path, after, PRIVATE)
