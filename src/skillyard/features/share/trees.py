"""The files of a source, listed first and read only when they are chosen."""

import os
import posixpath
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from skillyard import limits
from skillyard.errors import FileError, SkillyardError
from skillyard.formats.bundle import Bundle, File, refusal, require_safe, require_size
from skillyard.system.bundles import mask_of_folders, read_file
from skillyard.system.paths import is_within
from skillyard.system.privacy import private_name
from skillyard.system.walk import CLUTTER, Walk

# No part of any skill, and not worth a mention.
_LITTER = CLUTTER | {".DS_Store", "Thumbs.db"}
_MOST_HOPS = 8


class Leaf(NamedTuple):
    """A file, or a link with its target."""

    size: int
    link: str | None = None


LINK_TO_OUTSIDE = Leaf(0, "/")


class Tree:
    """`read` gives the files at these paths.

    `on_escape` hears of a link that leads outside, and `on_take` of each path that is bundled.
    """

    def __init__(self, leaves: Mapping[str, Leaf], read: Callable[[Sequence[str]], Bundle]) -> None:
        self.leaves = leaves
        self.read = read
        self.paths = sorted(leaves)
        # The paths of other repositories, whose files are not here.
        self.submodules: Sequence[str] = ()
        self.on_escape: Callable[[str], None] = _refuse_link
        self.on_take: Callable[[str], None] = lambda path: None

    @classmethod
    def of(cls, files: Bundle) -> "Tree":
        leaves = {name: Leaf(len(file.data)) for name, file in files.items()}
        return cls(leaves, lambda paths: {path: files[path] for path in paths})

    def bundles(self, tops: Sequence[str]) -> list[Bundle]:
        """What lies at each file or folder. A link within the source becomes a real copy."""
        layouts = [self._layout(top) for top in tops]
        wanted = sorted({path for layout in layouts for path in layout.values()})
        require_total(sum(self.leaves[path].size for path in wanted))
        files = self.read(wanted)
        return [{name: files[path] for name, path in layout.items()} for layout in layouts]

    def fault_at(self, top: str) -> SkillyardError | None:
        """Why this file or folder cannot be bundled."""
        try:
            self._layout(top)
        except SkillyardError as error:
            return error
        return None

    def sound_bundles(self, tops: Sequence[str]) -> list[Bundle]:
        """As `bundles`, but empty for each that cannot be bundled."""
        sound = [top for top in tops if not self.fault_at(top)]
        found = dict(zip(sound, self.bundles(sound), strict=True))
        return [found.get(top, {}) for top in tops]

    def _layout(self, top: str) -> dict[str, str]:
        """For each name in the bundle, the path of the file that has its content."""
        layout = {}
        size = 0
        for name, path in self._files_at(top, prefix="", hops=0):
            layout[name or posixpath.basename(top)] = path
            size += self.leaves[path].size
            require_size(f"`{top or '.'}`", len(layout), size)
        require_safe(layout)
        return layout

    def _files_at(self, top: str, prefix: str, hops: int) -> Iterator[tuple[str, str]]:
        """Each file's name and path, following links. The names start with `prefix`."""
        self.on_take(top)
        for path in self._paths_at(top):
            inside = path.removeprefix(top).lstrip("/")
            name = posixpath.join(prefix, inside).rstrip("/")
            link = self.leaves[path].link
            if link is None:
                yield name, path
                continue
            target = posixpath.normpath(posixpath.join(posixpath.dirname(path), link))
            if _is_outside(target):
                self.on_escape(path)
            elif hops >= _MOST_HOPS or target == "." or path.startswith(f"{target}/"):
                raise refusal(f"the link `{path}` leads round in a loop")
            else:
                yield from self._files_at(target, name, hops + 1)

    def _paths_at(self, top: str) -> list[str]:
        if not top:
            return self.paths
        if top in self.leaves:
            return [top]
        # `0` is the character after `/`, so this range is exactly what starts with `top/`.
        start = bisect_left(self.paths, f"{top}/")
        end = bisect_left(self.paths, f"{top}0")
        return self.paths[start:end]


def _is_outside(target: str) -> bool:
    has_drive = ":" in target
    return has_drive or target == ".." or target.startswith(("/", "../"))


def require_total(size: int) -> None:
    if size > limits.SOURCE_BYTES:
        message = f"the source holds more than {limits.SOURCE_BYTES // 2**20} MiB"
        raise SkillyardError(message, code="limit_exceeded", help="name a folder or a skill in it")


def _refuse_link(path: str) -> None:
    raise refusal(f"`{path}` is a link that leads outside the source")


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
        return Leaf(0, os.path.relpath(target, os.path.dirname(path)).replace(os.sep, "/"))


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
