"""Versioned JSON files that hold what users have stored."""

import json
import os
from typing import Any

from skillyard.errors import FileError, Place
from skillyard.formats.shapes import Shape, faults, map_of
from skillyard.formats.tree import from_plain
from skillyard.system.files import DISK
from skillyard.system.writing import PRIVATE, replace_file


def read_stored(path: str, section: str, version: int, entry: Shape) -> dict[str, Any]:
    """The one section of a stored file, whose values have this shape. Empty if there is no file."""
    if not os.path.lexists(path):
        return {}
    try:
        stored = json.loads(DISK.read(path))
        if stored["version"] > version:
            problem = f"a newer Skillyard wrote this file (format {stored['version']})"
            raise FileError("stored_newer", problem, Place(path), "upgrade Skillyard")
        if errors := faults(
            from_plain(stored[section], Place(path)), map_of(entry), Place(path), section
        ):
            raise ValueError(errors[0].message)
        return dict(stored[section])
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        place = Place(path, getattr(error, "lineno", None), getattr(error, "colno", None))
        help = "repair it, or move it away to start afresh"
        raise FileError("stored_damaged", f"this file is damaged: {error}", place, help) from None


def stored_bytes(section: str, version: int, content: dict[str, Any]) -> bytes:
    text = json.dumps({"version": version, section: content}, indent=2, sort_keys=True)
    return f"{text}\n".encode()


def write_stored(
    path: str, section: str, version: int, content: dict[str, Any], mode: int | None = PRIVATE
) -> None:
    replace_file(path, stored_bytes(section, version, content), mode)
