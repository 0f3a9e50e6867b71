"""Tells a mirror of a skill from a copy that differs."""

import os
from hashlib import sha256

from skillyard.errors import FileError
from skillyard.records.skills import SKILL_FILE
from skillyard.system.environment import Environment
from skillyard.system.files import DISK, Files
from skillyard.system.stamps import Stamps
from skillyard.system.walk import files_below


def skill_files(location: str, files: Files = DISK, stamps: Stamps | None = None) -> list[str]:
    """The files that come with a skill. Links are left out; a flat skill has none."""
    folder, name = os.path.split(location)
    if name != SKILL_FILE:
        return []
    below = files_below(folder, files, stamps=stamps, follow=False)
    return [path for path in below if path != location]


def digests(locations: list[str], environment: Environment, topic: str) -> dict[str, str]:
    """A digest of each skill's text and supporting files."""
    files = environment.files

    def compute(stamps: Stamps, earlier: dict[str, str] | None) -> dict[str, str]:
        return {location: _digest(location, files, stamps) for location in locations}

    if files is not DISK:
        return compute(Stamps(), None)
    everything = sha256("\0".join(locations).encode(errors="replace")).hexdigest()
    return environment.cache.remembered(f"{topic} {everything}", compute)


def _digest(location: str, files: Files, stamps: Stamps) -> str:
    # The main file goes unnamed, so that a flat skill can equal one in a folder.
    names = {location: ""}
    for path in skill_files(location, files, stamps):
        names[path] = path.removeprefix(os.path.dirname(location))
    digest = sha256()
    for path, name in names.items():
        try:
            # A checkout on Windows changes line ends and nothing else.
            data = files.read(path, stamps=stamps).replace(b"\r\n", b"\n")
            content = sha256(data).hexdigest()
        except FileError:
            content = files.realpath(path)  # Unread, it can only be known to equal itself.
        digest.update(f"{name}\0{content}\0".encode(errors="replace"))
    return digest.hexdigest()
