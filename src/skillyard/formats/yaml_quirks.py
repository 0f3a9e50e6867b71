"""Parses YAML with libyaml, explains its errors, and mends the forms that js-yaml 3 lets pass."""

import re
from bisect import bisect_right
from functools import lru_cache, partial
from typing import Any

from yaml import MarkedYAMLError, YAMLError

from skillyard.errors import FileError, LimitError, Place
from skillyard.formats.yaml_core import CoreBuilder
from skillyard.formats.yaml_events import AsWrittenBuilder, JsYamlBuilder, masked
from skillyard.formats.yaml_scalars import Schema
from skillyard.formats.yaml_serde import SerdeBuilder

# The schemas whose own parser is a port of libyaml, and so lets nothing more pass.
_UNMENDED: dict[Schema, type[AsWrittenBuilder | SerdeBuilder]] = {
    "as-written": AsWrittenBuilder,
    "serde": SerdeBuilder,
}
_MOST_MENDS = 50
_SURROGATE_PAIR = r"(?i)\\u(d[89ab][0-9a-f]{2})\\u(d[c-f][0-9a-f]{2})"  # \ud83d\ude00
_CLOSED_ENTRY = r""" *\w[^:]*:\s+["'\[{].*["'\]}]\s*"""  # key: "value", or key: [value]
_ANOTHER_KEY = r"[^#]*?:(\s|$)"  # other: value
_NON_BREAKING_SPACE = r"(?m)^[\w-]+:\xa0|^ *\xa0"  # After a key's colon, or as indentation.

_QUOTE_IT = "put the value in double quotes, or write it as a `>-` block"
_UNSURE = f"{_QUOTE_IT}; the host's own parser lets a few such faults pass"
# For each of libyaml's common complaints: the problem in a user's words, and the help.
_WORDING = {
    "mapping values are not allowed in this context": (
        "a value holds `: ` and is not quoted",
        _QUOTE_IT,
    ),
    "found character that cannot start any token": (
        "a value starts with a character that YAML reserves, such as `@`, a backtick or a tab",
        _QUOTE_IT,
    ),
    "could not find expected ':'": (
        "this line is not `key: value`",
        "put a space after the colon, indent a continued line, or close the frontmatter with `---`",
    ),
    "found unexpected end of stream": ("a quote is never closed", "close the quote"),
    "did not find expected key": (
        "text follows a finished value, or a line is indented wrongly",
        "quote the whole value, and line up the keys",
    ),
}
# libyaml notices these only after the line that is at fault.
_NOTICED_LATE = ("could not find expected ':'", "found unexpected end of stream")


# Skills from one author tend to share their licence and metadata lines.
@lru_cache(maxsize=4096)
def load(text: str, path: str | None, inserted: tuple[int, ...], schema: Schema) -> Any:
    """The value of `text`. Callers share it, and must not change it."""
    try:
        if schema in _UNMENDED:
            return _load_unmended(text, path, inserted, schema)
        return _load_with_mends(text, path, inserted, schema)
    except YAMLError:
        # Every other character that libyaml's reader refuses has been masked.
        problem = "the text holds a NUL byte"
        raise FileError("yaml_invalid", problem, Place(path), "save it as UTF-8") from None


def _load_unmended(text: str, path: str | None, inserted: tuple[int, ...], schema: Schema) -> Any:
    locate = partial(_place, path, inserted)
    try:
        return _UNMENDED[schema](text, locate).document()
    except MarkedYAMLError as error:
        line, column = _position(error)
        place = locate(line, column)
        lines = text.split("\n")
        if line < len(lines) and lines[line].lstrip(" ").startswith("\t"):
            problem = "a tab cannot indent YAML"
            raise FileError("yaml_invalid", problem, place, "use spaces") from None
        raise _explained(error, text, place) from None


