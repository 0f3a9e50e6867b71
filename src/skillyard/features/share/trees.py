"""The files of a source, listed first and read only when they are chosen."""

import os
import posixpath
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import takewhile
from typing import NamedTuple

from skillyard import limits
from skillyard.errors import SkillyardError
from skillyard.formats.bundle import Bundle, File, refusal, require_safe, require_size
from skillyard.system.bundles import read_file
from skillyard.system.paths import is_env_file, is_within
from skillyard.system.walk import CLUTTER, Walk

_LITTER = {".DS_Store", "Thumbs.db", ".git"}
_MOST_HOPS = 8


class Leaf(NamedTuple):
    """A file, or a link with its target."""

    size: int
    link: str | None = None


class Tree:
    """`read` gives the files at these paths. `on_escape` hears of a link that leads outside."""

    def __init__(self, leaves: Mapping[str, Leaf], read: Callable[[Sequence[str]], Bundle]) -> None:
        self.leaves, self.read, self.paths = leaves, read, sorted(leaves)
        self.on_escape: Callable[[str], None] = _refuse_link

    @classmethod
    def of(cls, files: Bundle) -> "Tree":
        leaves = {name: Leaf(len(file.data)) for name, file in files.items()}
        return cls(leaves, lambda paths: {path: files[path] for path in paths})

    def bundles(self, tops: Sequence[str]) -> list[Bundle]:
        """What lies at each file or folder. A link within the source becomes a real copy."""
        layouts = [self._layout(top) for top in tops]
        wanted = list({real: None for layout in layouts for real in layout.values()})
        require_total(sum(self.leaves[path].size for path in wanted))
        files = self.read(wanted)
        return [{name: files[real] for name, real in layout.items()} for layout in layouts]

    def _layout(self, top: str) -> dict[str, str]:
        layout, size = {}, 0
        for name, real in self._below(top, "", 0):
            layout[name or posixpath.basename(top)] = real
            require_size(f"`{top or '.'}`", len(layout), size := size + self.leaves[real].size)
        require_safe(layout)
        return layout

    def _below(self, top: str, prefix: str, hops: int) -> Iterator[tuple[str, str]]:
        start = f"{top}/" if top else ""
        after = (self.paths[n] for n in range(bisect_left(self.paths, start), len(self.paths)))
        inside = takewhile(lambda path: path.startswith(start), after)
        for path in [top] if top in self.leaves else inside:
            name = posixpath.join(prefix, path[len(start) :]).rstrip("/")
            if (link := self.leaves[path].link) is None:
                yield name, path
                continue
            target = posixpath.normpath(posixpath.join(posixpath.dirname(path), link))
            if target.split("/")[0] in ("", "..") or ":" in target:
                self.on_escape(path)
            elif hops >= _MOST_HOPS or target == "." or path.startswith(f"{target}/"):
                raise refusal(f"the link `{path}` leads round in a loop")
            else:
                yield from self._below(target, name, hops + 1)


def require_total(size: int) -> None:
    if size > limits.SOURCE_BYTES:
        message = f"the source holds more than {limits.SOURCE_BYTES // 2**20} MiB"
        raise SkillyardError(message, code="limit_exceeded", help="name a folder or a skill in it")


def _refuse_link(path: str) -> None:
    raise refusal(f"`{path}` is a link that leads outside the source")


def folder_tree(root: str, left_out: Collection[str] = ()) -> Tree:
    """Clutter and `.env` files are no part of it, and nor are the paths in `left_out`."""
    root, leaves = os.path.realpath(root), dict[str, Leaf]()

    def is_wanted(path: str) -> bool:
        name = os.path.basename(path)
        return not (name in CLUTTER or name in _LITTER or is_env_file(path) or path in left_out)

    def relative(path: str) -> str:
        return path[len(root) + 1 :].replace(os.sep, "/")

    walk = Walk(root, follow_links=False)
    for folder, _, names, subfolders in walk:
        subfolders[:] = [entry for entry in subfolders if is_wanted(entry.path)]
        paths = filter(is_wanted, (os.path.join(folder, name) for name in names))
        leaves |= {relative(path): Leaf(os.lstat(path).st_size) for path in paths}
    for problem in walk.problems:
        raise problem
    for link in filter(is_wanted, walk.links):
        target = os.path.realpath(link)
        way = os.path.relpath(target, os.path.dirname(link)) if is_within(target, root) else "/"
        leaves[relative(link)] = Leaf(0, way.replace(os.sep, "/"))
    return Tree(
        leaves, lambda paths: {p: read_file(os.path.join(root, p)) or File(b"") for p in paths}
    )
