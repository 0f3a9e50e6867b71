"""The roots and indexes that an OpenCode config names."""

import os
from collections.abc import Callable, Sequence

from skillyard.core.config.reader import ConfigReader
from skillyard.core.skills.policy import BodyLimit, SkillIndex
from skillyard.formats.tree import shown
from skillyard.records.instructions import Source
from skillyard.records.skills import Root, Scan
from skillyard.system.files import Files

BODY_LIMIT = BodyLimit(lines=2_000, size=51_200)


def named_root(reader: ConfigReader, entry: Source, scan: Scan) -> Root:
    """The root for a `skills` entry, which is relative to the working folder."""
    environment = reader.environment
    # Even on Windows, the host takes only `~/` for the home folder.
    is_literal = entry.location.startswith("~\\")
    path = environment.resolve(f"./{entry.location}" if is_literal else entry.location)
    if not environment.files.is_folder(path):
        problem = f"the skills path `{shown(entry.location)}` is not a folder, so it gives nothing"
        help = "name a folder, from the working folder or `~/`; globs and $HOME do not work"
        reader.note("skills_path_missing", "warning", problem, entry.named_by, help)
    project_folder = entry.project_folder or environment.project_folder_of(path, entry.location)
    return Root(path, scan, project_folder, entry.named_by)


def named_index(
    url: Source,
    scan: Scan,
    cache: str,
    files: Files,
    refusal: Callable[[str, Sequence[str]], str | None],
) -> SkillIndex:
    """`cache` is the folder in which the host keeps what it downloads from there."""

    def kept_copy(name: str, version: str | None) -> str | None:
        folder = os.path.join(cache, name)
        marker = os.path.join(folder, ".opencode-version")
        is_kept = version is None or (files.is_file(marker) and files.text(marker) == version)
        return folder if is_kept else None

    return SkillIndex(url, scan, kept_copy, refusal)