def _load_with_mends(text: str, path: str | None, inserted: tuple[int, ...], schema: Schema) -> Any:
    """Each time that libyaml stops at what the schema accepts, mend that line and start again."""
    builder = CoreBuilder if schema == "core" else JsYamlBuilder
    mend = _mended_for_core if schema == "core" else _mended
    mends = 0
    while True:
        locate = partial(_place, path, inserted)
        try:
            return builder(text, locate).document()
        except MarkedYAMLError as error:
            lines = text.split("\n")
            line, column = _position(error)
            mended = None
            if mends < _MOST_MENDS and line < len(lines) and not _is_too_deep(error):
                mended = mend(lines[line], column, error.context or "")
            if mended is None:
                raise _explained(error, text, locate(line, column)) from None
        if "\n" in mended:
            inserted = _with_line_after(line, inserted)
        lines[line] = mended
        text = "\n".join(lines)
        mends += 1


def _place(path: str | None, inserted: tuple[int, ...], line: int, column: int) -> Place:
    """The place in the user's file of a position that libyaml counts from 0."""
    return Place(path, line + 1 - bisect_right(inserted, line), column + 1)


def _with_line_after(line: int, inserted: tuple[int, ...]) -> tuple[int, ...]:
    """The numbers of the inserted lines, once one more follows `line`."""
    moved = [number + 1 if number > line else number for number in inserted]
    return tuple(sorted([line + 1, *moved]))


def _is_too_deep(error: MarkedYAMLError) -> bool:
    return "nesting" in (error.problem or "")


def _explained(error: MarkedYAMLError, text: str, place: Place) -> FileError:
    if _is_too_deep(error):
        return LimitError("the YAML is nested too deeply", place)
    if re.search(_NON_BREAKING_SPACE, text):
        problem = "a non-breaking space stands where YAML needs a space"
        return FileError("yaml_invalid", problem, place, "retype the spaces")
    problem, help = _WORDING.get(error.problem or "", (str(error.problem), _UNSURE))
    return FileError("yaml_invalid", problem, place, help)


def _position(error: MarkedYAMLError) -> tuple[int, int]:
    mark = error.context_mark if error.problem in _NOTICED_LATE else error.problem_mark
    return (mark.line, mark.column) if mark else (0, 0)


def _mended(line: str, column: int, context: str) -> str | None:
    """`line` as js-yaml understands it, or None if js-yaml rejects it too."""
    indent = line[: len(line) - len(line.lstrip(" "))]
    if line.startswith(f"{indent}\t"):
        return _mended_indent(line, indent, context)
    before = line[:column]
    after = line[column:]
    if after.startswith("\t"):  # A tab where libyaml needs a space.
        return f"{before} {after[1:]}"
    if re.search(_SURROGATE_PAIR, line):
        return re.sub(_SURROGATE_PAIR, _joined_pair, line)
    if "flow node" in context and after.startswith(","):  # An empty item, as in `[a, , b]`.
        return f"{before}null{after}"
    if re.fullmatch(_CLOSED_ENTRY, before) and re.match(_ANOTHER_KEY, after):
        return f"{before}\n{indent}{after}"
    return None


def _mended_for_core(line: str, column: int, context: str) -> str | None:
    """YAML 1.2 allows more tabs than libyaml, and JavaScript allows surrogate pairs."""
    indent = line[: len(line) - len(line.lstrip(" "))]
    if line.startswith(f"{indent}\t"):
        if indent and "block scalar" in context:
            return _mended_indent(line, indent, context)
        is_blank = line.lstrip()[:1] in ("", "#")
        return line.lstrip() if is_blank else None
    if line[column:].startswith("\t") or re.search(_SURROGATE_PAIR, line):
        return _mended(line, column, context)
    return None


def _mended_indent(line: str, indent: str, context: str) -> str | None:
    """A line in which a tab follows the spaces of `indent`."""
    if indent and "block scalar" in context:  # There the tab is part of the text.
        return line.replace("\t", masked("\t"), 1)
    if line.lstrip().startswith("- "):
        return None
    return indent + line.lstrip(" \t")


def _joined_pair(pair: re.Match[str]) -> str:
    high, low = pair.groups()
    return bytes.fromhex(high + low).decode("utf-16-be")
