"""Finds the top of a git checkout without running git."""

import os

from skillyard.errors import FileError
from skillyard.system.files import Files
from skillyard.system.paths import ancestors

_COMMIT_LENGTHS = (40, 64)


def find_worktree(start: str, files: Files) -> str | None:
    """The nearest folder, from `start` upward, whose `.git` git would accept."""
    for folder in ancestors(start):
        if _is_repository(folder, files):
            return folder
        if files.is_file(os.path.join(folder, ".git")):
            break  # Git passes over a bad folder, but gives up at a bad pointer.
    return None


def main_checkout(worktree: str | None, files: Files) -> str | None:
    """The folder above the git folder that a linked worktree belongs to."""
    common = _common_folder(worktree, files)
    return os.path.dirname(common) if common else None


def main_repository(worktree: str | None, files: Files) -> str | None:
    """The checkout that a linked worktree belongs to, or the bare repository itself."""
    common = _common_folder(worktree, files)
    if common and os.path.basename(common) == ".git":
        return os.path.dirname(common)
    return common


def _common_folder(worktree: str | None, files: Files) -> str | None:
    if worktree is None or not files.is_file(os.path.join(worktree, ".git")):
        return None
    try:
        own = _git_folder(worktree, files)
        common = _pointed_to(os.path.join(own, "commondir"), files)
    except FileError:
        return None
    return files.realpath(common)


def current_branch(worktree: str | None, files: Files) -> str | None:
    """What HEAD says: a branch's ref, or a commit."""
    if worktree is None:
        return None
    try:
        return files.text(os.path.join(_git_folder(worktree, files), "HEAD")).strip()
    except FileError:
        return None


def _git_folder(worktree: str, files: Files) -> str:
    marker = os.path.join(worktree, ".git")
    return _pointed_to(marker, files) if files.is_file(marker) else marker


def _is_repository(folder: str, files: Files) -> bool:
    try:
        own = _git_folder(folder, files)
        if not files.is_folder(own):
            return False
        pointer = os.path.join(own, "commondir")
        common = _pointed_to(pointer, files) if files.exists(pointer) else own
        head = files.text(os.path.join(own, "HEAD")).strip()
    except FileError:
        return False
    has_store = all(files.is_folder(os.path.join(common, name)) for name in ("objects", "refs"))
    return has_store and (head.startswith("ref:") or len(head) in _COMMIT_LENGTHS)


def _pointed_to(pointer: str, files: Files) -> str:
    target = files.text(pointer).removeprefix("gitdir:").strip()
    return os.path.join(os.path.dirname(pointer), target)
