"""Permission patterns: `*` is any run of characters, `?` is one, and the rest is literal."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache

_UNUSUAL = "\1"


class Verbatim(str):
    """A name in the place of a pattern. Its `*` and `?` stand for themselves."""


def normal(text: str) -> str:
    """Both kinds of slash count as the same, in patterns and in what they are matched against."""
    return text.replace("\\", "/")


def is_literal(pattern: str) -> bool:
    return ("*" not in pattern and "?" not in pattern) or isinstance(pattern, Verbatim)


def matches(pattern: str, text: str) -> bool:
    if isinstance(pattern, Verbatim):
        return normal(pattern) == normal(text)
    pattern = normal(pattern)
    text = normal(text)
    # Most patterns are settled without compiling anything.
    if pattern in (text, "*"):
        return True
    if is_literal(pattern):
        return False
    return bool(matcher(pattern)(text))


def common_text(one: str, other: str) -> str | None:
    """A text that both patterns match. Where both leave it open, it is like no real one."""
    # For each pair of positions that can be reached, the text that leads there.
    reached = {(0, 0): ""}
    waiting = [(0, 0)]
    for at, other_at in waiting:
        text = reached[at, other_at]
        for position, added in _steps(one[at : at + 1], other[other_at : other_at + 1]):
            following = (at + position[0], other_at + position[1])
            if following not in reached:
                reached[following] = text + added
                waiting.append(following)
    return reached.get((len(one), len(other)))


def _steps(one: str, other: str) -> Iterator[tuple[tuple[int, int], str]]:
    """How far each of two patterns can go on from these characters, and what both then match."""
    if one == "*":
        yield (1, 0), _UNUSUAL if other == "*" else ""
    if other == "*":
        yield (0, 1), _UNUSUAL if one == "*" else ""
    literals = {one, other} - {"*", "?"}
    if one and other and len(literals) < 2:
        yield (int(one != "*"), int(other != "*")), next(iter(literals), _UNUSUAL)


@lru_cache(maxsize=1024)
def matcher(pattern: str, ignores_case: bool = False) -> Callable[[str], object]:
    """A test for text that has been through `normal`. `git *` also matches a bare `git`."""
    pattern = normal(pattern)
    regex = _regex(pattern)
    if pattern.endswith(" *"):
        regex += "|" + _regex(pattern.removesuffix(" *"))
    flags = re.DOTALL | re.IGNORECASE if ignores_case else re.DOTALL
    return re.compile(regex, flags).fullmatch


def _regex(pattern: str) -> str:
    parts = [_regex_between_stars(part) for part in pattern.split("*")]
    if len(parts) == 1:
        return parts[0]
    first, *inner, last = parts
    # The leftmost place is always right for an inner part. An atomic group never tries another,
    # which keeps a pattern with many stars from taking exponential time.
    middle = "".join(f"(?>.*?{part})" for part in inner)
    return f"{first}{middle}.*{last}"


def _regex_between_stars(part: str) -> str:
    return ".".join(map(re.escape, part.split("?")))
