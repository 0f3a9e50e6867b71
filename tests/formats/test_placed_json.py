import json

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from skillyard import limits
from skillyard.formats.placed_json import parse_sound
from skillyard.formats.tree import Map, Seq
from tests.formats.test_jsonc import VALUES, parse

GAPS = st.text(" \t\r\n", max_size=3)


@st.composite
def texts(draw):
    comma = f"{draw(GAPS)},{draw(GAPS)}"
    colon = f"{draw(GAPS)}:{draw(GAPS)}"
    text = json.dumps(draw(VALUES), separators=(comma, colon), ensure_ascii=draw(st.booleans()))
    return draw(GAPS) + text + draw(GAPS)


def with_places(tree):
    if isinstance(tree, Map):
        return [(key, tree.place(key), with_places(value)) for key, value in tree.items()]
    if isinstance(tree, Seq):
        return [(place, with_places(value)) for value, place in tree.with_places()]
    return repr(tree)


@given(texts())
@example('{"a": [1, {"b": 2}], "c": -1.5E+3,\n "a": [[], "\\"[", "\\\\"], "d": null}')
@example("[" * limits.NESTING + "]" * limits.NESTING)
def test_values_and_places_are_those_of_the_full_parser(text):
    assert with_places(parse_sound(text, "f")) == with_places(parse(text))


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[1,]",
        "[1] // note",
        "[NaN]",
        "[-Infinity]",
        "\ufeff{}",
        '["a\nb"]',
        pytest.param("[" * (limits.NESTING + 1) + "]" * (limits.NESTING + 1), id="past our limit"),
        pytest.param("[" * 100_000, id="past the limit of recursion"),
    ],
)
def test_any_other_text_is_left_to_the_full_parser(text):
    with pytest.raises(ValueError):
        parse_sound(text, "f")
