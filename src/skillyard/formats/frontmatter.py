"""Markdown frontmatter as OpenCode reads it: gray-matter's fences, then one repair."""

import json
import re
from typing import Any, NamedTuple

from skillyard.errors import FileError, LimitError, Place
from skillyard.formats import yaml
from skillyard.formats.tree import Map, from_plain

_REPAIRABLE_BLOCK = r"(?s)---\r?\n(.*?)\r?\n---"
_REPAIRABLE_LINE = r"""([a-zA-Z_][a-zA-Z0-9_]*)\s*:\s*+([^"':].*?:.*|:.*)"""


class Document(NamedTuple):
    """`data` is None without frontmatter. `repaired` is the first fault that the repair hid."""

    data: Any
    body: str
    repaired: Place | None = None

    @property
    def fields(self) -> Map:
        return self.data if isinstance(self.data, Map) else Map()


def parse(text: str, path: str | None = None) -> Document:
    """Split and parse `text`. If that fails, quote the values with a colon and try once more."""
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
    """`text` with the host's colon repair applied, and the lines that this inserted."""
    if not (block := re.match(_REPAIRABLE_BLOCK, text)):
        return text, ()
    lines: list[str] = []
    inserted: list[int] = []
    for line in re.split(r"\r?\n", block[1]):
        if entry := re.fullmatch(_REPAIRABLE_LINE, line):
            lines += [f"{entry[1]}: |-", f"  {entry[2].strip()}"]
            inserted.append(len(lines))
        else:
            lines.append(line)
    return text[: block.start(1)] + "\n".join(lines) + text[block.end(1) :], tuple(inserted)


def _parse(text: str, path: str | None, inserted: tuple[int, ...] = ()) -> Document:
    if not text.startswith("---") or text.startswith("----"):
        return Document(None, text)
    head, _, body = text[3:].partition("\n---")
    language = head.partition("\n")[0]
    block, body = head[len(language) :], body.removeprefix("\r").removeprefix("\n")
    if not language or language.strip().lower() in ("", "yaml", "yml") or _is_blank(block):
        data = yaml.parse(block, path, inserted)
        return Document(Map() if data is None else data, body)
    return Document(_parse_other(language.strip(), block, Place(path, 1, 4)), body)


def _is_blank(block: str) -> bool:
    return all(line.strip()[:1] in ("", "#") for line in block.split("\n"))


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
