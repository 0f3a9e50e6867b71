"""Builds long regular expressions from parts, and judges those that others wrote."""

import re

_REPEATED_GROUP = r"\)[*+{]"  # (a*)*
_VERBOSE = r"\(\?[a-z]*x"  # After (?x), a space could hide a repeated group.
_MOST_STEPS = 10**6


def any_of(*patterns: str) -> str:
    """A group that matches any one of the patterns. They are tried in this order."""
    return f"(?:{'|'.join(patterns)})"


def could_take_long(pattern: str, text: str) -> bool:
    """A cautious guess, made before a search, since a search cannot be given a time limit."""
    if re.search(any_of(_REPEATED_GROUP, _VERBOSE), pattern):
        return True
    repeats = sum(map(pattern.count, "*+{"))
    forks = sum(map(pattern.count, "?|"))
    steps: int = (len(text) + 1) ** repeats * 2**forks
    return steps > _MOST_STEPS
