"""The ignore files that pi obeys inside a folder of skills, prompts or extensions.

Unlike git, it disregards letter case and a leading `/`, and it ties each pattern of a nested file
to that file's folder. It reads no ignore file above the root.
"""

import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import NamedTuple

from skillyard.errors import FileError, Place
from skillyard.hosts.pi import globs
from skillyard.system.files import Files
from skillyard.system.stamps import Stamps

_FILE_NAMES = (".gitignore", ".ignore", ".fdignore")


class _Pattern(NamedTuple):
    segments: list[str]
    is_negated: bool
    is_for_folders: bool
    place: Place


class Ignored:
    """Give `enter` each folder before asking about what is in it."""

    def __init__(self, root: str, files: Files, stamps: Stamps) -> None:
        self._root = root
        self._files = files
        self._stamps = stamps
        # By folder, with those of the folders above it.
        self._patterns: dict[str, list[_Pattern]] = {}

    def enter(self, folder: str, names: Collection[str]) -> bool:
        """Says whether any pattern applies in the folder."""
        patterns = self._patterns.get(os.path.dirname(folder), []) if self._patterns else []
        for name in _FILE_NAMES:
            if name in names:
                patterns = [*patterns, *self._read(os.path.join(folder, name))]
        if patterns:
            self._patterns[folder] = patterns
        return bool(patterns)

    def by(self, path: str, *, is_folder: bool) -> Place | None:
        """The line that ignores a path, if one does."""
        relative = self._relative(path).lower()
        for pattern in reversed(self._patterns.get(os.path.dirname(path), [])):
            applies = is_folder or not pattern.is_for_folders
            if applies and globs.matches(pattern.segments, relative, dot=True):
                return None if pattern.is_negated else pattern.place
        return None

    def _read(self, path: str) -> Iterator[_Pattern]:
        text = ""
        with suppress(FileError):
            text = self._files.text(path, stamps=self._stamps)
        prefix = self._relative(path).removesuffix(os.path.basename(path))
        for number, line in enumerate(text.replace("\r\n", "\n").split("\n"), 1):
            if line.strip() and not line.strip().startswith("#"):
                yield _pattern(line, prefix, Place(path, number))

    def _relative(self, path: str) -> str:
        return path.removeprefix(self._root + os.sep).replace(os.sep, "/")


def _pattern(line: str, prefix: str, place: Place) -> _Pattern:
    # The host takes the backslash from `\!`, which at the top then negates after all.
    if line.startswith("\\!") and not prefix:
        line = line.removeprefix("\\")
    glob = prefix + line.removeprefix("!").removeprefix("/").rstrip()
    segments = globs.segments_of(glob.lower().removesuffix("/"))
    if len(segments) == 1:
        segments.insert(0, "**")
    return _Pattern(segments, line.startswith("!"), glob.endswith("/"), place)
