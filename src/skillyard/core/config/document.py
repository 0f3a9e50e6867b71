"""Turns a config's text into a tree whose places point into the file as it is written."""

import re
from bisect import bisect_right
from typing import Any

from skillyard.core.config.substitution import Expansion
from skillyard.errors import FileError, LimitError, Place
from skillyard.formats import jsonc
from skillyard.formats.placed_json import parse_sound
from skillyard.formats.tree import Map, Seq, substituted


class Lines:
    """Finds the line and column of an offset."""

    def __init__(self, text: str, path: str) -> None:
        self._path = path
        first = 1 if text.startswith("\ufeff") else 0
        self._starts = [first, *(newline.end() for newline in re.finditer("\n", text))]

    def place(self, offset: int) -> Place:
        line = max(bisect_right(self._starts, offset), 1)
        return Place(self._path, line, offset - self._starts[line - 1] + 1)


def parse_plain(text: str, path: str) -> Any:
    """For a file in which `{env:}` and `{file:}` are ordinary text."""
    try:
        return parse_sound(text, path)
    except ValueError:
        return parse_document(Expansion.none(text), Lines(text, path))


def parse_document(source: Expansion, lines: Lines) -> Any:
    def place(offset: int) -> Place:
        return lines.place(source.written_offset(offset))

    def convert(node: jsonc.Node) -> Any:
        if node.kind == "[":
            return Seq.of([(convert(item.node), place(item.start)) for item in node.members])
        if node.kind == "{":
            mapping = Map()
            for member in node.members:
                mapping.put(convert(member.key or node), convert(member.node), place(member.start))
            return mapping
        if isinstance(node.value, str) and (written := source.as_written(node.start, node.end)):
            return substituted(node.value, written)
        return node.value

    try:
        return convert(jsonc.parse(source.text))
    except jsonc.TooDeepError as error:
        raise LimitError(str(error), place(error.offset)) from None
    except jsonc.JsonError as error:
        help = "correct the syntax here; a file with no settings needs `{}`"
        raise FileError("json_invalid", str(error), place(error.offset), help) from None
