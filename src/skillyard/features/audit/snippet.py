"""A piece of code, and where it stands in the file that is being audited."""

from collections.abc import Callable
from typing import NamedTuple

from skillyard.features.audit.collector import Collector


class Snippet(NamedTuple):
    """An inline snippet is a string within other text, so all of it counts as on `first_line`."""

    text: str
    first_line: int = 1
    is_inline: bool = False

    @classmethod
    def inline(cls, text: str, line: int) -> "Snippet":
        return cls(text, line, is_inline=True)

    def line_of(self, row: int) -> int:
        """The line in the file for a row of the snippet, counted from 0."""
        return self.first_line if self.is_inline else self.first_line + row


# Shell can run Python, and Python can run shell. Each reader is therefore handed a function for
# the code that it finds nested in its own, and none imports another.
ShellReader = Callable[[Collector, Snippet], bool]
CodeReader = Callable[[Collector, str, Snippet], bool]


class LineCounter:
    """Turns rising offsets into line numbers, and passes over the text only once to do so."""

    def __init__(self, text: str, first_line: int) -> None:
        self._text = text
        self._line = first_line
        self._offset = 0

    def line_at(self, offset: int) -> int:
        self._line += self._text.count("\n", self._offset, offset)
        self._offset = offset
        return self._line
