"""TOML as a tree that knows the line of each key."""

import re
from collections.abc import Iterator
from typing import Any

from skillyard.errors import FileError, Place
from skillyard.formats.tree import Map, Seq

_LONG_STRING = r'"""(?:[^"\\]++|\\.|"(?!""))*+"{3,5}'  # """two lines"""
_LONG_LITERAL = r"'''.*?'{3,5}"  # '''two lines'''
_STRING = r'"(?:[^"\\]++|\\.)*+"'  # "a \" b"
_LITERAL = r"'[^']*+'"  # 'C:\a'
_BARE = r"""[^\s"'#=,\[\]{}]++"""  # a.b, 1.5 and true
_TIME = r" \d\d:[^\s#,\]}]++"  # What follows the date in 2027-01-02 10:00:00
_TOKEN = rf"(?s)#[^\n]*+|{_LONG_STRING}|{_LONG_LITERAL}|{_STRING}|{_LITERAL}|{_BARE}(?:{_TIME})?|\S"

# The keys and indexes that lead to a value.
_UNSEEN = {
    "\u00a0": "a non-breaking space stands where TOML needs a space",
    "\r": "a line ends in a bare CR",
}
_Route = tuple[str | int, ...]


def parse_toml(text: str, path: str) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(text.removeprefix("\ufeff"))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        place = Place(path, text.count("\n") + 1)
        if found := re.search(r" \(at line (\d+), column (\d+)\)", str(error)):
            place = Place(path, int(found[1]), int(found[2]))
        problem = _unseen_cause(text, place) or str(error).partition(" (at ")[0]
        raise FileError("toml_invalid", problem, place, "correct the syntax here") from None


def _unseen_cause(text: str, place: Place) -> str | None:
    """For a fault at a character that an editor does not show."""
    if not (place.line and place.column):
        return None
    line = text.removeprefix("\ufeff").replace("\r\n", "\n").split("\n")[place.line - 1]
    return _UNSEEN.get(line[place.column - 1 : place.column])


def parse_placed_toml(text: str, path: str) -> Map:
    plain = parse_toml(text, path)
    return _table(plain, (), _Places(text.removeprefix("\ufeff"), path).found)


def _table(plain: dict[str, Any], route: _Route, places: dict[_Route, Place]) -> Map:
    table = Map()
    for key, value in plain.items():
        table.put(key, _placed(value, (*route, key), places), places[(*route, key)])
    return table


def _placed(value: Any, route: _Route, places: dict[_Route, Place]) -> Any:
    if isinstance(value, dict):
        return _table(value, route, places)
    if not isinstance(value, list):
        return value
    array = Seq()
    for index, item in enumerate(value):
        array.add(_placed(item, (*route, index), places), places[(*route, index)])
    return array


class _Places:
    """Finds where each key and item first appears in valid TOML, since tomllib keeps no lines."""

    def __init__(self, text: str, path: str) -> None:
        self.found: dict[_Route, Place] = {}
        self._tokens = _tokens(text, path)
        self._table_counts: dict[_Route, int] = {}
        self._advance()
        table: _Route = ()
        while self._token:
            if self._token == "[":
                table = self._header()
            else:
                self._pair(table)

    def _advance(self) -> None:
        self._token, self._place = next(self._tokens, ("", Place()))

    def _header(self) -> _Route:
        place = self._place
        self._advance()
        is_array = self._token == "["
        if is_array:
            self._advance()
        *outer, last = self._keys("]")
        route: _Route = ()
        for key in outer:
            route = self._noted((*route, key), place)
            if route in self._table_counts:
                route = (*route, self._table_counts[route] - 1)
        route = self._noted((*route, last), place)
        if not is_array:
            return route
        self._advance()
        index = self._table_counts.get(route, 0)
        self._table_counts[route] = index + 1
        return self._noted((*route, index), place)

    def _pair(self, route: _Route) -> None:
        place = self._place
        for key in self._keys("="):
            route = self._noted((*route, key), place)
        self._value(route)

    def _value(self, route: _Route) -> None:
        opening = self._token
        self._advance()
        if opening not in ("[", "{"):
            return
        index = 0
        while self._token not in ("]", "}"):
            if self._token == ",":
                self._advance()
            elif opening == "{":
                self._pair(route)
            else:
                self._value(self._noted((*route, index), self._place))
                index += 1
        self._advance()

    def _keys(self, end: str) -> list[str]:
        """The parts of a dotted key, up to and over the token `end`."""
        keys: list[str] = []
        while self._token != end:
            keys += _key_parts(self._token)
            self._advance()
        self._advance()
        return keys

    def _noted(self, route: _Route, place: Place) -> _Route:
        self.found.setdefault(route, place)
        return route


def _tokens(text: str, path: str) -> Iterator[tuple[str, Place]]:
    line = 1
    counted = 0
    for token in re.finditer(_TOKEN, text):
        line += text.count("\n", counted, token.start())
        counted = token.start()
        if not token[0].startswith("#"):
            yield token[0], Place(path, line)


def _key_parts(token: str) -> list[str]:
    if not token.startswith(('"', "'")):
        return [part for part in token.split(".") if part]
    if "\\" in token:
        return list(parse_toml(f"{token} = 0", ""))
    return [token[1:-1]]
