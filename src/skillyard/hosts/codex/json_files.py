"""How Codex reads JSON: with no comment, trailing comma or byte-order mark."""

import json
from collections.abc import Collection
from typing import Any

from skillyard import limits
from skillyard.core.config.document import parse_plain
from skillyard.core.config.reader import ConfigReader
from skillyard.errors import FileError, LimitError, Place
from skillyard.formats.tree import Map
from skillyard.records.offers import Cause, Offer


def read_object(reader: ConfigReader, path: str, once: Collection[str] = ()) -> Map:
    """Raises FileError if Codex cannot use the file, as when it repeats a key in `once`."""
    text = _text(reader, path)
    keys = _keys(text, path)
    content = parse_plain(text, path)
    if not isinstance(content, Map):
        raise FileError("field_type", "the file is not a JSON object", Place(path, 1))
    for key in once:
        if keys.count(key) > 1:
            raise FileError(
                "json_invalid", f"`{key}` is given twice", content.place(key), "keep one"
            )
    return content


def refusal(error: FileError) -> Offer:
    """What becomes of an item whose file has this fault."""
    cause = Cause(error.message, error.place, error.help)
    # The host may well read a file that is past our own limits.
    return Offer(entry=None, cause=cause) if isinstance(error, LimitError) else Offer.dropped(cause)


def _text(reader: ConfigReader, path: str) -> str:
    data = reader.environment.files.read(path, limits.CONFIG_BYTES, reader.stamps)
    try:
        text = data.decode()
    except UnicodeDecodeError:
        help = "save it as UTF-8"
        raise FileError("encoding", "the file is not UTF-8", Place(path, 1), help) from None
    if text.startswith("\ufeff"):
        help = "save it as UTF-8 without a BOM"
        raise FileError("encoding", "the file starts with a byte-order mark", Place(path, 1), help)
    return text


def _keys(text: str, path: str) -> list[Any]:
    """The keys at the top, with any repeats. Our own parser would let bad syntax through."""
    try:
        keys = json.loads(text, object_pairs_hook=lambda pairs: [key for key, _ in pairs])
    except json.JSONDecodeError as error:
        place = Place(path, error.lineno, error.colno)
        help = "correct the syntax here; comments and trailing commas are not allowed"
        raise FileError("json_invalid", "the file is not valid JSON", place, help) from None
    except (RecursionError, ValueError):
        raise LimitError(
            "the file is nested too deeply, or has a huge number", Place(path)
        ) from None
    return keys if isinstance(keys, list) else []
