"""Finds the files that differ between two snapshots."""

import os
from collections.abc import Iterator
from hashlib import sha256

from skillyard import limits
from skillyard.errors import FileError, LimitError
from skillyard.formats.lfs import pointer_in
from skillyard.system.snapshots.repository import object_id
from skillyard.system.snapshots.revision import Revision
from skillyard.system.snapshots.snapshot import Node, Snapshot


class Comparison:
    def __init__(self, old: Revision, new: Snapshot) -> None:
        self._old = old
        self._new = new
        self._known: dict[tuple[str, str], list[str]] = {}

    def changed(self, old_path: str, new_path: str | None = None) -> list[str]:
        """The files at or below a path that differ, by their names on the new side.

        With `new_path`, the file or folder has moved there. Links are followed in the checkout.
        """
        pair = (old_path, new_path or old_path)
        if pair not in self._known:
            is_untouched = new_path in (None, old_path) and self._is_untouched(old_path)
            self._known[pair] = [] if is_untouched else list(self._differing(*pair))
        return self._known[pair]

    def _is_untouched(self, path: str) -> bool:
        """A quick test for the usual case: a folder without links, in which nothing differs."""
        real = self._old.realpath(path)
        is_shared = self._old.holds(real) and self._new.realpath(path) == real
        if not (is_shared and self._old.is_folder(path) and self._new.is_folder(path)):
            return False
        try:
            return self._has_same_entries(real)
        except (OSError, RecursionError):
            return False

    def _has_same_entries(self, folder: str) -> bool:
        nodes = self._old.nodes_in(folder)
        entries = self._new.entries(folder)
        if len(entries) != len(nodes):
            return False
        for entry in entries:
            node = nodes.get(entry.name)
            if node is None or node.type != entry.type:
                return False
            if node.type == "folder":
                is_same = self._has_same_entries(entry.path)
            else:
                is_same = node.type == "file" and self._new.has(entry.path, node)
            if not is_same:
                return False
        return True

    def _differing(self, old_root: str, new_root: str) -> Iterator[str]:
        pending = [(old_root, new_root)]
        seen = set()
        while pending:
            old_path, new_path = pending.pop()
            old_real = self._old.realpath(old_path)
            new_real = self._new.realpath(new_path)
            if (old_real, new_real) in seen:
                continue
            seen.add((old_real, new_real))
            if not (self._old.holds(old_real) and self._new.holds(new_real)):
                # What lies outside is the same disk on both sides, and is not ours to read.
                if old_real != new_real:
                    yield new_path
                continue
            old = self._old.node(old_real)
            new = self._new.node(new_real)
            if "folder" in (old and old.type, new and new.type):
                names = {*self._names(self._old, old_real), *self._names(self._new, new_real)}
                for name in sorted(names - {".git"}, reverse=True):
                    pending.append((os.path.join(old_path, name), os.path.join(new_path, name)))
            elif old is None or new is None:
                if self._old.is_taken(old_path) != self._new.is_taken(new_path) or old != new:
                    yield new_path
            elif not self._is_same(old_real, old, new_real, new):
                yield new_path

    def _names(self, files: Snapshot, folder: str) -> list[str]:
        try:
            return files.names(folder)
        except OSError as error:
            files.unread[folder] = f"it cannot be listed: {error.strerror}"
            return []

    def _is_same(self, old_path: str, old: Node, new_path: str, new: Node) -> bool:
        if (old.type, old.is_executable) != (new.type, new.is_executable):
            return False
        if old.type != "file" or (old.id and new.id):
            return old.id == new.id or old.type != "file"
        try:
            data = self._new.read(new_path, limits.SKILL_BYTES)
            # The id spares reading the stored copy.
            if old.id and object_id("blob", data, like=old.id) == old.id:
                return True
            stored = self._old.read(old_path, limits.SKILL_BYTES)
        except FileError as error:
            is_large = isinstance(error, LimitError)
            self._new.unread.setdefault(new_path, "it is too large" if is_large else error.message)
            return True
        if pointer := pointer_in(stored):
            return stored == data or pointer.digest == f"sha256:{sha256(data).hexdigest()}"
        return stored == data
