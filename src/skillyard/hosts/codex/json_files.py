"""How Codex reads JSON: with no comment, trailing comma or byte-order mark."""

import json
import re
from collections.abc import Collection, Iterator

from skillyard import limits
from skillyard.core.config.reader import ConfigReader
from skillyard.errors import FileError, LimitError, Place
from skillyard.formats.tree import Map, from_plain
from skillyard.hosts.codex.encoding import decoded

# What may stand between a key and a value, or between a value and the next key.
_GAP = re.compile(r"[\s:,]*")


def read_object(reader: ConfigReader, path: str, once: Collection[str] = ()) -> Map:
    """Raises FileError if Codex cannot use the file, as when it repeats a key in `once`."""
    from skillyard.core.config.document import parse_plain

    text = _text(reader, path)
    _outline(text, path, once)  # Our own parser would let comments and trailing commas through.
    content: Map = parse_plain(text, path)
    return content


def read_outline(reader: ConfigReader, path: str, once: Collection[str] = ()) -> Map:
    """Like `read_object`, and much faster, but each value is all at the line of its top key."""
    return _outline(_text(reader, path), path, once)


def _text(reader: ConfigReader, path: str) -> str:
    return decoded(reader.environment.files.read(path, limits.CONFIG_BYTES, reader.stamps), path)


def _outline(text: str, path: str, once: Collection[str]) -> Map:
    try:
        if not isinstance(json.loads(text), dict):
            raise FileError("field_type", "the file is not a JSON object", Place(path, 1))
        content = Map()
        for key, value, place in _members(text, path):
            if key in content and key in once:
                raise FileError("json_invalid", f"`{key}` is given twice", place, "keep one")
            content.put(key, from_plain(value, place), place)
    except json.JSONDecodeError as error:
        place = Place(path, error.lineno, error.colno)
        help = "correct the syntax here; comments and trailing commas are not allowed"
        raise FileError("json_invalid", "the file is not valid JSON", place, help) from None
    except (RecursionError, ValueError):
        raise LimitError("the file is too deep, or has a huge number", Place(path)) from None
    return content


def _members(text: str, path: str) -> Iterator[tuple[str, object, Place]]:
    """The keys and values at the top of a valid object, with any repeats."""
    decoder = json.JSONDecoder()
    line = 1
    counted = 0
    offset = _after_gap(text, text.index("{") + 1)
    while text[offset] != "}":
        line += text.count("\n", counted, offset)
        counted = offset
        key, offset = decoder.raw_decode(text, offset)
        value, offset = decoder.raw_decode(text, _after_gap(text, offset))
        yield key, value, Place(path, line)
        offset = _after_gap(text, offset)


def _after_gap(text: str, offset: int) -> int:
    gap = _GAP.match(text, offset)
    return gap.end() if gap else offset
