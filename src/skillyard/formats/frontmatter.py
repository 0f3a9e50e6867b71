"""Markdown frontmatter, split as gray-matter splits it, with a repair for unquoted colons."""

import json
import re
from typing import Any, NamedTuple

from skillyard.errors import FileError, LimitError, Place
from skillyard.formats import yaml
from skillyard.formats.tree import Map, from_plain

_FENCE = "---"
_REPAIRABLE_BLOCK = r"(?s)---\r?\n(?P<lines>.*?)\r?\n---"
_KEY = r"[a-zA-Z_][a-zA-Z0-9_]*"
_UNQUOTED_WITH_COLON = r"""[^"':].*?:.*|:.*"""
# description: Use when: the build fails
_REPAIRABLE_LINE = rf"(?P<key>{_KEY})\s*:\s*+(?P<value>{_UNQUOTED_WITH_COLON})"


class Document(NamedTuple):
    """`data` is None without frontmatter. `repaired` is where it failed before the repair."""

    data: Any
    body: str
    repaired: Place | None = None

    @property
    def fields(self) -> Map:
        return self.data if isinstance(self.data, Map) else Map()


def parse(text: str, path: str | None = None) -> Document:
    """Split and parse `text`. If that fails, repair it and try once more."""
    try:
        return _parse(text.removeprefix("\ufeff"), path)
    except LimitError:
        raise
    except FileError as error:
        repaired, inserted = repair(text)
        if repaired == text:
            raise
        return _parse(repaired, path, inserted)._replace(repaired=error.place)


def repair(text: str) -> tuple[str, tuple[int, ...]]:
    """Turn each unquoted value with a colon into a block scalar, on a line of its own.

    Returns the new text and the numbers of the inserted lines.
    """
    block = re.match(_REPAIRABLE_BLOCK, text)
    if not block:
        return text, ()
    lines: list[str] = []
    inserted: list[int] = []
    for line in re.split(r"\r?\n", block["lines"]):
        if entry := re.fullmatch(_REPAIRABLE_LINE, line):
            lines.append(f"{entry['key']}: |-")
            lines.append(f"  {entry['value'].strip()}")
            inserted.append(len(lines))
        else:
            lines.append(line)
    start, end = block.span("lines")
    return text[:start] + "\n".join(lines) + text[end:], tuple(inserted)


def _parse(text: str, path: str | None, inserted: tuple[int, ...] = ()) -> Document:
    if not text.startswith(_FENCE) or text.startswith("----"):
        return Document(None, text)
    head, _, body = text.removeprefix(_FENCE).partition("\n---")
    body = body.removeprefix("\r").removeprefix("\n")
    # gray-matter takes whatever follows the opening fence for the name of a language.
    label, _, _ = head.partition("\n")
    block = head.removeprefix(label)
    language = label.strip()
    if language.lower() in ("", "yaml", "yml") or _has_only_comments(block):
        data = yaml.parse(block, path, inserted)
        return Document(Map() if data is None else data, body)
    place = Place(path, line=1, column=len(_FENCE) + 1)
    return Document(_parse_other(language, block, place), body)


def _has_only_comments(block: str) -> bool:
    lines = (line.strip() for line in block.split("\n"))
    return all(not line or line.startswith("#") for line in lines)


def _parse_other(language: str, block: str, place: Place) -> Any:
    if language.lower() in ("js", "javascript"):
        problem = "the host would run this frontmatter as JavaScript; Skillyard never does"
        raise FileError("frontmatter_javascript", problem, place, "rewrite it as YAML")
    if language != "json":
        help = "put `---` alone on the first line, and each field on a line of its own"
        raise FileError("frontmatter_fence", "text follows the opening `---`", place, help)
    try:
        return from_plain(json.loads(block), place)
    except (ValueError, RecursionError) as error:
        raise FileError("json_invalid", f"the frontmatter is not JSON: {error}", place) from None
