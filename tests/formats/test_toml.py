"""The line of each key and item in TOML."""

import tomllib

import tomlkit
from hypothesis import given
from hypothesis import strategies as st

from skillyard.formats.toml import parse_placed_toml

TEXT = """\
# b = 1
a = '''
[b]
'''
"b" . 'c.d' = [
  2027-01-02 10:00:00, # ] "
  { e = "#\\"" , f.g = [[]] },
]
[[h.i]]
path = "/h/i"
[[h.i]]
[h.i."\\u006a"]
k = \"\"\"x\"\"\"\"
l = 1.5
"""
WORDS = st.text("ab.#\"'\\[]=, \né", max_size=4)
VALUES = st.recursive(
    WORDS | st.integers(0, 9) | st.booleans(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=8,
)


def test_a_key_is_at_its_own_line_whatever_else_mentions_it():
    table = parse_placed_toml("\ufeff" + TEXT.replace("\n", "\r\n"), "x.toml")
    assert {key: place.line for key, place in table.places.items()} == {"a": 2, "b": 5, "h": 9}
    assert [place.line for place in table["b"]["c.d"].places] == [6, 7]
    assert [place.line for place in table["h"]["i"].places] == [9, 11]
    assert table["h"]["i"][1]["j"].place("l").line == 14


@given(st.dictionaries(WORDS, VALUES, max_size=4))
def test_any_document_gives_the_values_of_the_plain_parser(document):
    text = tomlkit.dumps(document)
    assert parse_placed_toml(text, "x.toml") == tomllib.loads(text)
