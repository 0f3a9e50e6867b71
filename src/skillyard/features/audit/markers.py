"""Markers that say where a value came from.

A reader of code reduces every value to text. Where the text cannot be known, a marker stands in
for it, and so travels with the value through variables, pipes and files. NUL characters are
removed from a file before it is read, which keeps its own text apart from the markers.
"""

import re
from collections.abc import Sequence

FETCHED = "\0fetched\0"
DECODED = "\0decoded\0"
ENVIRONMENT = "\0environment\0"
# A step of a path that is known only when the code runs.
UNKNOWN_STEP = "\N{HORIZONTAL ELLIPSIS}"

# Values are cut to this length, or a few lines of `x = x + x` would fill the memory.
MAX_VALUE_CHARS = 2000


def has_marker(text: str) -> bool:
    return "\0" in text


def without_markers(text: str) -> str:
    return re.sub(r"\0\w+\0", "", text)


def joined(parts: Sequence[str | None], separator: str = "") -> str:
    """The parts in a row. One that is not known is None, and leaves a trace beside a slash.

    Without that, `f"{folder}/{name}"` would read as `/`, and `home / name` as all of `~/`.
    """
    texts = [part or "" for part in parts]
    for index, part in enumerate(parts):
        follows_slash = index > 0 and texts[index - 1].endswith("/")
        precedes_slash = index + 1 < len(texts) and texts[index + 1].startswith("/")
        if part is None and (separator or follows_slash or precedes_slash):
            texts[index] = UNKNOWN_STEP
    return separator.join(texts)[:MAX_VALUE_CHARS]
