"""Reads YAML into a tree: as js-yaml 3 does, or with its scalars left as they were written."""

import re
from typing import Any

from skillyard import limits
from skillyard.errors import FileError, LimitError, Place
from skillyard.formats.advice import QUOTE_IT, quoting_advice
from skillyard.formats.tree import Map, overlaid
from skillyard.formats.yaml_scalars import UNQUOTED_VALUE, Schema

_KEY = r"[a-z][a-z-]*+"  # allowed-tools
_DOUBLE_QUOTED = r'"[^"\\\n]*+"'  # "text with no escapes"
_SINGLE_QUOTED = r"'[^'\n]*+'"  # 'text with no quotes'
_UNQUOTED = r"[^\W_][^\n]*+"  # Text that starts with a letter or a digit
_NOT_CONTINUED = r"(?=\n[a-z]|\Z)"  # Another key follows, or nothing does.
# A whole entry on one line, with nothing in it that YAML could take for syntax.
_ONE_LINER = re.compile(
    rf"\n({_KEY}):[ ]++({_DOUBLE_QUOTED}|{_SINGLE_QUOTED}|{_UNQUOTED}){_NOT_CONTINUED}"
)


def parse(
    text: str,
    path: str | None = None,
    inserted: tuple[int, ...] = (),
    schema: Schema = "js-yaml",
) -> Any:
    """The value of `text`. Lines numbered in `inserted`, from 0, are not the file's own."""
    if len(text) > limits.FRONTMATTER_CHARS:
        raise LimitError(f"the frontmatter is over {limits.FRONTMATTER_CHARS:,} characters")
    if "\r" in text:
        text = text.replace("\r\n", "\n").removesuffix("\r")
    if not inserted and (fields := _shortcut(text, path, schema)):
        return fields
    return parse_fully(text, path, inserted, schema)


def parse_fully(
    text: str,
    path: str | None = None,
    inserted: tuple[int, ...] = (),
    schema: Schema = "js-yaml",
) -> Any:
    """Like `parse`, but always through libyaml, which is slow to import."""
    from skillyard.formats.yaml_quirks import load

    # Under `serde`, a block scalar at the very end has no line break of its own.
    if not text.endswith("\n") and schema != "serde":
        text += "\n"
    try:
        return load(text, path, inserted, schema)
    except FileError as error:
        line = next(iter(text.split("\n")[(error.place.line or 1) - 1 :]), "")
        if not inserted and QUOTE_IT in (error.help or "") and quoting_advice(line) != QUOTE_IT:
            error.help = quoting_advice(line)
        raise


def _shortcut(text: str, path: str | None, schema: Schema) -> Map | None:
    """Takes the leading one-line entries without libyaml, which most files then never need.

    It gives None whenever it is in doubt. A property test holds it to `parse_fully`.
    """
    unquoted_value = UNQUOTED_VALUE[schema]
    leading = Map()
    end = 0
    while entry := _ONE_LINER.match(text, end):
        key, value = entry.groups()
        if not value.isprintable() or key in leading or key in ("null", "true", "false"):
            return None
        if value[0] in "'\"":
            value = value[1:-1]
        elif ": " in value or " #" in value or value[-1] in ": ":
            break  # It may hold a comment or a nested key, so libyaml takes over from here.
        else:
            value = unquoted_value(value)
        leading.put(key, value, Place(path, len(leading) + 2, 1))
        end = entry.end()
    if end == 0:
        return None
    if end == len(text):
        return leading
    return _with_rest(leading, text[end:], path, schema)


def _with_rest(leading: Map, text: str, path: str | None, schema: Schema) -> Map | None:
    """The leading entries with those of the remaining `text`, or None if they do not add up."""
    blank_lines = "\n" * len(leading)  # They keep the line numbers right.
    try:
        rest = parse_fully(blank_lines + text, path, (), schema)
    except FileError:
        return None
    if type(rest) is Map and leading.keys().isdisjoint(rest):
        return overlaid(leading, rest)
    return None
