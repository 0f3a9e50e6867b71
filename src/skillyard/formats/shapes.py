"""A small schema language for settings, and the check of a parsed tree against it."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from skillyard.errors import FileError, Place
from skillyard.formats.tree import Map, Seq, Substituted, kind_of, shown

_MAX_QUOTED_CHARS = 12


class Shape:
    def __init__(
        self,
        expected: str,  # How a message names it, such as "a list".
        accepts: Callable[[Any], bool],  # Tests the value itself, but not what is inside it.
        fields: Mapping[str, "Shape"] = {},
        rest: "Shape | None" = None,  # For a list's items, and for the keys that `fields` lacks.
        required: tuple[str, ...] = (),
        options: tuple["Shape", ...] = (),  # The value must fit one of these.
        is_choice: bool = False,  # Whether it is one of a few keywords.
    ) -> None:
        self.expected = expected
        self.accepts = accepts
        self.fields = fields
        self.rest = rest
        self.required = required
        self.options = options
        self.is_choice = is_choice


def _is_number(value: Any) -> bool:
    # `isinstance` would take True for a number.
    return type(value) in (int, float) and abs(value) < float("inf")


def _is_count(value: Any) -> bool:
    return _is_number(value) and value >= 0 and value == int(value)


ANYTHING = Shape("anything", lambda value: True)
TEXT = Shape("text", lambda value: isinstance(value, str))
BOOLEAN = Shape("true or false", lambda value: isinstance(value, bool))
NUMBER = Shape("a number", _is_number)
COUNT = Shape("a whole number", _is_count)
POSITIVE = Shape("a whole number above 0", lambda value: _is_count(value) and value > 0)


def one_of(*choices: str | bool) -> Shape:
    def accepts(value: Any) -> bool:
        return isinstance(value, str | bool) and value in choices

    return Shape(" or ".join(map(_spell_choice, choices)), accepts, is_choice=True)


def _spell_choice(choice: str | bool) -> str:
    return f"`{choice}`" if isinstance(choice, str) else str(choice).lower()


def matching(pattern: str, expected: str) -> Shape:
    def accepts(value: Any) -> bool:
        return isinstance(value, str) and bool(re.fullmatch(pattern, value))

    return Shape(expected, accepts)


def list_of(item: Shape) -> Shape:
    return Shape("a list", lambda value: isinstance(value, list), rest=item)


def map_of(rest: Shape | None, /, *required: str, **fields: Shape) -> Shape:
    """An object with these fields, whose other values have the shape `rest`."""
    return Shape(
        "a mapping",
        lambda value: isinstance(value, dict),
        fields=fields,
        rest=rest,
        required=required,
    )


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
    """Every way in which `value`, called `name`, does not fit `shape`.

    A fault inside a plain list or dict, which knows no places, is at `place`.
    """
    if _fits(value, shape):
        return []
    label = f"`{name}`" if name else "the top level"
    if not shape.accepts(value):
        problem = f"{label} must be {shape.expected}, not {_describe(value, shape)}"
        return [FileError("field_type", problem, place, f"change it to {shape.expected}")]
    if shape.options:
        # The option with the fewest faults is most likely the one that was meant.
        fitting = (option for option in shape.options if option.accepts(value))
        return min((faults(value, option, place, name) for option in fitting), key=len)
    errors = [
        FileError("field_missing", f"{label} needs `{key}`", place, f"add `{key}`")
        for key in shape.required
        if key not in value
    ]
    for key, child, child_place in _children(value, place):
        if child_shape := shape.fields.get(key, shape.rest):
            child_name = f"{name}.{shown(key)}".lstrip(".")
            errors += faults(child, child_shape, child_place, child_name)
    return errors


def _fits(value: Any, shape: Shape) -> bool:
    """Nearly every value does, and is then spared the names and places that a message needs."""
    if shape.options:
        return any(_fits(value, option) for option in shape.options)
    if not shape.accepts(value):
        return False
    if isinstance(value, list):
        return not shape.rest or all(_fits(child, shape.rest) for child in value)
    if not isinstance(value, dict):
        return True
    for key, child in value.items():
        child_shape = shape.fields.get(key, shape.rest)
        if child_shape and not _fits(child, child_shape):
            return False
    return all(key in value for key in shape.required)


def _children(value: Any, place: Place) -> Iterable[tuple[str, Any, Place]]:
    if isinstance(value, list):
        places = value.places if isinstance(value, Seq) else [place] * len(value)
        return [(str(index), item, places[index]) for index, item in enumerate(value)]
    if isinstance(value, Map):
        return value.entries()
    if isinstance(value, dict):
        return [(key, child, place) for key, child in value.items()]
    return ()


def _describe(value: Any, shape: Shape) -> str:
    """A mistyped keyword is worth quoting. Longer text might be a key or a token."""
    is_short_text = isinstance(value, str) and len(value) <= _MAX_QUOTED_CHARS
    if shape.is_choice and (is_short_text or isinstance(value, Substituted)):
        return f"`{shown(value)}`"
    return kind_of(value)
