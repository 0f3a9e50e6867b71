"""Gives places to what Python's own JSON parser reads.

It is several times as quick as `jsonc`, which is left with comments, trailing commas and faults.
"""

import json
import re
from collections.abc import Iterator
from typing import Any, NoReturn

from skillyard import limits
from skillyard.errors import Place
from skillyard.formats.tree import Map, Seq

# In sound JSON, one match for each key and each value: a string, an opening bracket or a word.
_START = r'"(?:[^"\\]++|\\.)*+"|[\[{]|[-\w][-+.\w]*+'


def parse_sound(text: str, path: str) -> Any:
    """The tree of a text that is JSON to the letter. Raises ValueError for any other."""
    try:
        # As pairs, an object keeps a repeated key, and so stays in step with the text.
        value = json.loads(text, object_pairs_hook=tuple, parse_constant=_refuse)
    except RecursionError:
        raise ValueError("nested too deeply") from None
    places = _places(text, path)
    next(places)  # That of the whole value.
    return _placed(value, places, depth=1)


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not JSON")


def _places(text: str, path: str) -> Iterator[tuple[str, int, int]]:
    """Where each key and value starts. None spans two lines, since no string holds a line end."""
    find_starts = re.compile(_START).finditer
    for number, line in enumerate(text.split("\n"), 1):
        for start in find_starts(line):
            yield path, number, start.start() + 1


def _placed(value: Any, places: Iterator[tuple[str, int, int]], depth: int) -> Any:
    if not isinstance(value, (tuple, list)):
        return value
    if depth > limits.NESTING:
        raise ValueError("nested too deeply")
    if isinstance(value, list):
        sequence = Seq()
        for item in value:
            place = Place(*next(places))
            sequence.add(_placed(item, places, depth + 1), place)
        return sequence
    mapping = Map()
    for key, item in value:
        place = Place(*next(places))
        next(places)  # That of the value. A member is at its key.
        mapping.put(key, _placed(item, places, depth + 1), place)
    return mapping
