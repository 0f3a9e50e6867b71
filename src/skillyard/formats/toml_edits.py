"""Edits to valid TOML that touch only one key's span. `remove` undoes `insert`, in any order."""

import json
import re
import tomllib
from collections.abc import Mapping, Sequence
from typing import NamedTuple

_BARE_KEY = r"[A-Za-z0-9_-]+"
_ONE_LINE_STRING = r""""(?:[^"\\\n]|\\.)*"|'[^'\n]*'"""
_LONG_STRING = r'"""(?:[^\\]|\\.)*?"{3,5}' + r"|'''.*?'{3,5}"
_KEY_PART = f"(?:{_BARE_KEY}|{_ONE_LINE_STRING})"
_KEY = rf"{_KEY_PART}(?:[ \t]*\.[ \t]*{_KEY_PART})*"  # plugins."kit@market".enabled
_GAP = re.compile(r"(?:[\s\ufeff,]|#[^\n]*)*")  # White space, commas and comments.
_HEADER = re.compile(rf"(?P<open>\[\[?)[ \t]*(?P<key>{_KEY})[ \t]*\]\]?")
_ASSIGNMENT = re.compile(rf"(?P<key>{_KEY})[ \t]*=[ \t]*")
_OTHER_SCALAR = r"[^\s,\]}#]+(?: [0-9][^\s,\]}#]*)?"  # true, 1.5 or 1979-05-27 07:32:00
_SCALAR = re.compile(f"{_LONG_STRING}|{_ONE_LINE_STRING}|{_OTHER_SCALAR}", re.DOTALL)
_REST_OF_LINE = re.compile(r"[^\r\n]*")
# Stands for an array's index, so that no list of keys leads into an array.
_INDEX = "\0"

Keys = tuple[str, ...]


class Entry(NamedTuple):
    """A key with its value. `table` holds the keys of the header or inline table that it is in."""

    keys: Keys
    table: Keys
    is_inline: bool
    start: int
    value_start: int
    end: int

    def value(self, text: str) -> str:
        return text[self.value_start : self.end]


def dotted(keys: Sequence[str]) -> str:
    return ".".join(
        key if re.fullmatch(_BARE_KEY, key) else json.dumps(key, ensure_ascii=False) for key in keys
    )


def find(text: str, keys: Sequence[str]) -> Entry | None:
    return next((entry for entry in _Scanner(text).entries if entry.keys == tuple(keys)), None)


def replace(text: str, entry: Entry, value: str) -> str:
    return text[: entry.value_start] + value + text[entry.end :]


def insert(text: str, keys: Keys, value: str) -> str | None:
    """Add a key to the table that holds it. None if that table can only get a new header."""
    scanner = _Scanner(text)
    inline_tables = [
        entry
        for entry in scanner.entries
        if _starts_with(keys, entry.keys) and text[entry.value_start] == "{"
    ]
    if inline_tables:
        innermost = max(inline_tables, key=lambda entry: len(entry.keys))
        members = [entry for entry in scanner.entries if entry.table == innermost.keys]
        added = f"{dotted(keys[len(innermost.keys) :])} = {value}"
        if members:
            return _inserted(text, members[-1].end, f", {added}")
        return _inserted(text, innermost.value_start + 1, added)
    table = keys[:-1]
    if table in scanner.headers:
        return _with_line_after(text, scanner.headers[table], f"{dotted(keys[-1:])} = {value}")
    for entry in scanner.entries:
        if _starts_with(entry.keys, table) and len(entry.table) < len(table):
            line = f"{dotted(keys[len(entry.table) :])} = {value}"
            return _with_line_after(text, entry.end, line)
    return None


def remove(text: str, entry: Entry) -> str:
    before = text[: entry.start]
    after = text[entry.end :]
    if entry.is_inline and before.rstrip().endswith(","):
        return before.rstrip().removesuffix(",") + after
    if entry.is_inline:
        return before + re.sub(r"^[ \t]*,[ \t]*", "", after)
    if after.lstrip(" \t").startswith("#"):
        return before + after.lstrip(" \t")
    return before.rstrip(" \t").removesuffix("\n").removesuffix("\r") + after


