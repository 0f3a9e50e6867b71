"""Parsed JSON or YAML that remembers where each key and item was written."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from skillyard import limits
from skillyard.errors import NOWHERE, Place

# JavaScript takes a key for an array index only if its number is below this.
_INDEX_LIMIT = 2**32 - 1
_INDEX_DIGITS = len(str(_INDEX_LIMIT))
# `bool` comes first, because a bool is an int too.
_KIND_NAMES = {bool: "a boolean", int: "a number", float: "a number", str: "text", list: "a list"}


class Map(dict[str, Any]):
    """An object, with the place of each key."""

    __slots__ = ("places",)

    def __init__(self) -> None:
        self.places: dict[str, Place] = {}

    @classmethod
    def of(cls, key: str, value: Any, place: Place) -> "Map":
        single = cls()
        single.put(key, value, place)
        return single

    def put(self, key: str, value: Any, place: Place) -> None:
        self[key] = value
        self.places[key] = place

    def place(self, key: str) -> Place:
        return self.places.get(key, NOWHERE)

    def entries(self) -> Iterator[tuple[str, Any, Place]]:
        """Keys in JavaScript's order: array indexes ascending, then the rest as written."""
        for key in sorted(self, key=_index_rank):
            yield key, self[key], self.places[key]

    def section(self, key: str) -> "Map":
        """The object under `key`; an empty one if there is none."""
        value = self.get(key)
        return value if isinstance(value, Map) else Map()

    def listed(self, key: str) -> list[tuple[Any, Place]]:
        """The items of the array under `key`; none if it is not an array."""
        value = self.get(key)
        return value.with_places() if isinstance(value, Seq) else []


class Seq(list[Any]):
    """An array, with the place of each item."""

    __slots__ = ("places",)

    def __init__(self) -> None:
        self.places: list[Place] = []

    @classmethod
    def of(cls, items: list[tuple[Any, Place]]) -> "Seq":
        sequence = cls()
        for item, place in items:
            sequence.add(item, place)
        return sequence

    def add(self, value: Any, place: Place) -> None:
        self.append(value)
        self.places.append(place)

    def with_places(self) -> list[tuple[Any, Place]]:
        return list(zip(self, self.places, strict=True))


class Opaque(NamedTuple):
    """A value that a tree does not hold as it is, such as a YAML date."""

    kind: str
    text: str


class Substituted(str):
    """Text that came through `{env:}` or `{file:}`, and so may be a secret."""

    written: str


def substituted(text: str, written: str) -> str:
    """`text`, marked with the form in which it was written, if that differs."""
    if text == written:
        return text
    marked = Substituted(text)
    marked.written = written
    return marked


def shown(text: str) -> str:
    """The form of a config string that is safe to print: as the user wrote it."""
    return text.written if isinstance(text, Substituted) else text


def from_plain(value: Any, place: Place, levels: int = limits.NESTING) -> Any:
    """A tree for plain JSON data, all of it said to be at one place. It ends after `levels`."""
    if not isinstance(value, list | dict):
        return value
    if levels < 0:
        return Opaque("a value that is nested too deeply", "...")
    if isinstance(value, list):
        return Seq.of([(from_plain(item, place, levels - 1), place) for item in value])
    mapping = Map()
    for key, item in value.items():
        mapping.put(key, from_plain(item, place, levels - 1), place)
    return mapping


def reconciled(old: Any, new: Any, place: Place) -> Any:
    """The plain data `new` as a tree. What is unchanged from `old` keeps its place there."""
    if isinstance(old, Seq) and isinstance(new, list):
        return _reconciled_list(old, new, place)
    if isinstance(old, Map) and isinstance(new, dict):
        return _reconciled_map(old, new, place)
    # Equal text stays the same object, which may be `Substituted`. True equals 1, but is not it.
    if old == new and not isinstance(old, bool):
        return old
    return from_plain(new, place)


def _reconciled_list(old: Seq, new: list[Any], place: Place) -> Seq:
    sequence = Seq()
    for item in new:
        if item in old:
            index = old.index(item)
            sequence.add(old[index], old.places[index])
        else:
            sequence.add(from_plain(item, place), place)
    return sequence


def _reconciled_map(old: Map, new: dict[str, Any], place: Place) -> Map:
    mapping = Map()
    for key, value in new.items():
        # The key of a list or an object stays where it is when only something inside changes.
        is_kept = key in old and (old[key] == value or isinstance(value, dict | list))
        key_place = old.place(key) if is_kept else place
        mapping.put(key, reconciled(old.get(key), value, place), key_place)
    return mapping


def to_plain(value: Any) -> Any:
    """A tree as plain JSON data."""
    if isinstance(value, Opaque):
        return value.text
    if isinstance(value, dict):
        return {key: to_plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [to_plain(item) for item in value]
    return value


def overlaid(base: Map, top: Map) -> Map:
    """`top`'s keys replace `base`'s. A key keeps its first position."""
    result = Map()
    result.update(base | top)
    result.places = base.places | top.places
    return result


def merged(base: Map, top: Map) -> Map:
    """Like `overlaid`, but two objects under one key merge in turn."""
    result = overlaid(base, top)
    for key, value in top.items():
        if isinstance(value, Map) and isinstance(base.get(key), Map):
            result[key] = merged(base[key], value)
    return result


def kind_of(value: object) -> str:
    """A value's type in a user's words."""
    if value is None:
        return "null"
    if isinstance(value, Opaque):
        return value.kind
    for kind, name in _KIND_NAMES.items():
        if isinstance(value, kind):
            return name
    return "a mapping"


def _index_rank(key: str) -> int:
    """An array index ranks as its number. All other keys rank last and equal."""
    is_number = len(key) <= _INDEX_DIGITS and key.isascii() and key.isdigit()
    if is_number and key == str(int(key)):  # "01" is no index.
        return min(int(key), _INDEX_LIMIT)
    return _INDEX_LIMIT
