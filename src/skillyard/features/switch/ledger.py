"""Writes config files, and keeps the record of which rules in them are ours."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from zlib import crc32

from skillyard.errors import SkillyardError
from skillyard.formats.differences import merge
from skillyard.formats.shapes import list_of, map_of, record
from skillyard.records.editing import Draft
from skillyard.system.environment import Environment
from skillyard.system.locking import locked
from skillyard.system.stored import read_stored, write_stored
from skillyard.system.writing import PRIVATE, read_exactly, replace_file, swap_text

_VERSION = 1
_NOTE = record(rules=map_of(record("keys")), scaffolds=list_of(record("keys", "was", "left")))
Change = tuple[Draft, Draft]


class Ledger:
    """Notes are stored before a rule is written and dropped after it is gone.

    So a kill at any point can leave a note without a rule, which is harmless, but never a rule
    without its note.
    """

    def __init__(self, environment: Environment) -> None:
        self._folder = environment.own_folder("STATE")
        self._path = os.path.join(self._folder, "rules.json")
        self._notes: dict[str, Any] = {}
        self._stored: dict[str, Any] = {}
        self._written: list[Change] = []

    @contextmanager
    def reading(self) -> Iterator[None]:
        self._notes = self._stored = read_stored(self._path, "files", _VERSION, _NOTE)
        yield

    @contextmanager
    def writing(self) -> Iterator[None]:
        with locked(f"{self._path}.lock"), self.reading():
            yield

    def draft(self, path: str) -> Draft:
        written = [new.note for _, new in self._written if new.path == path]
        note = written[-1] if written else self._notes.get(os.path.realpath(path), {})
        return Draft(path, read_exactly(path), note)

    def write(self, changes: Sequence[Change]) -> None:
        pending = [*self._written, *changes]
        self._store([new._replace(note=_both(old.note, new.note)) for old, new in pending])
        for old, new in changes:
            if old.text is not None:
                replace_file(
                    self.backup_of(old.path), old.text.encode(errors="surrogateescape"), PRIVATE
                )
            swap_text(new.path, old.text, new.text)
            self._written.append((old, new))

    def settle(self) -> None:
        self._store([new for _, new in self._written])

    def roll_back(self) -> str | None:
        """Undo what was written, keeping any edit made since. Says how that went."""
        stuck = [old.path for old, new in reversed(self._written) if not _undo(old, new)]
        if stuck:
            backup = self.backup_of(stuck[0])
            return (
                f"{stuck[0]} was edited meanwhile and keeps the change; its old text is in {backup}"
            )
        self._store([])
        return "the change was rolled back" if self._written else None

    def backup_of(self, path: str) -> str:
        name = f"{crc32(os.fsencode(os.path.realpath(path))):08x}-{os.path.basename(path)}"
        return os.path.join(self._folder, "backups", name)

    def _store(self, drafts: list[Draft]) -> None:
        notes = self._notes | {os.path.realpath(draft.path): draft.note for draft in drafts}
        notes = {path: note for path, note in notes.items() if note}
        if notes != self._stored:
            write_stored(self._path, "files", _VERSION, notes)
            self._stored = notes


def _both(old: Any, new: Any) -> Any:
    """A note that holds whether or not the file gets written."""
    is_removal = old.get("rules", {}).keys() - new.get("rules", {}).keys()
    return old if is_removal else new


def _undo(old: Draft, new: Draft) -> bool:
    current, restored = read_exactly(new.path), old.text
    if current != new.text:
        pieces = (re.findall(r"\w+|\W", text or "") for text in (new.text, old.text, current))
        if None in (current, new.text, old.text) or (restored := merge(*pieces)) is None:
            return False
    try:
        swap_text(new.path, current, restored)
    except (SkillyardError, OSError):
        return False
    return True
