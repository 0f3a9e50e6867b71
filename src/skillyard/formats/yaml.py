"""YAML as OpenCode's parser, js-yaml 3, reads it."""

import re
from typing import Any

from skillyard import limits
from skillyard.errors import FileError, LimitError, Place
from skillyard.formats.tree import Map, overlaid
from skillyard.formats.yaml_scalars import typed

# A whole entry on one line, with nothing in it that YAML could take for syntax.
_ONE_LINER = re.compile(
    r"""\n([a-z][a-z-]*+):[ ]++("[^"\\\n]*+"|'[^'\n]*+'|[^\W_][^\n]*+)(?=\n[a-z]|\Z)"""
)


def parse(text: str, path: str | None = None, inserted: tuple[int, ...] = ()) -> Any:
    """The value of `text`. Lines numbered in `inserted`, from 0, are not the file's own."""
    if len(text) > limits.FRONTMATTER_CHARS:
        raise LimitError(f"the frontmatter is over {limits.FRONTMATTER_CHARS:,} characters")
    text = text.replace("\r\n", "\n").removesuffix("\r") if "\r" in text else text
    return (None if inserted else _shortcut(text, path)) or parse_fully(text, path, inserted)


def parse_fully(text: str, path: str | None = None, inserted: tuple[int, ...] = ()) -> Any:
    from skillyard.formats.yaml_quirks import load

    return load(text if text.endswith("\n") else f"{text}\n", path, inserted)


def _shortcut(text: str, path: str | None) -> Map | None:
    """Takes the leading one-line entries without libyaml, which most files then never need.

    It gives None whenever it is in doubt. A property test holds it to `parse_fully`.
    """
    leading, end = Map(), 0
    while entry := _ONE_LINER.match(text, end):
        key, value = entry.groups()
        if not value.isprintable() or key in leading or key in ("null", "true", "false"):
            return None
        is_quoted = value[0] in "'\""
        if not is_quoted and (": " in value or " #" in value or value[-1] in ": "):
            break
        place = Place(path, len(leading) + 2, 1)
        leading.put(key, value[1:-1] if is_quoted else typed(value), place)
        end = entry.end()
    if end in (0, len(text)):
        return leading
    try:
        rest = parse_fully("\n" * len(leading) + text[end:], path)
    except FileError:
        return None
    return (
        overlaid(leading, rest) if type(rest) is Map and leading.keys().isdisjoint(rest) else None
    )
