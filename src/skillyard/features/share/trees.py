"""The files of a source, listed first and read only when they are chosen."""

import posixpath
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from skillyard import limits
from skillyard.core.config.document import parse_plain
from skillyard.errors import SkillyardError
from skillyard.formats.bundle import Bundle, refusal, require_safe, require_size
from skillyard.formats.tree import Map
from skillyard.system.spool import Spool

_MOST_HOPS = 8
_BYTES_PER_READ = 8 * 2**20


class Leaf(NamedTuple):
    """A file, or a link with its target."""

    size: int
    link: str | None = None


LINK_TO_OUTSIDE = Leaf(0, "/")
# The size of a large file that is yet to be fetched.
UNKNOWN = -1


class Tree:
    """`read` gives the files at these paths.

    `on_escape` hears of a link that leads outside, and `on_take` of each path that is bundled.
    """

    def __init__(self, leaves: Mapping[str, Leaf], read: Callable[[Sequence[str]], Bundle]) -> None:
        self.leaves = dict(leaves)
        self.paths = sorted(leaves)
        # Other repositories, each of which is fetched when something in it is first taken.
        self.submodules: dict[str, Callable[[], Tree]] = {}
        # Why each submodule that was asked for could not be had.
        self.unfetched: dict[str, SkillyardError] = {}
        # From a Git LFS pointer to its content.
        self.large_file: Callable[[bytes], bytes] = _no_large_files
        # Fetches the files at these paths, whose size is unknown, and gives that.
        self.fetch_sizes: Callable[[Sequence[str]], dict[str, int]] = lambda paths: {}
        self.on_escape: Callable[[str], None] = _refuse_link
        self.on_take: Callable[[str], None] = lambda path: None
        self._read = read
        # For each file of a submodule, that tree and the path in it.
        self._entered: dict[str, tuple[Tree, str]] = {}
        self._entered_paths: list[str] = []
        # Each read may start git, and items are also built one at a time.
        self._ready: Bundle = {}
        self._spool = Spool()
        self._parsed: dict[str, Map] = {}
        self._layouts: dict[str, dict[str, str]] = {}

    @classmethod
    def of(cls, files: Bundle) -> "Tree":
        leaves = {name: Leaf(file.size) for name, file in files.items()}
        return cls(leaves, lambda paths: {path: files[path] for path in paths})

    def exists(self, path: str) -> bool:
        return bool(self.paths_at(path))

    def json(self, path: str) -> Map:
        """Empty if there is no such file. Raises FileError if it is broken."""
        if path not in self.leaves:
            return Map()
        if path not in self._parsed:
            self._parsed[path] = self._parse(path)
        return self._parsed[path]

    def _parse(self, path: str) -> Map:
        texts = [file.data.decode(errors="replace") for file in self.bundles([path])[0].values()]
        value = parse_plain(texts[0], path) if texts else None
        return value if isinstance(value, Map) else Map()

    def bundles(self, tops: Sequence[str]) -> list[Bundle]:
        """What lies at each file or folder. A link within the source becomes a real copy."""
        layouts = [self.layout(top) for top in tops]
        wanted = sorted({path for layout in layouts for path in layout.values()})
        require_total(sum(self.leaves[path].size for path in wanted))
        files = self._ready
        for batch in self._batches([path for path in wanted if path not in files]):
            files.update(self._spool.keep_all(self._files(batch)))
        return [{name: files[path] for name, path in layout.items()} for layout in layouts]

    def fault_at(self, top: str) -> SkillyardError | None:
        """Why this file or folder cannot be bundled."""
        try:
            self.layout(top)
        except SkillyardError as error:
            return error
        return None

    def sound_bundles(self, tops: Sequence[str]) -> list[Bundle]:
        """As `bundles`, but empty for each that cannot be bundled."""
        sound = [top for top in tops if not self.fault_at(top)]
        found = dict(zip(sound, self.bundles(sound), strict=True))
        return [found.get(top, {}) for top in tops]

    def content_of(self, path: str, pointer: bytes) -> bytes:
        """What the Git LFS pointer at this path stands for."""
        owner, _ = self._entered.get(path, (self, path))
        return owner.large_file(pointer)

    def enter(self, top: str) -> None:
        """Fetch the submodules that hold `top`, and those inside it."""
        while path := next((path for path in self.submodules if _overlap(path, top)), None):
            try:
                if len(self._entered_paths) >= limits.SUBMODULES:
                    raise SkillyardError(f"only {limits.SUBMODULES} submodules are fetched")
                self._entered_paths.append(path)
                self._graft(path, self.submodules[path]())
            except SkillyardError as error:
                self.unfetched[path] = error
            del self.submodules[path]

    def _graft(self, path: str, inner: "Tree") -> None:
        for inside, leaf in inner.leaves.items():
            self.leaves[f"{path}/{inside}"] = leaf
            self._entered[f"{path}/{inside}"] = (inner, inside)
        self.submodules |= {f"{path}/{name}": open for name, open in inner.submodules.items()}
        self.paths = sorted(self.leaves)

    def _by_owner(self, paths: Iterable[str]) -> dict["Tree", dict[str, str]]:
        """For this tree and each submodule, from a path in it to the same file's path here."""
        by_owner: dict[Tree, dict[str, str]] = {}
        for path in paths:
            owner, inside = self._entered.get(path, (self, path))
            by_owner.setdefault(owner, {})[inside] = path
        return by_owner

    def _batches(self, paths: Iterable[str]) -> Iterator[list[str]]:
        batch: list[str] = []
        size = 0
        for path in paths:
            batch.append(path)
            size += self.leaves[path].size
            if size >= _BYTES_PER_READ:
                yield batch
                batch = []
                size = 0
        yield batch

    def _files(self, paths: Sequence[str]) -> Bundle:
        return {
            outer[inside]: file
            for owner, outer in self._by_owner(paths).items()
            for inside, file in owner._read(list(outer)).items()
        }

    def _size_of(self, paths: Collection[str]) -> int:
        unknown = (path for path in paths if self.leaves[path].size == UNKNOWN)
        for owner, outer in self._by_owner(unknown).items():
            for inside, size in owner.fetch_sizes(list(outer)).items():
                self.leaves[outer[inside]] = Leaf(size)
        return sum(self.leaves[path].size for path in paths)

    def layout(self, top: str) -> dict[str, str]:
        """For each name in the bundle, the path of the file that has its content."""
        if top in self._layouts:
            return self._layouts[top]
        layout = {}
        what = f"`{top or '.'}`"
        for name, path in self._files_at(top, prefix="", hops=0):
            layout[name or posixpath.basename(top)] = path
            require_size(what, len(layout), 0)
        require_safe(layout)
        require_size(what, len(layout), self._size_of(layout.values()))
        self._layouts[top] = layout
        return layout

    def _files_at(self, top: str, prefix: str, hops: int) -> Iterator[tuple[str, str]]:
        """Each file's name and path, following links. The names start with `prefix`."""
        self.on_take(top)
        self.enter(top)
        for path in self.paths_at(top):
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

    def paths_at(self, top: str) -> list[str]:
        if not top:
            return self.paths
        if top in self.leaves:
            return [top]
        # `0` is the character after `/`, so this range is exactly what starts with `top/`.
        start = bisect_left(self.paths, f"{top}/")
        end = bisect_left(self.paths, f"{top}0")
        return self.paths[start:end]


def is_inside(path: str, top: str) -> bool:
    """Whether `path` is `top` or lies below it. The top of a source has the empty path."""
    return not top or path == top or path.startswith(f"{top}/")


def _overlap(path: str, other: str) -> bool:
    return is_inside(path, other) or is_inside(other, path)


def _no_large_files(pointer: bytes) -> bytes:
    help = "run `git lfs pull` there, or add the repository by its URL"
    raise SkillyardError("the source has only the pointer", help=help)


def _is_outside(target: str) -> bool:
    has_drive = ":" in target
    return has_drive or target == ".." or target.startswith(("/", "../"))


def require_total(size: int) -> None:
    if size > limits.SOURCE_BYTES:
        message = f"the source holds more than {limits.SOURCE_BYTES // 2**20} MiB"
        raise SkillyardError(message, code="limit_exceeded", help="name a folder or a skill in it")


def _refuse_link(path: str) -> None:
    raise refusal(f"`{path}` is a link that leads outside the source")
