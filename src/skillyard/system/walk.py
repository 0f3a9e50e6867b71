"""The one folder walker: breadth first, bounded, and safe from link loops."""

import os
from collections.abc import Iterator

from skillyard import limits
from skillyard.errors import FileError, LimitError, Place
from skillyard.system.cache import Stamps
from skillyard.system.paths import ancestors, is_within

Entry = os.DirEntry[str]
CLUTTER = frozenset({".git", "node_modules", ".venv", "venv", "__pycache__"})
# Links that cross would multiply, so a folder reached this often is listed but not descended.
_MOST_VISITS = 4


class Walk:
    """Yields `(folder, depth, files, subfolders)`. Trim `subfolders` in place to prune.

    `files` holds every name that is not a folder. What could not be walked is in `problems`.
    """

    def __init__(
        self,
        root: str,
        stamps: Stamps | None = None,
        *,
        follow_links: bool = True,
        limit: int = limits.FOLDERS,
    ) -> None:
        self.problems: list[FileError] = []
        self.links: list[str] = []
        self.root, self._stamps, self._follow, self._limit = root, stamps, follow_links, limit
        self._visits = {os.path.realpath(root): 1}
        self._repeats: set[str] = set()

    def __iter__(self) -> Iterator[tuple[str, int, list[str], list[Entry]]]:
        level, depth, count = [self.root], 0, 0
        while level:
            below: list[str] = []
            for folder in level[: self._limit - count]:
                files, subfolders = self._list(folder)
                yield folder, depth, files, subfolders
                if subfolders and folder not in self._repeats:
                    below += [entry.path for entry in subfolders]
            if (count := count + len(level)) > self._limit:
                problem = f"only the first {self._limit:,} folders here were searched"
                self.problems.append(LimitError(problem, Place(self.root)))
                return
            level, depth = sorted(below), depth + 1

    def _list(self, folder: str) -> tuple[list[str], list[Entry]]:
        files: list[str] = []
        subfolders: list[Entry] = []
        if self._stamps:
            self._stamps.note(folder)
        try:
            for entry in os.scandir(folder):
                if entry.is_symlink():
                    self._place_link(entry, files, subfolders)
                elif entry.is_dir():
                    subfolders.append(entry)
                else:
                    files.append(entry.name)
        except OSError as error:
            problem = f"the folder cannot be listed: {error.strerror}"
            self.problems.append(FileError("unreadable", problem, Place(folder)))
        return files, subfolders

    def _place_link(self, link: Entry, files: list[str], subfolders: list[Entry]) -> None:
        self.links.append(link.path)
        if not self._follow:
            return
        if self._stamps:
            self._stamps.note(link.path)
        if os.path.isdir(link):
            self._admit(link, subfolders)
        elif os.path.exists(link):
            files.append(link.name)
        else:
            help = "point it at something that exists, or delete it"
            problem = FileError("link_broken", "this link leads nowhere", Place(link.path), help)
            self.problems.append(problem)

    def _admit(self, link: Entry, subfolders: list[Entry]) -> None:
        target = os.path.realpath(link)
        visits = self._visits.get(target, 0)
        way_here = ancestors(os.path.dirname(link), self.root)
        if visits and any(is_within(os.path.realpath(folder), target) for folder in way_here):
            problem = "this link leads back to a folder above it"
            self.problems.append(FileError("link_loop", problem, Place(link.path), "delete it"))
            return
        if visits >= _MOST_VISITS:
            self._repeats.add(link.path)
        self._visits[target] = visits + 1
        subfolders.append(link)


def files_below(
    root: str, stamps: Stamps | None = None, *, skip: frozenset[str] = CLUTTER, follow: bool = True
) -> list[str]:
    """Every file below `root`, sorted, leaving out the folders named in `skip`."""
    found = []
    for folder, _, files, subfolders in Walk(root, stamps, follow_links=follow):
        subfolders[:] = [entry for entry in subfolders if entry.name not in skip]
        found += [os.path.join(folder, name) for name in files]
    return sorted(found)