def append_table(text: str, keys: Keys, entries: Mapping[str, str]) -> str:
    """Add a table at the end. `entries` has each value as TOML."""
    lines = [f"[{dotted(keys)}]", *(f"{dotted([key])} = {value}" for key, value in entries.items())]
    newline = "\r\n" if "\r\n" in text else "\n"
    table = "".join(line + newline for line in lines)
    return text + newline + table if text else table


def table_has_comment(text: str, keys: Keys) -> bool:
    scanner = _Scanner(text)
    ends = [entry.end for entry in scanner.entries if entry.table == keys]
    table = text[scanner.headers[keys] : max(ends)] if ends and keys in scanner.headers else ""
    return "#" in re.sub(f"(?s){_LONG_STRING}|{_ONE_LINE_STRING}", "", table)


def remove_table(text: str, keys: Keys) -> str:
    """Undoes `append_table`. The tables within it go too, wherever a tool has since put them."""
    scanner = _Scanner(text)
    for table, header_end in reversed(scanner.headers.items()):
        if _starts_with(table, keys):
            ends = (entry.end for entry in scanner.entries if entry.table == table)
            before = text[: text.rfind("\n", 0, header_end) + 1]
            after = re.sub(r"\A[ \t]*\r?\n", "", text[max(ends, default=header_end) :])
            shorter = re.sub(r"\r?\n\Z", "", before)
            if not before:
                after = re.sub(r"\A\r?\n", "", after)
            # What follows must still start a line.
            is_apart = shorter.endswith("\n") or after.startswith(("\n", "\r\n")) or not after
            text = (shorter if is_apart else before) + after
    return text


def _starts_with(keys: Keys, first: Keys) -> bool:
    return keys[: len(first)] == first


def _inserted(text: str, offset: int, new: str) -> str:
    return text[:offset] + new + text[offset:]


def _with_line_after(text: str, offset: int, line: str) -> str:
    rest = _REST_OF_LINE.match(text, offset)
    assert rest
    newline = "\r\n" if "\r\n" in text else "\n"
    return _inserted(text, rest.end(), newline + line)


def _keys(written: str) -> Keys:
    return tuple(map(_unquoted, re.findall(_KEY_PART, written)))


def _unquoted(part: str) -> str:
    return str(tomllib.loads(f"key = {part}")["key"]) if part.startswith(('"', "'")) else part


class _Scanner:
    """`headers` has the offset at which each table's header ends."""

    def __init__(self, text: str) -> None:
        self.entries: list[Entry] = []
        self.headers: dict[Keys, int] = {}
        self._text = text
        self._offset = 0
        table: Keys = ()
        while character := self._next_character():
            if character == "[":
                table = self._header()
            else:
                self._entry(table, is_inline=False)

    def _header(self) -> Keys:
        header = self._take(_HEADER)
        keys = _keys(header["key"])
        if header["open"] == "[[":
            return (*keys, _INDEX)
        self.headers[keys] = header.end()
        return keys

    def _entry(self, table: Keys, *, is_inline: bool) -> None:
        assignment = self._take(_ASSIGNMENT)
        keys = (*table, *_keys(assignment["key"]))
        self._value(keys)
        entry = Entry(keys, table, is_inline, assignment.start(), assignment.end(), self._offset)
        self.entries.append(entry)

    def _value(self, keys: Keys) -> None:
        opener = self._text[self._offset]
        if opener not in "[{":
            self._take(_SCALAR)
            return
        self._offset += 1
        while self._next_character() not in "]}":
            if opener == "{":
                self._entry(keys, is_inline=True)
            else:
                self._value((*keys, _INDEX))
        self._offset += 1

    def _next_character(self) -> str:
        self._take(_GAP)
        return self._text[self._offset : self._offset + 1]

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str]:
        found = pattern.match(self._text, self._offset)
        assert found, "the text was parsed as TOML before"
        self._offset = found.end()
        return found
