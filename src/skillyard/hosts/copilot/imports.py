"""The files that an instruction file brings in with `@path`."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from skillyard.core.instructions import InstructionNotes
from skillyard.errors import FileError
from skillyard.formats.markdown import regions
from skillyard.hosts.copilot.encoding import strict_text
from skillyard.hosts.shared.dead_imports import note_if_dead
from skillyard.system.files import Files
from skillyard.system.paths import is_within

_MOST_LEVELS = 8
_CODE_SPAN = r"(?<!`)(?P<ticks>`++).+?(?<!`)(?P=ticks)(?!`)"
_MENTION = r"(?<![\w@])@(?P<name>\S+)"
_CLOSING_MARKS = ".,:;!?)]}>\"'"
_TAG = "imported_custom_instruction"


class Piece(NamedTuple):
    """A file's own text with the tags around it, and without the files that it imports."""

    path: str
    text: str


class Importer:
    """One file's imports. Within them, no file is brought in twice."""

    def __init__(self, boundary: str, files: Files, notes: InstructionNotes) -> None:
        self._boundary = files.realpath(boundary)
        self._files = files
        self._notes = notes
        self._seen: set[str] = set()

    def pieces(self, path: str, text: str, level: int = 0) -> list[Piece]:
        """The file itself comes first."""
        self._seen.add(self._files.realpath(path))
        imported = []
        repeats = ""
        for target in self._targets(path, text):
            if self._files.realpath(target) in self._seen:
                repeats += f'\n\n<{_TAG} source="{target}" skipped="already-loaded" />'
            elif level == _MOST_LEVELS:
                self._notes.pass_over([target], f"imports end after {_MOST_LEVELS} levels")
            else:
                imported += self._imported(target, level + 1)
        return [Piece(path, text + repeats), *imported]

    def _imported(self, path: str, level: int) -> list[Piece]:
        try:
            text = strict_text(self._files.read(path), path)
        except FileError as error:
            self._notes.add(error.diagnostic(path))
            return []
        own, *others = self.pieces(path, text.rstrip(), level)
        return [Piece(path, f'\n\n<{_TAG} source="{path}">\n{own.text}\n</{_TAG}>'), *others]

    def _targets(self, path: str, text: str) -> Iterator[str]:
        for name in _mentions(text):
            if name.startswith("~") or os.path.isabs(name):
                continue
            target = os.path.normpath(os.path.join(os.path.dirname(path), name))
            if not self._files.is_file(target):
                note_if_dead(name, path, self._files, self._notes)
                continue
            if is_within(self._files.realpath(target), self._boundary):
                yield target
            else:
                self._notes.pass_over(
                    [target], f"the host imports nothing from outside {self._boundary}"
                )


def _mentions(text: str) -> Iterator[str]:
    """Those outside code that look like a path. A bare `@word` is taken for someone's name."""
    for region in regions(text):
        if region.language is not None:
            continue
        for found in re.finditer(f"{_CODE_SPAN}|{_MENTION}", region.text):
            name = (found["name"] or "").rstrip(_CLOSING_MARKS)
            if "." in name or "/" in name:
                yield name
