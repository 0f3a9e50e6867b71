"""The three-way rule: what is there, what Skillyard put there, and what is wanted."""

import os
from collections.abc import Callable, Container, Mapping
from typing import NamedTuple

from skillyard.features.share.slots import Folder
from skillyard.formats.bundle import Bundle, File
from skillyard.formats.differences import merge

# From a file's name, the edited file and the wanted one, to both in one. None on a conflict.
Merge = Callable[[str, File, File], File | None]


class Reconciled(NamedTuple):
    """The writes that lead to what is wanted, and the files whose edits stand in the way."""

    changes: dict[str, File | None]
    edited: list[str]


def reconcile(
    slot: Folder,
    placed: Mapping[str, str],
    wanted: Bundle,
    *,
    exact: Container[str] = (),
    merge: Merge | None = None,
) -> Reconciled:
    """`placed` has the hashes of what Skillyard put there. Only such a file is ever replaced.

    Line ends do not count, except in the files named in `exact`.
    """
    names = sorted({*placed, *wanted})
    present = slot.read(names)
    changes: dict[str, File | None] = {}
    edited = []
    for name in names:
        ours = present.get(name)
        theirs = wanted.get(name)
        if ours and theirs and ours.hash == theirs.hash:
            # Windows has no run bits.
            is_executable = (ours if os.name == "nt" else theirs).is_executable
            content = theirs.content if name in exact else ours.content
            result: File | None = File(content, is_executable, theirs.mask)
        elif ours is None or ours.hash == placed.get(name):
            result = theirs
        else:
            result = merge(name, ours, theirs) if merge and theirs else None
            if result is None:
                edited.append(name)
                continue
        if result != ours:
            changes[name] = result
    return Reconciled(changes, edited)


def with_new_line_ends(old: Bundle, new: Bundle) -> set[str]:
    """The files of which nothing but the line ends has changed."""
    both = old.keys() & new.keys()
    return {n for n in both if old[n].data != new[n].data and old[n].hash == new[n].hash}


def has_crlf(files: Bundle) -> bool:
    return any(_uses_crlf(file) for file in files.values() if b"\0" not in file.data)


def merged_file(base: File | None, ours: File, theirs: File) -> File | None:
    """Both sides' changes. None if they conflict or are not text."""
    if not base or any(b"\0" in file.data for file in (base, ours, theirs)):
        return None
    # Latin-1 carries any bytes through unchanged.
    texts = (file.data.replace(b"\r\n", b"\n").decode("latin-1") for file in (base, ours, theirs))
    text = merge(*(text.splitlines(keepends=True) for text in texts))
    if text is None:
        return None
    # Line ends merge too: theirs if they changed them, and else ours.
    styled_by = theirs if _uses_crlf(theirs) != _uses_crlf(base) else ours
    if _uses_crlf(styled_by):
        text = text.replace("\n", "\r\n")
    return theirs._replace(content=text.encode("latin-1"))


def _uses_crlf(file: File) -> bool:
    return b"\r\n" in file.data
