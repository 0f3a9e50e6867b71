"""Groups a change's new files into renames, and checks that each has somewhere to go."""

import os
from functools import cache

from skillyard.core.changes.change import Change
from skillyard.errors import FileError, Place
from skillyard.system.walk import Walk


def plan_moves(change: Change) -> dict[str, list[str]]:
    """The files that one rename puts in place, by its target: a file, or a whole new folder.

    So no host ever sees half of a new skill.
    """
    deleted = {path for path, edit in change.edits.items() if edit.new is None}

    @cache
    def new_folder_above(folder: str) -> str | None:
        if os.path.lexists(folder) and folder not in deleted:
            return None
        return new_folder_above(os.path.dirname(folder)) or folder

    moves: dict[str, list[str]] = {}
    for path, edit in change.edits.items():
        if edit.new is not None:
            moves.setdefault(new_folder_above(os.path.dirname(path)) or path, []).append(path)
    for folder in {os.path.dirname(path) for path in (*moves, *deleted)}:
        _require_writable_folder(folder)
    for target in moves:
        edit_there = change.edits.get(target)
        if edit_there and edit_there.old is None and os.path.lexists(target):
            _require_vacated(target, deleted)
    return moves


def _require_writable_folder(folder: str) -> None:
    if not os.path.isdir(folder):
        problem = "this stands where a folder must go"
        raise FileError("name_taken", problem, Place(folder), "move it away")
    if not os.access(folder, os.W_OK):
        raise FileError("read_only", "this folder is read-only", Place(folder), "make it writable")


def _require_vacated(target: str, deleted: set[str]) -> None:
    """A folder may stand there whose files all go, or a file that differs in case and goes."""
    if os.path.isdir(target):
        walk = Walk(target, follow_links=False)
        inside = {os.path.join(folder, name) for folder, _, names, _ in walk for name in names}
        is_vacated = inside <= deleted and not walk.links
    else:
        is_vacated = target.casefold() in map(str.casefold, deleted)
    if not is_vacated:
        problem = "this stands where a file must go"
        raise FileError("name_taken", problem, Place(target), "move it away")
