"""Matches a path against a glob, one segment at a time, in time that no pattern can blow up."""

import re
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase, translate

_ESCAPED = r"\\(.)"


def segments_of(pattern: str) -> list[str]:
    """The segments of a glob, as `fnmatch` spells them."""
    pattern = re.sub(_ESCAPED, lambda char: _literal(char[1]), pattern.replace("[^", "[!"))
    return re.split("/+", pattern)


def _literal(char: str) -> str:
    return f"[{char}]" if char in "*?[" else char


def matches(segments: Sequence[str], path: str, *, dot: bool) -> bool:
    """`dot` lets wildcards match a name that starts with a dot."""
    names = path.split("/")
    if len(names) != len(segments) and "**" not in segments:
        return False
    # How many names the segments so far may have used up.
    counts = {0}
    for position, segment in enumerate(segments, 1):
        is_last = position == len(segments)
        reached = set(counts) if segment == "**" and not is_last else set()
        for count, name in enumerate(names):
            may_start = count in counts or (segment == "**" and count in reached)
            if may_start and _matches_name(segment, name, dot):
                reached.add(count + 1)
        counts = reached
    return len(names) in counts


def name_matcher(segments: Sequence[str]) -> Callable[[str], object]:
    """A quick test of one name against any of these. No wildcard matches a leading dot."""
    forms = (("" if each.startswith(".") else r"(?!\.)") + translate(each) for each in segments)
    return re.compile("|".join(forms) or "(?!)").match


def _matches_name(segment: str, name: str, dot: bool) -> bool:
    if name.startswith(".") and not dot and not segment.startswith("."):
        return False
    return fnmatchcase(name, segment)
