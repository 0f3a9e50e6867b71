"""Showing a change, and combining two changes to one text."""

from collections.abc import Sequence
from difflib import SequenceMatcher, unified_diff
from itertools import pairwise


def diff(path: str, old: str | None, new: str | None) -> str:
    """A unified diff. None stands for a file that is absent."""
    before, after = ("/dev/null" if text is None else path for text in (old, new))
    old_lines, new_lines = (old or "").splitlines(), (new or "").splitlines()
    lines = unified_diff(old_lines, new_lines, before, after, n=2, lineterm="")
    return "".join(f"{line}\n" for line in lines)


def merge(base: Sequence[str], ours: Sequence[str], theirs: Sequence[str]) -> str | None:
    """Both sides' changes to `base`, or None where they touch the same pieces."""
    changes = sorted({*_changes(base, ours), *_changes(base, theirs)})
    if any(later[0] <= earlier[1] for earlier, later in pairwise(changes)):
        return None
    merged = list(base)
    for start, end, text in reversed(changes):
        merged[start:end] = [text]
    return "".join(merged)


def _changes(base: Sequence[str], changed: Sequence[str]) -> list[tuple[int, int, str]]:
    steps = SequenceMatcher(None, base, changed, autojunk=len(base) > 5_000).get_opcodes()
    return [(i, j, "".join(changed[k:m])) for tag, i, j, k, m in steps if tag != "equal"]
