"""Git's tree objects: the entries of one folder."""

import os
import stat
from typing import NamedTuple

from skillyard.system.snapshots.snapshot import Node

_SUBMODULE = 0o160000
# Git would refuse to check these out, but a tree can be made to hold them.
_REFUSED = frozenset({"", os.curdir, os.pardir, ".git"})


class Tree(NamedTuple):
    """A submodule is a folder among the `nodes`, and has its commit in `submodules`."""

    nodes: dict[str, Node]
    submodules: dict[str, str]


def parse_tree(data: bytes, id_bytes: int) -> Tree:
    """Each entry is `MODE NAME`, a zero byte, and the id."""
    tree = Tree({}, {})
    start = 0
    while (end := data.find(b"\0", start)) != -1:
        digits, _, name = os.fsdecode(data[start:end]).partition(" ")
        start = end + 1 + id_bytes
        if name.lower() in _REFUSED or "/" in name:
            continue
        id = data[end + 1 : start].hex()
        mode = int(digits, 8)
        if stat.S_ISREG(mode):
            tree.nodes[name] = Node("file", bool(mode & stat.S_IXUSR), id)
        else:
            tree.nodes[name] = Node("link" if stat.S_ISLNK(mode) else "folder", id=id)
        if mode == _SUBMODULE:
            tree.submodules[name] = id
    return tree
