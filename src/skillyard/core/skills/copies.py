"""Tells a mirror of a skill from a copy that differs."""

import os
from hashlib import sha256

from skillyard.errors import FileError
from skillyard.records.skills import SKILL_FILE
from skillyard.system.cache import Cache
from skillyard.system.files import read_bytes
from skillyard.system.stamps import Stamps
from skillyard.system.walk import files_below


def skill_files(location: str, stamps: Stamps | None = None) -> list[str]:
    """The files that come with a skill. Links are left out; a flat skill has none."""
    folder, name = os.path.split(location)
    files = files_below(folder, stamps=stamps, follow=False) if name == SKILL_FILE else []
    return [path for path in files if path != location]


def digests(locations: list[str], cache: Cache, topic: str) -> dict[str, str]:
    """A digest of each skill's text and supporting files."""

    def compute(stamps: Stamps, earlier: dict[str, str] | None) -> dict[str, str]:
        return {location: _digest(location, stamps) for location in locations}

    everything = sha256("\0".join(locations).encode(errors="replace")).hexdigest()
    return cache.remembered(f"{topic} {everything}", compute)


def _digest(location: str, stamps: Stamps) -> str:
    start = len(os.path.dirname(location))
    names = {location: "", **{path: path[start:] for path in skill_files(location, stamps)}}
    digest = sha256()
    for path, name in names.items():
        stamps.note(path)
        try:
            # A checkout on Windows changes line ends and nothing else.
            content = sha256(read_bytes(path).replace(b"\r\n", b"\n")).hexdigest()
        except FileError:
            content = path
        digest.update(f"{name}\0{content}\0".encode(errors="replace"))
    return digest.hexdigest()
