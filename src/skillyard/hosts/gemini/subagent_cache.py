"""What each of Gemini CLI's subagent files defines, remembered until the file changes."""

from collections.abc import Sequence
from typing import Any

from skillyard.hosts.gemini.definitions import Definition
from skillyard.system.environment import Environment
from skillyard.system.stamps import Stamps

# The cache holds built-in types only, so each definition is a plain tuple there.
_ByFolder = dict[str, list[tuple[Any, ...]]]


def read_definitions(
    folders: Sequence[str], environment: Environment, stamps: Stamps
) -> dict[str, list[Definition]]:
    """The definitions in each folder. `stamps` gains the files that they depend on."""
    files = environment.files

    def compute(own_stamps: Stamps, earlier: _ByFolder | None) -> _ByFolder:
        from skillyard.hosts.gemini.subagent_files import read_folder

        return {each: list(map(tuple, read_folder(each, files, own_stamps))) for each in folders}

    if any(map(files.differs_from_disk, folders)):
        found = compute(stamps, None)
    else:
        cache = environment.cache
        found = cache.remembered(f"gemini subagents {folders}", compute)
        stamps.present.update(cache.used[-1].present)
    return {folder: list(map(Definition._make, rows)) for folder, rows in found.items()}
