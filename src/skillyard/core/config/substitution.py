"""`{env:X}` and `{file:path}`, which hosts replace in a config's text before parsing it."""

import json
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Mapping
from typing import NamedTuple

_ENV = r"\{env:([^}]+)\}"
_FILE = r"\{file:([^}]+)\}"
# Bounded, so that text with many unclosed references is still read in linear time.
_WHOLE_ENV = r"\{env:[^}]{1,4096}\}"
_WHOLE_FILE = rf"\{{file:(?:{_WHOLE_ENV}|[^}}]){{1,4096}}+\}}"  # Its path may hold an `{env:}`.
_EITHER = f"{_WHOLE_FILE}|{_WHOLE_ENV}"


class Span(NamedTuple):
    """Where one replacement is in the new text, and where it was in the old."""

    start: int
    end: int
    written_start: int
    written_end: int


class Expansion:
    """A config's text after substitution, able to map offsets back to the file as written.

    `read_file` gets a reference's path and its offset in the file.
    """

    def __init__(
        self,
        written: str,
        variables: Mapping[str, str],
        read_file: Callable[[str, int], str],
        *,
        escape_variables: bool = False,
    ) -> None:
        self.written = written
        self.spans: list[Span] = []
        self._variables = variables
        self._read_file = read_file
        self._escapes_variables = escape_variables
        # How much longer the new text has become so far.
        self._growth = 0
        has_references = "{env:" in written or "{file:" in written
        self.text = re.sub(_EITHER, self._replace, written) if has_references else written

    @classmethod
    def none(cls, text: str) -> "Expansion":
        """For a file in which `{env:}` and `{file:}` are ordinary text."""
        plain = cls("", {}, lambda name, offset: "")
        plain.written = plain.text = text
        return plain

    def written_offset(self, offset: int) -> int:
        if not self.spans:
            return offset
        index = bisect_right(self.spans, offset, key=lambda span: span.start) - 1
        if index < 0:
            return offset
        span = self.spans[index]
        return span.written_start if offset < span.end else span.written_end + offset - span.end

    def as_written(self, start: int, end: int) -> str | None:
        """The source of the string token at this span, if a replacement reached into it."""
        if not self.spans:
            return None
        first = bisect_right(self.spans, start, key=lambda span: span.end)
        last = bisect_left(self.spans, end, key=lambda span: span.start) - 1
        if first > last:
            return None
        written_end = max(self.written_offset(end), self.spans[last].written_end)
        return self.written[self.written_offset(start) : written_end].strip('"')

    def _replace(self, reference: re.Match[str]) -> str:
        offset = reference.start()
        text = re.sub(_ENV, self._variable, reference[0])
        if "{file:" in text and not self._is_commented(offset):
            text = re.sub(_FILE, lambda m: _escaped(self._read_file(m[1], offset).strip()), text)
        start = offset + self._growth
        self.spans.append(Span(start, start + len(text), offset, reference.end()))
        self._growth += len(text) - len(reference[0])
        return text

    def _variable(self, reference: re.Match[str]) -> str:
        value = self._variables.get(reference[1], "")
        return _escaped(value) if self._escapes_variables else value

    def _is_commented(self, offset: int) -> bool:
        line_start = self.written.rfind("\n", 0, offset) + 1
        return self.written[line_start:offset].lstrip("\ufeff \t").startswith("//")


def _escaped(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)[1:-1]
