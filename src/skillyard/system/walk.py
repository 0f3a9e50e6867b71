"""The one folder walker: breadth first, bounded, and safe from link loops."""

import os
from collections.abc import Iterator

from skillyard import limits
from skillyard.errors import FileError, LimitError, Place
from skillyard.system.files import DISK, Entry, Files
from skillyard.system.paths import ancestors, is_within
from skillyard.system.stamps import Stamps

CLUTTER = frozenset({".git", "node_modules", ".venv", "venv", "__pycache__"})
# Links that cross would multiply, so a folder reached this often is listed but not descended.
_MOST_VISITS = 4


class Walk:
    """Yields `(folder, depth, names, subfolders)`. Trim `subfolders` in place to prune.

    `names` holds every name that is not a folder. Afterwards `links` has each link that was met,
    and `problems` has what could not be walked.
    """

    def __init__(
        self,
        root: str,
        files: Files = DISK,
        *,
        stamps: Stamps | None = None,
        follow_links: bool = True,
        limit: int = limits.FOLDERS,
    ) -> None:
        self.root = root
        self.files = files
        self.problems: list[FileError] = []
        self.links: list[str] = []
        self._stamps = stamps
        self._follows_links = follow_links
        self._limit = limit
        self._visits = {files.realpath(root): 1}
        self._not_descended: set[str] = set()

    def __iter__(self) -> Iterator[tuple[str, int, list[str], list[Entry]]]:
        level = [self.root]
        depth = 0
        room = self._limit
        while level:
            below: list[str] = []
            for folder in level[:room]:
                names, subfolders = self._list(folder)
                yield folder, depth, names, subfolders
                if subfolders and folder not in self._not_descended:
                    below += [entry.path for entry in subfolders]
            room -= len(level)
            if room < 0:
                problem = f"only the first {self._limit:,} folders here were searched"
                self.problems.append(LimitError(problem, Place(self.root)))
                return
            level = sorted(below)
            depth += 1

    def _list(self, folder: str) -> tuple[list[str], list[Entry]]:
        names: list[str] = []
        subfolders: list[Entry] = []
        if self._stamps:
            self._stamps.note(folder)
        try:
            for entry in self.files.entries(folder):
                if entry.is_symlink():
                    self._place_link(entry, names, subfolders)
                elif entry.is_dir():
                    subfolders.append(entry)
                else:
                    names.append(entry.name)
        except OSError as error:
            problem = f"the folder cannot be listed: {error.strerror}"
            self.problems.append(FileError("unreadable", problem, Place(folder)))
        return names, subfolders

    def _place_link(self, link: Entry, names: list[str], subfolders: list[Entry]) -> None:
        self.links.append(link.path)
        if not self._follows_links:
            return
        if self._stamps:
            self._stamps.note(link.path)
        target = self.files.stat(link.path)
        if target is None:
            help = "point it at something that exists, or delete it"
            problem = FileError("link_broken", "this link leads nowhere", Place(link.path), help)
            self.problems.append(problem)
        elif target != "folder":
            names.append(link.name)
        elif self._may_enter(link.path):
            subfolders.append(link)

    def _may_enter(self, link: str) -> bool:
        target = self.files.realpath(link)
        visits = self._visits.get(target, 0)
        way_here = map(self.files.realpath, ancestors(os.path.dirname(link), self.root))
        if visits and any(is_within(folder, target) for folder in way_here):
            problem = "this link leads back to a folder above it"
            self.problems.append(FileError("link_loop", problem, Place(link), "delete it"))
            return False
        if visits >= _MOST_VISITS:
            self._not_descended.add(link)
        self._visits[target] = visits + 1
        return True


def files_below(
    root: str,
    files: Files = DISK,
    *,
    stamps: Stamps | None = None,
    skip: frozenset[str] = CLUTTER,
    follow: bool = True,
) -> list[str]:
    """Every file below `root`, sorted, leaving out the folders named in `skip`."""
    found = []
    for folder, _, names, subfolders in Walk(root, files, stamps=stamps, follow_links=follow):
        subfolders[:] = [entry for entry in subfolders if entry.name not in skip]
        found += [os.path.join(folder, name) for name in names]
    return sorted(found)
