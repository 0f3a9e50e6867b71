"""Where one copy lives: a file of its own, or an entry in a JSON or TOML config."""

import json
import os
from collections.abc import Iterable, Mapping
from typing import Any

from skillyard.core.changes.change import Change
from skillyard.core.lock_keys import VALUE
from skillyard.errors import FileError, Place
from skillyard.features.share.slots import Folder
from skillyard.features.share.value_slot import Value, as_files
from skillyard.formats import toml_edits
from skillyard.formats.bundle import Bundle, File
from skillyard.formats.toml import parse_toml
from skillyard.hosts.shared.translating.documents import quoted
from skillyard.records.shelves import ValueShelf

# The user may switch a copied server off in one host. That is no edit, and it outlasts an update.
_SWITCHES = ("enabled", "disabled")


def file_slot(change: Change, path: str) -> Folder:
    folder, name = os.path.split(path)
    # A folder on the way may be a link, as dotfiles often are. The file itself may not.
    return Folder(change, os.path.realpath(folder), name)


class Entry(Folder):
    """Its one file is its value as JSON."""

    def __init__(self, change: Change, shelf: ValueShelf, path: str, name: str) -> None:
        super().__init__(change, path, VALUE)
        kind = _Table if path.endswith(".toml") else Value
        self._slot = kind(change, shelf._replace(paths=[path]), name)

    def locate(self, name: str) -> str:
        return self.path

    def read(self, names: Iterable[str]) -> Bundle:
        value = self._value()
        if isinstance(value, dict):
            value = {key: inner for key, inner in value.items() if key not in _SWITCHES}
        return {} if value is None else as_files(value)

    def write(self, changes: Mapping[str, File | None]) -> None:
        for file in changes.values():
            old = self._value()
            if file and isinstance(old, dict):
                switches = {key: old[key] for key in _SWITCHES if key in old}
                file = as_files(json.loads(file.data) | switches)[VALUE]
            self._slot.write({VALUE: file})

    def _value(self) -> Any:
        file = self._slot.read([VALUE]).get(VALUE)
        return file and json.loads(file.data)


class _Table(Folder):
    def __init__(self, change: Change, shelf: ValueShelf, name: str) -> None:
        super().__init__(change, shelf.paths[0], VALUE)
        self._keys = (*shelf.route, name)

    def read(self, names: Iterable[str]) -> Bundle:
        value = self._value_in(self._text())
        # TOML has dates, which JSON lacks.
        return {} if value is None else as_files(json.loads(json.dumps(value, default=str)))

    def write(self, changes: Mapping[str, File | None]) -> None:
        for file in changes.values():
            text = toml_edits.remove_table(self._text(), self._keys)
            if self._value_in(text) is not None:
                problem = f"`{toml_edits.dotted(self._keys)}` is no longer a table of its own"
                raise FileError("not_editable", problem, Place(self.path), "delete it there")
            if file:
                entries = {key: _toml(value) for key, value in json.loads(file.data).items()}
                text = toml_edits.append_table(text, self._keys, entries)
                parse_toml(text, self.path)  # An inline table above it would not take it.
            self._change.write_text(self.path, text or None)
            if not text:
                self._change.remove(self.path)

    def _text(self) -> str:
        return self._change.read_text(self.path) or ""

    def _value_in(self, text: str) -> Any:
        value: Any = parse_toml(text, self.path)
        for key in self._keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value


def _toml(value: Any) -> str:
    if not isinstance(value, dict):
        return quoted(value)
    entries = (f"{toml_edits.dotted([key])} = {_toml(inner)}" for key, inner in value.items())
    return f"{{ {', '.join(entries)} }}"
