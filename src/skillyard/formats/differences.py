"""Showing a change, and combining two changes to one text."""

from collections.abc import Sequence
from difflib import SequenceMatcher, unified_diff
from itertools import pairwise
from typing import NamedTuple

# Above this many pieces, difflib may skip the very common ones. That is less exact, but faster.
_MAX_EXACT_PIECES = 5_000


class _Edit(NamedTuple):
    """The pieces of the base from `start` to `end` are replaced with `text`."""

    start: int
    end: int
    text: str


def diff(path: str, old: str | None, new: str | None) -> str:
    """A unified diff. None stands for a file that is absent."""
    lines = unified_diff(
        (old or "").splitlines(),
        (new or "").splitlines(),
        fromfile="/dev/null" if old is None else path,
        tofile="/dev/null" if new is None else path,
        n=2,
        lineterm="",
    )
    return "".join(f"{line}\n" for line in lines)


def merge(base: Sequence[str], ours: Sequence[str], theirs: Sequence[str]) -> str | None:
    """A three-way merge of texts that are split into pieces, such as lines.

    Returns None if the two sides change the same pieces, or neighbouring ones, in different ways.
    """
    edits = sorted(_edits(base, ours) | _edits(base, theirs))
    if any(later.start <= earlier.end for earlier, later in pairwise(edits)):
        return None
    merged = list(base)
    for edit in reversed(edits):
        merged[edit.start : edit.end] = [edit.text]
    return "".join(merged)


def _edits(base: Sequence[str], changed: Sequence[str]) -> set[_Edit]:
    matcher = SequenceMatcher(None, base, changed, autojunk=len(base) > _MAX_EXACT_PIECES)
    return {
        _Edit(start, end, "".join(changed[new_start:new_end]))
        for tag, start, end, new_start, new_end in matcher.get_opcodes()
        if tag != "equal"
    }
