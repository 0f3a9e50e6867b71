"""A folder on the disk, as a source."""

import os
import re
from collections.abc import Collection, Sequence
from functools import partial

from skillyard.errors import FileError
from skillyard.features.share.trees import LINK_TO_OUTSIDE, Leaf, Tree
from skillyard.formats.bundle import Bundle, File
from skillyard.system.bundles import mask_of_folders, read_file
from skillyard.system.paths import is_within, relative
from skillyard.system.privacy import private_name
from skillyard.system.walk import CLUTTER, Walk

# No part of any skill, and not worth a mention.
_LITTER = CLUTTER | {".DS_Store", "Thumbs.db"}


class FolderListing:
    """What lies in a folder on the disk, apart from litter and the paths in `skipped`."""

    def __init__(self, folder: str, skipped: Collection[str] = ()) -> None:
        self.root = os.path.realpath(folder)
        self._skipped = skipped
        self._leaves: dict[str, Leaf] = {}
        self._problems: list[FileError] = []
        self._walk()

    @property
    def paths(self) -> list[str]:
        """Each file and link, and each folder that was not entered."""
        unread = [problem.place.path for problem in self._problems]
        return [*self._leaves, *(path for path in unread if path and path != self.root)]

    def name_of(self, path: str) -> str:
        return path.removeprefix(self.root + os.sep).replace(os.sep, "/")

    def tree(self, private: Collection[str]) -> Tree:
        """Raises if a folder that is not private could not be listed."""
        for problem in self._problems:
            if problem.place.path not in private:
                raise problem
        leaves = {
            self.name_of(path): leaf for path, leaf in self._leaves.items() if path not in private
        }
        return Tree(leaves, partial(_read, self.root))

    def _walk(self) -> None:
        walk = Walk(self.root, follow_links=False)
        for folder, _, names, subfolders in walk:
            subfolders[:] = [entry for entry in subfolders if self._is_wanted(entry.path)]
            for name in names:
                path = os.path.join(folder, name)
                if self._is_wanted(path):
                    self._leaves[path] = Leaf(os.lstat(path).st_size)
        for link in filter(self._is_wanted, walk.links):
            self._leaves[link] = self._link(link)
        self._problems = walk.problems

    def _is_wanted(self, path: str) -> bool:
        return os.path.basename(path) not in _LITTER and path not in self._skipped

    def _link(self, path: str) -> Leaf:
        target = os.path.realpath(path)
        if not is_within(target, self.root):
            return LINK_TO_OUTSIDE
        return Leaf(0, relative(target, os.path.dirname(path)))


def _read(root: str, names: Sequence[str]) -> Bundle:
    files = {}
    for name in names:
        path = os.path.join(root, *name.split("/"))
        file = read_file(path) or File(b"")
        files[name] = file._replace(mask=file.mask & mask_of_folders(path, root))
    return files


def folder_tree(root: str) -> Tree:
    """A folder's files, apart from those whose name is private. For comparing, not for copying."""
    listing = FolderListing(root)
    private = set()
    for path in listing.paths:
        if any(map(private_name, listing.name_of(path).split("/"))):
            private.add(path)
    return listing.tree(private)


def submodule_paths(top: str) -> list[str]:
    """Those that the `.gitmodules` of a checkout names."""
    modules = read_file(os.path.join(top, ".gitmodules"))
    text = modules.data.decode(errors="replace") if modules else ""
    return re.findall(r"(?m)^\s*path\s*=\s*(.+?)\s*$", text)
