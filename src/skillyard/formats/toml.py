"""TOML as a tree that knows the line of each key."""

import re
from bisect import bisect_left
from typing import Any

from skillyard.errors import FileError, Place
from skillyard.formats.tree import Map, Seq, from_plain

# A key, bare or in double quotes.
_KEY = r'"([^"]*)"|([\w-]+)'


def parse_toml(text: str, path: str) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(text.removeprefix("\ufeff"))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        place = Place(path, text.count("\n") + 1)
        if found := re.search(r" \(at line (\d+), column (\d+)\)", str(error)):
            place = Place(path, int(found[1]), int(found[2]))
        problem = str(error).partition(" (at ")[0]
        raise FileError("toml_invalid", problem, place, "correct the syntax here") from None


def parse_placed_toml(text: str, path: str) -> Map:
    return _Placer(text, path).table(parse_toml(text, path), 1)


class _Placer:
    """tomllib keeps no lines, so a key is put at its first mention after its table's."""

    def __init__(self, text: str, path: str) -> None:
        self._path = path
        self._mentions: dict[str, list[int]] = {}
        for number, line in enumerate(text.split("\n"), start=1):
            for quoted, bare in dict.fromkeys(re.findall(_KEY, line.partition("#")[0])):
                self._mentions.setdefault(quoted or bare, []).append(number)

    def table(self, plain: dict[str, Any], start: int) -> Map:
        table = Map()
        for key, value in plain.items():
            count = len(value) if isinstance(value, list) else 1
            lines = self._lines(key, start, count)
            placed = (
                self._array(value, lines)
                if isinstance(value, list)
                else self._value(value, lines[0])
            )
            table.put(key, placed, Place(self._path, lines[0]))
        return table

    def _lines(self, key: str, start: int, count: int) -> list[int]:
        """Up to `count` lines that mention the key. Each table of an array has its own."""
        mentions = self._mentions.get(key, [])
        first = bisect_left(mentions, start)
        return mentions[first : first + count] or [start]

    def _array(self, values: list[Any], lines: list[int]) -> Seq:
        array = Seq()
        for index, value in enumerate(values):
            line = lines[min(index, len(lines) - 1)]
            array.add(self._value(value, line), Place(self._path, line))
        return array

    def _value(self, value: Any, line: int) -> Any:
        if isinstance(value, dict):
            return self.table(value, line)
        return from_plain(value, Place(self._path, line))
