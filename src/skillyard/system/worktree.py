"""Finds the top of a git checkout without running git."""

import os
from contextlib import suppress

from skillyard.errors import FileError
from skillyard.system.files import read_text
from skillyard.system.paths import ancestors


def find_worktree(start: str) -> str | None:
    """The nearest folder, from `start` upward, whose `.git` git would accept."""
    for folder in ancestors(start):
        marker = os.path.join(folder, ".git")
        if _is_repository(marker):
            return folder
        if os.path.isfile(marker):
            break  # Git passes over a bad folder, but gives up at a bad pointer.
    return None


def main_checkout(worktree: str | None) -> str | None:
    """The checkout that a linked worktree belongs to."""
    with suppress(FileError):
        if worktree and os.path.isfile(marker := os.path.join(worktree, ".git")):
            common = _pointed_to(os.path.join(_pointed_to(marker, "gitdir:"), "commondir"))
            return os.path.dirname(os.path.realpath(common))
    return None


def _is_repository(marker: str) -> bool:
    with suppress(FileError):
        if os.path.isfile(marker):
            marker = _pointed_to(marker, prefix="gitdir:")
        if not os.path.isdir(marker):
            return False
        pointer = os.path.join(marker, "commondir")
        common = _pointed_to(pointer) if os.path.exists(pointer) else marker
        head = read_text(os.path.join(marker, "HEAD")).strip()
        has_store = all(os.path.isdir(os.path.join(common, name)) for name in ("objects", "refs"))
        return has_store and (head.startswith("ref:") or len(head) in (40, 64))
    return False


def _pointed_to(file: str, prefix: str = "") -> str:
    return os.path.join(os.path.dirname(file), read_text(file).removeprefix(prefix).strip())
