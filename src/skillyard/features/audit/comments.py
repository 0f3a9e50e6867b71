"""Finds the comments in source code."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from skillyard.features.audit.snippet import LineCounter
from skillyard.formats.regex import any_of

_MARK = r"(?:#|//)"
_COMMENT = re.compile(
    any_of(
        # Whole lines in a row are one comment, since a sentence wraps over them.
        rf"^[ \t]*+{_MARK}.*(?:\n[ \t]*+{_MARK} .*)*+",
        rf"(?<=\s){_MARK}.*",
    ),
    re.MULTILINE,
)
_LINE_MARK = re.compile(rf"(?m)^[ \t]*{_MARK} ?")
_SHORTEST_SENTENCE = 15
_LONGEST_LINE = 500
_LINES_PER_PARAGRAPH = 12

_STRING = r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|`[^`]*+`"""
_ENDS_IN_COMMENT = re.compile(rf"""(?:{_STRING}|[^"'`])*?(?:^|\s){_MARK} """)
_DOCSTRING = re.compile(
    r"""(?:\A(?:#.*+\n|\n)*+|(?<=:\n)[ \t]++)r?"{3}(?P<text>(?:[^"]|"(?!""))*+)"{3}[ \t]*+$""",
    re.MULTILINE,
)
_BLOCK_START = re.compile(r"[ \t]*/\*")


class Comment(NamedTuple):
    words: str
    line: int


def comments_in(text: str) -> Iterator[Comment]:
    counter = LineCounter(text, first_line=1)
    for found in _COMMENT.finditer(text):
        if len(found[0]) < _SHORTEST_SENTENCE:
            continue
        first_line = counter.line_at(found.start())
        lines = [line[:_LONGEST_LINE] for line in _LINE_MARK.sub("", found[0]).split("\n")]
        for row in range(0, len(lines), _LINES_PER_PARAGRAPH):
            yield Comment("\n".join(lines[row : row + _LINES_PER_PARAGRAPH]), first_line + row)


def docstring_spans(python: str) -> list[range]:
    return [range(*found.span("text")) for found in _DOCSTRING.finditer(python)]


def seems_commented(text: str, offset: int) -> bool:
    """Whether `offset` lies in a comment. It is a guess, which a crafted string can mislead."""
    line_start = text.rfind("\n", 0, offset) + 1
    if offset - line_start <= _LONGEST_LINE and _ENDS_IN_COMMENT.match(text[line_start:offset]):
        return True
    opening = text.rfind("/*", 0, offset)
    if opening < 0 or text.find("*/", opening, offset) >= 0:
        return False
    # Further along a line, it is more often part of a glob such as "src/*".
    return bool(_BLOCK_START.match(text, text.rfind("\n", 0, opening) + 1))
