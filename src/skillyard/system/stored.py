"""Versioned JSON files that hold what users have stored."""

import json
import os
from typing import Any

from skillyard.errors import FileError, Place
from skillyard.system.files import read_bytes
from skillyard.system.writing import PRIVATE, replace_file


def read_stored(path: str, section: str, version: int) -> dict[str, Any]:
    """The one section of a stored file; empty if there is no file yet."""
    if not os.path.lexists(path):
        return {}
    try:
        stored = json.loads(read_bytes(path))
        if stored["version"] > version:
            problem = f"a newer Skillyard wrote this file (format {stored['version']})"
            raise FileError("stored_newer", problem, Place(path), "upgrade Skillyard")
        return dict(stored[section])
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        place = Place(path, getattr(error, "lineno", None), getattr(error, "colno", None))
        help = "repair it, or move it away to start afresh"
        raise FileError("stored_damaged", "this file is damaged", place, help) from None


def write_stored(
    path: str, section: str, version: int, content: dict[str, Any], mode: int | None = PRIVATE
) -> None:
    text = json.dumps({"version": version, section: content}, indent=2, sort_keys=True)
    replace_file(path, f"{text}\n".encode(), mode)
