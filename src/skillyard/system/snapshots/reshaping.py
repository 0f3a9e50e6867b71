"""Finds the paths that come and go between two snapshots, anywhere in the checkout."""

import os
from collections.abc import Callable, Sequence

from skillyard.system.snapshots.revision import Revision
from skillyard.system.snapshots.snapshot import Snapshot, TypedEntry


def reshaped(old: Revision, new: Snapshot, is_watched: Callable[[str], bool]) -> set[str] | None:
    """Each path that is on one side only, has another type, or leads elsewhere.

    A file with a watched name counts too, if it may have been edited. Between two revisions the
    work follows the change, but a working tree has to be walked. None if a submodule has moved.
    Raises OSError and SkillyardError.
    """
    found = set()
    # A link in a tree that is passed over may lead to something that has changed.
    links = set(old.links() if isinstance(new, Revision) else ())
    pending = [old.top]
    while pending:
        folder = pending.pop()
        before = {entry.name: entry for entry in _entries(old, folder)}
        after = {entry.name: entry for entry in _entries(new, folder)}
        for name, entry in (before | after).items():
            path = entry.path
            if name not in before or name not in after or before[name].type != entry.type:
                found.add(path)
            elif entry.is_symlink():
                links.add(path)
            elif not entry.is_dir() and is_watched(name) and not _is_same_object(old, new, path):
                found.add(path)
            is_folder = entry.is_dir() or (name in before and before[name].is_dir())
            if is_folder and name != ".git" and not _is_same_tree(old, new, path):
                if path in old.submodules and isinstance(new, Revision):
                    return None
                pending.append(path)
    return found | {link for link in links if _leads_elsewhere(old, new, link, is_watched)}


def _leads_elsewhere(
    old: Revision, new: Snapshot, link: str, is_watched: Callable[[str], bool]
) -> bool:
    real = old.realpath(link)
    if (real, old.stat(link)) != (new.realpath(link), new.stat(link)):
        return True
    return is_watched(os.path.basename(link)) and not _is_same_object(old, new, real)


def _entries(files: Snapshot, folder: str) -> Sequence[TypedEntry]:
    """What lies behind a link is met at its own path."""
    is_there = files.is_folder(folder) and files.realpath(folder) == folder
    return files.entries(folder) if is_there else ()


def _is_same_object(old: Revision, new: Snapshot, path: str) -> bool:
    stored = old.node(path)
    return stored is not None and new.holds(path) and new.has(path, stored)


def _is_same_tree(old: Revision, new: Snapshot, folder: str) -> bool:
    return isinstance(new, Revision) and old.node(folder) == new.node(folder)
