"""A commit's files, as a checkout of it would have them. Each is read when it is first needed."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from skillyard import limits
from skillyard.errors import FileError, Place
from skillyard.system.files import DISK, FileType, too_large
from skillyard.system.snapshots.repository import GitObject, Repository, Search, object_id
from skillyard.system.snapshots.snapshot import Node, Snapshot, split
from skillyard.system.snapshots.trees import Tree, parse_tree
from skillyard.system.worktree import find_worktree

_NOT_IN_CLONE = "this clone lacks it"
_LINK_ENTRY = r"\x00120000 blob \w+\t([^\0]+)"
_LONGEST_LINK = 4 * limits.PATH_CHARS
# So many requests for one name in neighbouring folders mean that the rest will follow.
_REQUESTS_OF_A_WALK = 8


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
        self.tip = commit or self.tip
        self.submodules: dict[str, str] = {}
        self.absent: set[str] = set()
        self._repository = repository
        self._listings: dict[str, _Listing] = {}
        self._contents: dict[str, bytes] = {}
        self._trees: dict[str, Tree | None] = {}
        self._requests: Counter[tuple[str, str]] = Counter()

    def at(self, commit: str) -> "Revision":
        """Another commit of this repository. What the two have in common is read once."""
        if commit == self.commit:
            return self
        other = Revision(self._repository, commit)
        other._trees = self._trees
        other._contents = self._contents
        return other

    def search(self, ending: str, base: str | None) -> list[Search]:
        assert self.commit
        # `ls-tree` takes no patterns, so the first lists what the commit adds to an empty tree.
        others = filter(None, (object_id("tree", b"", like=self.commit), base))
        command = ("--no-replace-objects", "diff-tree", "-r", "-z", "--name-only", "--no-renames")
        return [self._repository.search(ending, *command, other, self.commit) for other in others]

    def nodes_in(self, folder: str) -> Mapping[str, Node]:
        """The entries of a folder that has no link in its path."""
        return self._listing(folder).nodes

    def links(self) -> list[str]:
        """Every link outside the submodules, without reading each tree. Raises SkillyardError."""
        if self.commit is None:
            return []
        listed = self._repository.checkout.ask(
            "--no-replace-objects", "ls-tree", "-rz", self.commit
        )
        names = re.findall(_LINK_ENTRY, "\0" + os.fsdecode(listed))
        return [os.path.normpath(os.path.join(self.top, name)) for name in names]

    def has(self, path: str, stored: Node) -> bool:
        return self._node(path) == stored

    def learn(self, data: bytes) -> str | None:
        """Take some content that was read elsewhere, so that git is not asked. Gives its id."""
        if self.commit is None:
            return None
        id = object_id("blob", data, like=self.commit)
        self._contents[id] = data
        return id

    def _node(self, path: str) -> Node | None:
        folder, name = split(path)
        if name == ".git" and self._is_open_submodule(folder):
            return Node("file")  # Hosts look for it, to know where a project ends.
        return self._listing(folder).nodes.get(name)

    def _types(self, folder: str) -> Iterable[tuple[str, FileType]]:
        types = [(name, node.type) for name, node in self.nodes_in(folder).items()]
        return [*types, (".git", "file")] if self._is_open_submodule(folder) else types

    def _content(self, path: str, limit: int) -> bytes:
        folder, name = split(path)
        node = self._listing(folder).nodes.get(name)
        if node is None or node.id is None:
            return DISK.read(path, limit)
        if node.id not in self._contents and folder != self.top and self._is_walk(folder, name):
            self._read_namesakes(folder, name, limit)
        if node.id not in self._contents:
            blob = self._listing(folder).repository.object(node.id, limit)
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
            parent, name = split(folder)
            repository, nodes = self._listing(parent)
            node = nodes.get(name)
            id = node.id if node and node.type == "folder" else None
        if id is None:
            return _Listing(repository, {})
        if folder in self.submodules:
            is_here = find_worktree(folder, DISK) == folder
            if not (is_here and repository.inner(folder).commit(id)):
                self.absent.add(folder)
                return _Listing(repository, {})
            repository = repository.inner(folder)
        is_commit = folder == self.top or folder in self.submodules
        if not is_commit and id not in self._trees and self._is_walk(folder, os.curdir):
            self._read_neighbours(folder)
        tree = self._tree(repository, f"{id}^{{tree}}" if is_commit else id)
        if tree is None:
            self.unread[folder] = _NOT_IN_CLONE
            return _Listing(repository, {})
        for name, commit in tree.submodules.items():
            self.submodules[os.path.join(folder, name)] = commit
        return _Listing(repository, tree.nodes)

    def _is_walk(self, folder: str, name: str) -> bool:
        """Counts a request for `name` in a folder. True once, when enough neighbours had one."""
        parent, _ = split(folder)
        self._requests[parent, name] += 1
        return self._requests[parent, name] == _REQUESTS_OF_A_WALK

    def _read_neighbours(self, folder: str) -> None:
        parent, _ = split(folder)
        repository, _ = self._listing(parent)
        ids = {id for id in self._subfolders(parent) if id not in self._trees}
        for found in repository.objects(list(ids)):
            self._trees[found.id] = _parsed(found)

    def _read_namesakes(self, folder: str, name: str, limit: int) -> None:
        """Such as each skill's main file."""
        parent, _ = split(folder)
        repository, _ = self._listing(parent)
        trees = filter(None, map(self._trees.get, self._subfolders(parent)))
        nodes = filter(None, (tree.nodes.get(name) for tree in trees))
        ids = {node.id for node in nodes if node.id and node.type == "file"}
        for found in repository.objects([id for id in ids if id not in self._contents], limit):
            if found.data is not None:
                self._contents[found.id] = found.data

    def _subfolders(self, folder: str) -> list[str]:
        """The id of each tree there."""
        return [
            node.id
            for name, node in self.nodes_in(folder).items()
            if node.type == "folder"
            and node.id
            and f"{folder}{os.sep}{name}" not in self.submodules
        ]

    def _tree(self, repository: Repository, name: str) -> Tree | None:
        if name not in self._trees:
            found = repository.object(name)
            self._trees[name] = found and _parsed(found)
        return self._trees[name]


def _parsed(tree: GitObject) -> Tree:
    return parse_tree(tree.data or b"", len(tree.id) // 2)
