"""How Gemini CLI puts the files that an instruction file imports into its text."""

import os
import re
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from skillyard import limits
from skillyard.core.instructions import InstructionNotes
from skillyard.errors import Diagnostic, FileError
from skillyard.hosts.shared.dead_imports import note_if_dead
from skillyard.system.files import Files
from skillyard.system.paths import is_within

_LEVELS = 5
# What each import takes from the budget of characters, besides its text.
_IMPORT_COST = 1_000
_IMPORT = r"(?<![^ \t\r\n])@([a-zA-Z./][^ \t\r\n]*)"  # @docs/style.md
_URLS = ("file://", "http://", "https://")
# What JavaScript trims, as far as files begin or end with it.
_BLANK = " \t\r\n\f\v\xa0\ufeff"


class Piece(NamedTuple):
    """What one file adds: its own text, with the host's remarks where its imports stand."""

    path: str
    text: str


class Importer:
    """Expands one file. Its imports must stay below the folder that `find_top` gives."""

    def __init__(self, find_top: Callable[[], str], files: Files, notes: InstructionNotes) -> None:
        self._find_top = find_top
        self._files = files
        self._notes = notes
        self._budget = 2 * limits.FILE_BYTES

    @cached_property
    def _top(self) -> str:
        return self._files.realpath(self._find_top())

    def tree(self, path: str) -> list[Piece]:
        """The file, and then each import in order. A file that is imported twice comes twice."""
        text = self._text(path)
        if text is not None and not text.strip(_BLANK):
            self._notes.pass_over([path], "it is empty")
        pieces = self._tree(path, text or "", ())
        if self._budget < 0:
            problem = "its imports are too many to follow; the host sends more than is counted"
            self._notes.add(Diagnostic("not_evaluated", "info", problem, path))
        return pieces

    def flat(self, path: str) -> list[Piece]:
        """Each file once, at any depth, and later imports first."""
        pieces: dict[str, Piece] = {}
        waiting = [path]
        while waiting:
            current = waiting.pop()
            if current in pieces:
                continue
            text = self._text(current) or ""
            # The host calls the first file by its folder.
            name = current if pieces else os.path.dirname(path)
            block = f"--- File: {name} ---\n{text.strip(_BLANK)}\n--- End of File: {name} ---"
            pieces[current] = Piece(current, f"\n\n{block}" if pieces else block)
            names = (found[1] for found in _imports(text))
            waiting += [_target(current, n) for n in names if not self._failure(current, n)]
        return list(pieces.values())

    def _tree(self, path: str, text: str, chain: tuple[str, ...]) -> list[Piece]:
        own = []
        imported: list[Piece] = []
        end = 0
        for found in _imports(text):
            if not self._may_go_on():
                break
            if len(chain) == _LEVELS:
                reason = f"imports go {_LEVELS} levels deep"
                self._notes.pass_over([_target(path, found[1])], reason)
            else:
                own += [text[end : found.start()], self._import(path, found[1], chain, imported)]
                end = found.end()
        own_text = "".join([*own, text[end:]])
        return [Piece(path, own_text if chain else own_text.strip(_BLANK)), *imported]

    def _import(self, path: str, name: str, chain: tuple[str, ...], imported: list[Piece]) -> str:
        """Adds what `name` brings to `imported`, and gives what stands in its place."""
        target = _target(path, name)
        if failure := self._failure(path, name):
            return f"<!-- Import failed: {name} - {failure} -->"
        if target in chain:
            return f"<!-- File already processed: {name} -->"
        imported += self._tree(target, self._text(target) or "", (*chain, target))
        return f"<!-- Imported from: {name} -->\n\n<!-- End of import from: {name} -->"

    def _failure(self, path: str, name: str) -> str | None:
        """The host's words for why it imports nothing."""
        target = _target(path, name)
        files = self._files
        note_if_dead(name, path, files, self._notes)
        is_path = "\0" not in name and not name.startswith(_URLS)
        if not (is_path and is_within(files.realpath(target), self._top)):
            self._notes.pass_over([target], "an import must stay in the project")
            return "Path traversal attempt"
        if files.is_folder(target):
            return "EISDIR: illegal operation on a directory, read"
        if not files.is_file(target):
            return f"ENOENT: no such file or directory, access '{target}'"
        return None

    def _may_go_on(self) -> bool:
        """A few files that import each other many times could expand without bounds."""
        self._budget -= _IMPORT_COST
        return self._budget >= 0

    def _text(self, path: str) -> str | None:
        """With its byte-order mark, which the host keeps."""
        try:
            text = self._files.read(path).decode(errors="replace")
        except FileError as error:
            self._notes.add(error.diagnostic(path))
            return None
        self._budget -= len(text)
        return text


def _target(path: str, name: str) -> str:
    return os.path.normpath(os.path.join(os.path.dirname(path), name))


def _imports(text: str) -> Iterator[re.Match[str]]:
    """Each import that does not begin in a code span or block."""
    if "@" not in text:
        return
    masked = _without_code(text)
    for found in re.finditer(_IMPORT, text):
        if masked[found.start()] == "@":
            yield found


def _without_code(text: str) -> str:
    """Blanks what lies between a run of backticks and the next as many, in linear time.

    A run opens with only as many as some later run has. What a closing run has left opens again.
    """
    parts = re.split("(`+)", text)
    lengths = [len(run) for run in parts[1::2]]
    longest_later = list(accumulate(reversed(lengths), max, initial=0))[-2::-1]
    opened = 0
    for index, length in enumerate(lengths):
        if length >= opened:
            opened = min(length - opened, longest_later[index])
        if opened:
            following = 2 * index + 2
            parts[following] = " " * len(parts[following])
    return "".join(parts)
