"""Describes what a host's settings must look like, and finds where a tree departs from that."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from skillyard.errors import FileError, Place
from skillyard.formats.tree import Map, Seq, Substituted, kind_of, shown


class Shape(NamedTuple):
    expected: str
    accepts: Callable[[Any], bool]
    fields: Mapping[str, "Shape"] = {}
    rest: "Shape | None" = None
    required: tuple[str, ...] = ()
    options: tuple["Shape", ...] = ()
    is_choice: bool = False


ANYTHING = Shape("anything", lambda value: True)
TEXT = Shape("text", lambda value: isinstance(value, str))
BOOLEAN = Shape("true or false", lambda value: isinstance(value, bool))
NUMBER = Shape("a number", lambda value: type(value) in (int, float) and abs(value) < float("inf"))
COUNT = Shape("a whole number", lambda v: NUMBER.accepts(v) and v >= 0 and v == int(v))
POSITIVE = Shape("a whole number above 0", lambda value: COUNT.accepts(value) and value > 0)


def one_of(*choices: str | bool) -> Shape:
    expected = " or ".join(f"`{c}`" if isinstance(c, str) else str(c).lower() for c in choices)
    return Shape(expected, lambda v: isinstance(v, str | bool) and v in choices, is_choice=True)


def matching(pattern: str, expected: str) -> Shape:
    return Shape(expected, lambda v: isinstance(v, str) and bool(re.fullmatch(pattern, v)))


def list_of(item: Shape) -> Shape:
    return Shape("a list", lambda value: isinstance(value, Seq), rest=item)


def map_of(rest: Shape | None, /, *required: str, **fields: Shape) -> Shape:
    """An object with these fields, whose other values have the shape `rest`."""
    return Shape("a mapping", lambda value: isinstance(value, Map), fields, rest, required)


def record(*required: str, **fields: Shape) -> Shape:
    """An object whose unknown keys are ignored."""
    return map_of(None, *required, **fields)


def either(*options: Shape) -> Shape:
    return Shape(
        " or ".join(dict.fromkeys(option.expected for option in options)),
        lambda value: any(option.accepts(value) for option in options),
        options=options,
        is_choice=any(option.is_choice for option in options),
    )


TEXTS = list_of(TEXT)
OBJECT = record()


def faults(value: Any, shape: Shape, place: Place, name: str = "") -> list[FileError]:
    """Every way in which `value`, called `name`, departs from `shape`."""
    label = f"`{name}`" if name else "the top level"
    if not shape.accepts(value):
        problem = f"{label} must be {shape.expected}, not {_found(value, shape)}"
        return [FileError("field_type", problem, place, f"change it to {shape.expected}")]
    if shape.options:
        fitting = (option for option in shape.options if option.accepts(value))
        return min((faults(value, option, place, name) for option in fitting), key=len)
    found = [
        FileError("field_missing", f"{label} needs `{key}`", place, f"add `{key}`")
        for key in shape.required
        if key not in value
    ]
    for key, item, item_place in _children(value):
        if inner := shape.fields.get(key, shape.rest):
            found += faults(item, inner, item_place, f"{name}.{shown(key)}".lstrip("."))
    return found


def _children(value: Any) -> Iterable[tuple[str, Any, Place]]:
    if isinstance(value, Seq):
        return zip(map(str, range(len(value))), value, value.places, strict=True)
    return value.entries() if isinstance(value, Map) else ()


def _found(value: Any, shape: Shape) -> str:
    # A mistyped keyword is worth quoting. Other text might be a key or a token.
    is_word = isinstance(value, str) and (isinstance(value, Substituted) or len(value) <= 12)
    return f"`{shown(value)}`" if shape.is_choice and is_word else kind_of(value)
