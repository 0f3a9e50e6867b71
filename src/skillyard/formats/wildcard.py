"""Permission patterns: `*` is any run of characters, `?` is one, and the rest is literal."""

import re
from collections.abc import Callable
from functools import lru_cache


def normal(text: str) -> str:
    return text.replace("\\", "/")


def is_literal(pattern: str) -> bool:
    return "*" not in pattern and "?" not in pattern


def matches(pattern: str, text: str) -> bool:
    pattern, text = normal(pattern), normal(text)
    return pattern in (text, "*") or (not is_literal(pattern) and bool(matcher(pattern)(text)))


@lru_cache(maxsize=1024)
def matcher(pattern: str) -> Callable[[str], object]:
    """A test for text that has been through `normal`. `git *` also matches a bare `git`."""
    forms = [pattern, pattern[:-2]] if pattern.endswith(" *") else [pattern]
    return re.compile("|".join(_regex(normal(form)) for form in forms), re.DOTALL).fullmatch


def _regex(pattern: str) -> str:
    first, *rest = (".".join(map(re.escape, part.split("?"))) for part in pattern.split("*"))
    if not rest:
        return first
    # The leftmost place is always right for an inner part, so it need never be tried again.
    return first + "".join(f"(?>.*?{part})" for part in rest[:-1]) + f".*{rest[-1]}"
