"""A text that two permission patterns both match."""

from itertools import product

from hypothesis import given
from hypothesis import strategies as st

from skillyard.formats.wildcard import common_text, matches

PATTERNS = st.text("ab*?", max_size=4)
TEXTS = ["".join(letters) for size in range(7) for letters in product("ab", repeat=size)]


@given(PATTERNS, PATTERNS)
def test_there_is_one_exactly_when_the_patterns_overlap(one, other):
    text = common_text(one, other)
    if text is None:
        assert not any(matches(one, each) and matches(other, each) for each in TEXTS)
    else:
        assert matches(one, text) and matches(other, text)
