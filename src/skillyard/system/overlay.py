"""Files as they would be after a planned change. Nothing is written."""

import errno
import os
from collections.abc import Iterable, Mapping
from typing import NamedTuple, SupportsBytes

from skillyard import limits
from skillyard.system.files import Entry, Files, FileType, not_a_file, too_large, unreadable
from skillyard.system.stamps import Stamps


class _PlannedEntry(NamedTuple):
    name: str
    path: str
    type: FileType

    def is_dir(self) -> bool:
        return self.type == "folder"

    def is_symlink(self) -> bool:
        return False


class Overlay(Files):
    """`planned` has the new content of each real path, or None where the file goes."""

    def __init__(self, base: Files, planned: Mapping[str, SupportsBytes | None]) -> None:
        self.tip = base.tip
        self._base = base
        self._planned = dict(planned)
        self._real_paths: dict[str, str] = {}
        # Each host that reads a planned folder would otherwise work its entries out again.
        self._listings: dict[str, list[Entry]] = {}
        # For each folder above a planned path, the names in it that lead there.
        self._touched: dict[str, set[str]] = {}
        # The folders above a file that is written. They exist afterwards, if not before.
        self._filled: set[str] = set()
        # Every name on the way to a planned path, and those that can stand for any folder.
        self._names = {"", os.curdir, os.pardir}
        for path, content in planned.items():
            self._index(path, is_written=content is not None)
        self._lower_names = {name.lower() for name in self._names}

    def read(
        self, path: str, limit: int = limits.FILE_BYTES, stamps: Stamps | None = None
    ) -> bytes:
        real = self.realpath(path)
        if real in self._filled:
            raise not_a_file(path)
        if real not in self._planned:
            return self._base.read(path, limit, stamps)
        content = self._planned[real]
        if content is None:
            raise unreadable(path, _absent())
        data = bytes(content)
        if len(data) > limit:
            raise too_large(path, len(data), limit)
        return data

    def entries(self, folder: str) -> Iterable[Entry]:
        touched = self._touched.get(self.realpath(folder))
        if touched is None:
            return self._base.entries(folder)
        if folder not in self._listings:
            existing = self._base.entries(folder) if self._base.is_folder(folder) else ()
            found = [entry for entry in existing if entry.name not in touched]
            for name in sorted(touched):
                path = os.path.join(folder, name)
                if type := self.stat(path):
                    found.append(_PlannedEntry(name, path, type))
            self._listings[folder] = found
        return self._listings[folder]

    def stat(self, path: str, *, follow_links: bool = True) -> FileType | None:
        is_planned_name = os.path.basename(path) in self._names
        if not is_planned_name and self._base.stat(path, follow_links=False) is None:
            return None  # Hosts look for many files that are absent, and `realpath` is slow.
        real = self.realpath(path)
        if not follow_links and real != path and self._base.is_link(path):
            return "link"
        if real in self._filled:
            return "folder"
        if real in self._planned:
            return None if self._planned[real] is None else "file"
        return self._base.stat(path)

    def realpath(self, path: str) -> str:
        # A change makes and removes no link, so the base's answer holds. It is slow, though.
        if path not in self._real_paths:
            folder, name = os.path.split(path)
            if name in ("", os.curdir, os.pardir) or self._base.is_link(path):
                self._real_paths[path] = self._base.realpath(path)
            else:
                folder = self.realpath(folder)
                self._real_paths[path] = os.path.join(folder, self._as_planned(folder, name))
        return self._real_paths[path]

    def readlink(self, path: str) -> str:
        return self._base.readlink(path)

    def differs_from_disk(self, path: str) -> bool:
        real = self.realpath(path)
        return real in self._planned or real in self._touched or self._base.differs_from_disk(path)

    def _as_planned(self, folder: str, name: str) -> str:
        """Where the disk ignores case, a change to `a.md` is a change to `a.MD` as well."""
        touched = self._touched.get(folder, ())
        if name in touched or name.lower() not in self._lower_names:
            return name
        twin = next((each for each in touched if each.lower() == name.lower()), None)
        if twin is None or not self._base.exists(os.path.join(folder, name)):
            return name
        return name if name in self._base.names(folder) else twin

    def _index(self, path: str, *, is_written: bool) -> None:
        folder, name = os.path.split(path)
        while name:
            is_known = folder in (self._filled if is_written else self._touched)
            self._touched.setdefault(folder, set()).add(name)
            self._names.add(name)
            if is_written:
                self._filled.add(folder)
            if is_known:
                return
            folder, name = os.path.split(folder)


class _NoFiles(Files):
    """An empty disk, as the base for files that stand by themselves."""

    def read(
        self, path: str, limit: int = limits.FILE_BYTES, stamps: Stamps | None = None
    ) -> bytes:
        raise unreadable(path, _absent())

    def entries(self, folder: str) -> Iterable[Entry]:
        raise _absent()

    def stat(self, path: str, *, follow_links: bool = True) -> FileType | None:
        return None

    def realpath(self, path: str) -> str:
        return os.path.normpath(path)

    def readlink(self, path: str) -> str:
        raise _absent()

    def differs_from_disk(self, path: str) -> bool:
        return True


NO_FILES = _NoFiles()


def _absent() -> OSError:
    return FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT))
