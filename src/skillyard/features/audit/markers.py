"""Markers that say where a value came from.

A reader of code reduces every value to text. Where the text cannot be known, a marker stands in
for it, and so travels with the value through variables, pipes and files. NUL characters are
removed from a file before it is read, which keeps its own text apart from the markers.
"""

import re

FETCHED = "\0fetched\0"
DECODED = "\0decoded\0"
ENVIRONMENT = "\0environment\0"

# Values are cut to this length, or a few lines of `x = x + x` would fill the memory.
MAX_VALUE_CHARS = 2000


def has_marker(text: str) -> bool:
    return "\0" in text


def without_markers(text: str) -> str:
    return re.sub(r"\0\w+\0", "", text)
