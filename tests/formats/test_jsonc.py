import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillyard.core.config.document import Lines, parse_document
from skillyard.core.config.substitution import Expansion
from skillyard.errors import FileError
from skillyard.formats.tree import shown

VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
)


def parse(text, **variables):
    return parse_document(Expansion(text, variables, lambda name, offset: ""), Lines(text, "f"))


@given(VALUES)
def test_json_with_comments_between_its_tokens_reads_as_json(value):
    assert parse(json.dumps(value, separators=(" /* , */ ,// }\n", "/**/:\r\n"))) == value


@pytest.mark.parametrize(
    ("text", "place", "words"),
    [
        ('{\n  "a": 1\n  "b": 2\n}', "f:3:3", "expected `,` or `}`"),
        ("\ufeff{'a': 1}", "f:1:2", "a single quote"),
        ('{"a": \u201cb\u201d}', "f:1:7", "a curly quote"),
        ('{"a": "C:\\Users"}', "f:1:7", "backslash"),
        ('{"a": 1} x', "f:1:10", "expected the end of the file"),
        ("// nothing\n", "f:2:1", "found the end of the file"),
        ("[1,,]", "f:1:4", "expected a value"),
    ],
)
def test_a_syntax_error_names_its_place_and_cause(text, place, words):
    with pytest.raises(FileError) as raised:
        parse(text)
    assert str(raised.value.place) == place
    assert words in raised.value.message


def test_places_and_printable_text_survive_substitution():
    config = parse('{{env:RAW},\n"k{env:A}": "{env:A}", "b": "c"}', RAW='"x":\n\n"y"', A="secret")
    assert config == {"x": "y", "ksecret": "secret", "b": "c"}
    assert [shown(key) for key in config] == ["{env:RAW}", "k{env:A}", "b"]
    assert [shown(value) for value in config.values()] == ["{env:RAW}", "{env:A}", "c"]
    assert str(config.place("b")) == "f:2:24"
