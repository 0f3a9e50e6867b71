"""A commit's files, as a checkout of it would have them. Each is read when it is first needed."""

import os
import stat
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from skillyard import limits
from skillyard.errors import FileError, Place
from skillyard.system.files import DISK, too_large
from skillyard.system.snapshots.repository import Repository, Search, object_id
from skillyard.system.snapshots.snapshot import Node, Snapshot
from skillyard.system.worktree import find_worktree

_SUBMODULE = 0o160000
_NOT_IN_CLONE = "this clone lacks it"
_LONGEST_LINK = 4 * limits.PATH_CHARS


class _Listing(NamedTuple):
    """A folder's entries, and the repository that has their content."""

    repository: Repository
    nodes: Mapping[str, Node]


class Revision(Snapshot):
    """Without a commit there are no files, as before a repository's first.

    `submodules` has the commit of each submodule that was met, and `absent` those that were
    looked into and whose commit is not on this machine. They are empty, as in a fresh clone.
    """

    def __init__(self, repository: Repository, commit: str | None) -> None:
        super().__init__(repository)
        self.commit = commit
        self.submodules: dict[str, str] = {}
        self.absent: set[str] = set()
        self._repository = repository
        self._listings: dict[str, _Listing] = {}
        self._contents: dict[str, bytes] = {}

    def search(self, ending: str) -> Search | None:
        if self.commit is None:
            return None
        # `ls-tree` takes no patterns, so this lists what the commit adds to an empty tree.
        nothing = object_id("tree", b"", like=self.commit)
        options = ("-r", "-z", "--name-only", "--no-renames", nothing, self.commit)
        return self._repository.search(ending, "--no-replace-objects", "diff-tree", *options)

    def _node(self, path: str) -> Node | None:
        folder, name = os.path.split(path)
        if name == ".git" and self._is_open_submodule(folder):
            return Node("file")  # Hosts look for it, to know where a project ends.
        return self._listing(folder).nodes.get(name)

    def _names(self, folder: str) -> Iterable[str]:
        names = list(self._listing(folder).nodes)
        return [*names, ".git"] if self._is_open_submodule(folder) else names

    def _content(self, path: str, limit: int) -> bytes:
        node = self._node(path)
        if node is None or node.id is None:
            return DISK.read(path, limit)
        if node.id not in self._contents:
            blob = self._listing(os.path.dirname(path)).repository.object(node.id, limit)
            if blob is None:
                self.unread[path] = _NOT_IN_CLONE
                raise FileError("unreadable", f"cannot be read: {_NOT_IN_CLONE}", Place(path))
            if blob.data is None:
                raise too_large(path, blob.size, limit)
            self._contents[node.id] = blob.data
        data = self._contents[node.id]
        if len(data) > limit:
            raise too_large(path, len(data), limit)
        return data

    def _target(self, link: str) -> str:
        try:
            return os.fsdecode(self._content(link, _LONGEST_LINK))
        except FileError:
            return ""  # It leads nowhere.

    def _is_open_submodule(self, folder: str) -> bool:
        self._listing(folder)
        return folder in self.submodules and folder not in self.absent

    def _listing(self, folder: str) -> _Listing:
        if folder not in self._listings:
            self._listings[folder] = self._read_folder(folder)
        return self._listings[folder]

    def _read_folder(self, folder: str) -> _Listing:
        repository = self._repository
        id = self.commit
        if folder != self.top:
            parent, name = os.path.split(folder)
            repository, nodes = self._listing(parent)
            id = nodes[name].id if name in nodes and nodes[name].type == "folder" else None
        if id is None:
            return _Listing(repository, {})
        if folder in self.submodules:
            is_here = find_worktree(folder, DISK) == folder
            if not (is_here and repository.inner(folder).commit(id)):
                self.absent.add(folder)
                return _Listing(repository, {})
            repository = repository.inner(folder)
        tree = repository.object(f"{id}^{{tree}}")
        if tree is None:
            self.unread[folder] = _NOT_IN_CLONE
            return _Listing(repository, {})
        return _Listing(repository, dict(self._nodes(folder, tree.data or b"", len(tree.id) // 2)))

    def _nodes(self, folder: str, tree: bytes, id_bytes: int) -> Iterator[tuple[str, Node]]:
        """Each entry of a tree is `MODE NAME`, a zero byte, and the id."""
        start = 0
        while (end := tree.find(b"\0", start)) != -1:
            mode, _, raw_name = tree[start:end].partition(b" ")
            start = end + 1 + id_bytes
            id = tree[end + 1 : start].hex()
            name = os.fsdecode(raw_name)
            # Git would refuse to check these out, but a tree can be made to hold them.
            if name.lower() in ("", os.curdir, os.pardir, ".git") or "/" in name:
                continue
            if int(mode, 8) == _SUBMODULE:
                self.submodules[os.path.join(folder, name)] = id
            yield name, _node_of(int(mode, 8), id)


def _node_of(mode: int, id: str) -> Node:
    if stat.S_ISREG(mode):
        return Node("file", bool(mode & stat.S_IXUSR), id)
    return Node("link" if stat.S_ISLNK(mode) else "folder", id=id)
