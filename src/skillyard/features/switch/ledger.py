"""Edits config files within a change, and keeps the record of which rules in them are ours."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any
from zlib import crc32

from skillyard.core.changes.change import Change
from skillyard.formats.differences import diff
from skillyard.formats.shapes import list_of, map_of, record
from skillyard.records.editing import Draft
from skillyard.records.items import Kind
from skillyard.system.paths import is_within
from skillyard.system.stored import Format
from skillyard.system.writing import read_exactly

_NOTE = record(rules=map_of(record("keys")), scaffolds=list_of(record("keys", "was", "left")))
_FORMAT = Format("files", 1, _NOTE)
Note = Mapping[str, Any]
Redact = Callable[[Draft], str | None]


class Ledger:
    """Notes are stored before a rule is written and dropped after it is gone.

    So a kill at any point can leave a note without a rule, which is harmless, but never a rule
    without its note.
    """

    def __init__(self, change: Change) -> None:
        self.change = change
        self._state = change.environment.own_folder("STATE")
        self._path = os.path.join(self._state, "rules.json")
        self._stored = _FORMAT.read(self._path)
        # These are by real path.
        self._original: dict[str, Draft] = {}
        self._notes: dict[str, Note] = {}
        self._moved_from: dict[str, str] = {}
        self._redactors: dict[str, Redact] = {}
        change.records.append(self)

    def draft(self, path: str) -> Draft:
        """The file as the change has it so far."""
        real = os.path.realpath(path)
        text = self.change.read_text(path)
        if real not in self._original:
            self._original[real] = Draft(path, text, self._stored_note(real, text))
        return Draft(path, text, self._notes.get(real, self._original[real].note))

    def noted(self, path: str) -> Mapping[str, Note]:
        """The facts about each of our rules in a file. A file that has none is not read."""
        real = os.path.realpath(path)
        may_have_moved = is_within(real, self.change.environment.project)
        if real in self._stored or real in self._notes or (self._stored and may_have_moved):
            return dict(self.draft(path).note.get("rules", {}))
        return {}

    def switched_items(self, paths: Iterable[str]) -> Iterator[tuple[Kind, str]]:
        """The kind and id of each item that has a rule or a switch of ours in these files."""
        for path in paths:
            for note_id, facts in self.noted(path).items():
                if "kind" in facts:
                    yield facts["kind"], facts["id"]
                elif not note_id.startswith("/") and facts.get("item", note_id) == note_id:
                    yield "skill", note_id

    def write(self, draft: Draft, redact: Redact) -> None:
        """`redact` makes the file's text safe to show."""
        self.draft(draft.path)
        real = os.path.realpath(draft.path)
        self.change.write_text(draft.path, draft.text)
        self._notes[real] = draft.note
        self._redactors[real] = redact
        if real in self.change.edits and (old := self.change.edits[real].old):
            name = f"{crc32(os.fsencode(real)):08x}-{os.path.basename(draft.path)}"
            self.change.write_private(os.path.join(self._state, "backups", name), old.data)

    @property
    def edited(self) -> list[str]:
        return [self._original[real].path for real in self._notes if real in self.change.edits]

    def diff(self) -> str:
        diffs = []
        for path in self.edited:
            real = os.path.realpath(path)
            redact = self._redactors[real]
            old = self._original[real]
            new = self.draft(path)
            # A note says what may be shown, and both sides must show the same.
            note = {"rules": {**old.note.get("rules", {}), **new.note.get("rules", {})}}
            old_text = redact(old._replace(note=note))
            new_text = redact(new._replace(note=note))
            diffs.append(diff(path, old_text, new_text))
        return "".join(diffs)

    def is_current(self) -> bool:
        stored = _FORMAT.read(self._path)
        return all(stored.get(real) == self._stored.get(real) for real in self._notes)

    def prepare(self) -> None:
        notes = self._notes.items()
        self._store({real: _for_either(self._original[real].note, new) for real, new in notes})

    def settle(self, *, is_applied: bool) -> None:
        if is_applied:
            moved = (self._moved_from[real] for real in self._notes if real in self._moved_from)
            self._store({path: {} for path in moved} | self._notes)
            return
        # A file that could not be rolled back still has our rule.
        restored = (r for r in self._notes if read_exactly(r) == self._original[r].text)
        self._store({real: self._stored.get(real, {}) for real in restored})

    def _stored_note(self, real: str, text: str | None) -> Note:
        """The note on this file or, if its project was moved, on the file that it was."""
        project = self.change.environment.project
        if real in self._stored or not text or not is_within(real, project):
            return dict(self._stored.get(real, {}))
        place_in_project = real.removeprefix(project)
        for path, note in self._stored.items():
            if path.endswith(place_in_project) and not os.path.exists(path) and _fits(note, text):
                self._moved_from[real] = path
                return dict(note)
        return {}

    def _store(self, notes: Mapping[str, Note]) -> None:
        def edit(stored: dict[str, Any]) -> None:
            for real, note in notes.items():
                if note:
                    stored[real] = note
                else:
                    stored.pop(real, None)

        if notes:
            _FORMAT.update(self._path, edit)


def _for_either(old: Note, new: Note) -> Note:
    """A note that holds whether or not the file gets written."""
    is_removal = old.get("rules", {}).keys() - new.get("rules", {}).keys()
    if not is_removal:
        return new
    return {**old, "rules": {**new.get("rules", {}), **old["rules"]}}


def _fits(note: Note, text: str) -> bool:
    return all(
        rule.get("id", id) in text and rule.get("value", "") in text
        for id, rule in note.get("rules", {}).items()
    )
