"""Finds the folders that may hold instructions from git's list of paths, without a walk."""

import os
from collections.abc import Collection, Iterator

from skillyard.core.later import Nested
from skillyard.system.files import Files
from skillyard.system.paths import is_within
from skillyard.system.snapshots.snapshot import Snapshot
from skillyard.system.walk import CLUTTER

_MARKDOWN = ".md"


class NestedFolders:
    """Those below `cwd`, on either side."""

    def __init__(self, head: Snapshot, base: str | None, cwd: str) -> None:
        self._head = head
        self._base = base
        self._cwd = cwd
        # In a large checkout this takes as long as all the rest, so it starts at once.
        self._searches = {_MARKDOWN: head.search(_MARKDOWN, base)}
        self._found: dict[tuple[str, ...], list[str]] = {}

    def folders(self, names: Collection[str], files: Files) -> Nested:
        """Where a host that looks for files of these names may find some in `files`."""
        key = tuple(names)
        if key not in self._found:
            paths = {os.path.normpath(os.path.join(self._head.top, f)) for f in self._near(names)}
            below = (path for path in paths if is_within(path, self._cwd) and path != self._cwd)
            self._found[key] = sorted(below, key=lambda folder: (folder.count(os.sep), folder))
        present = filter(files.is_folder, self._found[key])
        return {folder: files.names(folder) for folder in present}

    def _near(self, names: Collection[str]) -> Iterator[str]:
        # `NAME.local.md` goes with `NAME.md`.
        stems = tuple(name.lower().partition(".")[0] or name.lower() for name in names)
        endings = {_MARKDOWN, *(name for name in names if not name.endswith(_MARKDOWN))}
        for path in (path for ending in endings for path in self._paths(ending)):
            folder, _, name = path.rpartition("/")
            is_named = name.lower().startswith(stems)
            if not (is_named or "/." in folder):
                continue
            parts = folder.split("/")
            if CLUTTER.isdisjoint(parts):
                # A host's own folder, such as one of rules, answers for the folder around it.
                yield from ("/".join(parts[:n]) for n, p in enumerate(parts) if p.startswith("."))
                if is_named:
                    yield folder

    def _paths(self, ending: str) -> Iterator[str]:
        if ending not in self._searches:
            self._searches[ending] = self._head.search(ending, self._base)
        for search in self._searches[ending]:
            if search.paths is None:
                self._head.unread[self._head.top] = "git cannot list all of its files"
            yield from search.paths or ()
