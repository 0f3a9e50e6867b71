"""Where one copy lives: a file of its own, or an entry in a JSON or TOML config."""

import json
import os
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from skillyard.core.changes.change import Change
from skillyard.core.lock_keys import VALUE
from skillyard.errors import FileError, Place
from skillyard.features.share.slots import Folder
from skillyard.features.share.value_slot import Value, as_files
from skillyard.formats import jsonc_edits, toml_edits
from skillyard.formats.bundle import Bundle, File
from skillyard.formats.jsonc import Node
from skillyard.formats.toml import parse_toml
from skillyard.hosts.shared.translating.documents import quoted
from skillyard.records.shelves import ValueShelf

# The user may switch a copied server off in one host. That is no edit, and it outlasts an update.
_SWITCHES = ("enabled", "disabled")
BLANK = "\ufeff \t\r\n"


class Empty(NamedTuple):
    """What was there before the first copy: a blank file, or an empty value `depth` keys down."""

    text: str
    depth: int = 0


def file_slot(change: Change, path: str) -> Folder:
    folder, name = os.path.split(path)
    # A folder on the way may be a link, as dotfiles often are. The file itself may not.
    return Folder(change, change.disk.realpath(folder), name)


class Entry(Folder):
    """Its one file is its value as JSON. A comment in it counts as an edit, so none is lost."""

    def __init__(
        self, change: Change, shelf: ValueShelf, path: str, name: str, was: Empty | None = None
    ) -> None:
        super().__init__(change, path, VALUE)
        self._shelf = shelf._replace(paths=[path])
        self._name = name
        self._was = was
        self._is_toml = path.endswith(".toml")

    def locate(self, name: str) -> str:
        return self.path

    def read(self, names: Iterable[str]) -> Bundle:
        value = self._value()
        if isinstance(value, dict):
            value = {key: inner for key, inner in value.items() if key not in _SWITCHES}
            if self._has_comment():
                value = [value, "with a comment"]
        return {} if value is None else as_files(value)

    def write(self, changes: Mapping[str, File | None]) -> None:
        for file in changes.values():
            old = self._value()
            if file and isinstance(old, dict):
                switches = {key: old[key] for key in _SWITCHES if key in old}
                file = as_files(json.loads(file.data) | switches)[VALUE]
            self._slot().write({VALUE: file})
            if not file and self._was:
                self._put_back(self._was)

    def emptiness(self) -> Empty | None:
        """What has to be put back once the last entry has gone again."""
        text = self._change.read_text(self.path)
        if text is None:
            return None
        if text == self._shelf.blank or not text.strip(BLANK):
            return Empty(text)
        for depth in () if self._is_toml else range(len(self._shelf.route), 0, -1):
            if node := self._node(text, self._shelf.route[:depth]):
                own = text[node.start : node.end]
                return None if own.strip(BLANK + "{}[]") else Empty(own, depth)
        return None

    def _put_back(self, was: Empty) -> None:
        text = self._change.read_text(self.path)
        if text is None and not was.depth:
            self._change.write_text(self.path, was.text)
        elif text and was.depth:
            node = self._node(text, self._shelf.route[: was.depth])
            if node and not text[node.start + 1 : node.end - 1].strip():
                self._change.write_text(self.path, jsonc_edits.replace(text, node, was.text))

    def _slot(self) -> Folder:
        if self._is_toml:
            return _Table(self._change, self._shelf, self._name)
        return Value(self._change, self._shelf, self._name, self._was.depth if self._was else 0)

    def _value(self) -> Any:
        file = self._slot().read([VALUE]).get(VALUE)
        return file and json.loads(file.data)

    def _has_comment(self) -> bool:
        text = self._change.read_text(self.path) or ""
        keys = (*self._shelf.route, self._name)
        if self._is_toml:
            return "#" in text and toml_edits.table_has_comment(text, keys)
        node = self._node(text, keys) if jsonc_edits.has_comment(text) else None
        return bool(node and jsonc_edits.has_comment(text[node.start : node.end]))

    def _node(self, text: str, keys: tuple[str, ...]) -> Node | None:
        return jsonc_edits.find(jsonc_edits.parse(text), keys)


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
