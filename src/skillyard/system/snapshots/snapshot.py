"""`Files` in which one checkout has other content. The rest is the disk."""

import errno
import os
from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, cast

from skillyard import limits
from skillyard.errors import FileError, Place
from skillyard.system.files import DISK, Files, FileType, Parsed, not_a_file, unreadable
from skillyard.system.paths import is_within
from skillyard.system.snapshots.repository import Repository, Search
from skillyard.system.stamps import Stamps

_MOST_LINKS = 40  # As in Linux.


class Node(NamedTuple):
    """What is at one path. `id` is git's name for its content, where that is known already."""

    type: FileType
    is_executable: bool = False
    id: str | None = None


FOLDER = Node("folder")


class TypedEntry:
    """A named tuple would take twice as long to make, and there are thousands."""

    __slots__ = ("name", "path", "type")

    def __init__(self, name: str, path: str, type: FileType) -> None:
        self.name = name
        self.path = path
        self.type = type

    def is_dir(self) -> bool:
        return self.type == "folder"

    def is_symlink(self) -> bool:
        return self.type == "link"


class Snapshot(Files):
    """The abstract methods get paths in the checkout that have no link before their last name.

    `unread` has each path whose content was wanted and is not on this machine, with the reason.
    """

    def __init__(self, repository: Repository) -> None:
        self.top = repository.top
        self.unread: dict[str, str] = {}
        self._git_folder = os.path.join(self.top, ".git")
        self._inside = os.path.join(self.top, "")
        self._inside_git = os.path.join(self._git_folder, "")
        # Each path with its links resolved, and whether the system could get there.
        self._resolved: dict[str, tuple[str, bool]] = {}
        self._entries: dict[str, list[TypedEntry]] = {}
        # The entries of the checkout that were listed with no link in their paths.
        self._plain: dict[str, FileType] = {}
        self._parsed = repository.parsed

    @abstractmethod
    def search(self, ending: str, base: str | None) -> list[Search]:
        """Start to list the files whose names end so, here or in the commit `base`."""

    @abstractmethod
    def has(self, path: str, stored: Node) -> bool:
        """Whether a file is surely the one that git has stored, mode and all."""

    @abstractmethod
    def _node(self, path: str) -> Node | None: ...

    @abstractmethod
    def _types(self, folder: str) -> Iterable[tuple[str, FileType]]:
        """The name and the type of each entry."""

    @abstractmethod
    def _content(self, path: str, limit: int) -> bytes:
        """Raises FileError."""

    @abstractmethod
    def _target(self, link: str) -> str: ...

    def holds(self, real: str) -> bool:
        """Whether this snapshot, and not the disk, says what is at a resolved path."""
        start = real + os.sep
        return start.startswith(self._inside) and not start.startswith(self._inside_git)

    def node(self, path: str) -> Node | None:
        """What is at `path`. A link is not followed."""
        folder, name = os.path.split(path)
        if name in ("", os.curdir, os.pardir):
            real, is_reached = self._resolve(path)
        else:
            folder, is_reached = self._resolve(folder)
            real = os.path.join(folder, name)
        return self._at(real) if is_reached else None

    def read(
        self, path: str, limit: int = limits.FILE_BYTES, stamps: Stamps | None = None
    ) -> bytes:
        if self._plain.get(path) == "file":
            return self._content(path, limit)
        real = self.realpath(path)
        type = self.stat(path)
        if type is None:
            if stamps and not self.holds(real):
                stamps.note(path)
            raise unreadable(path, _error(errno.ENOENT))
        if type != "file":
            raise not_a_file(path)
        if self.holds(real):
            return self._named_content(path, real, limit)
        return DISK.read(path if DISK.realpath(path) == real else real, limit, stamps)

    def parsed(
        self, path: str, parse: Callable[[bytes, str], Parsed], topic: str, stamps: Stamps
    ) -> Parsed:
        data = self.read(path, stamps=stamps)
        key = (topic, path, data)
        if key not in self._parsed:
            self._parsed[key] = parse(data, path)
        return cast(Parsed, self._parsed[key])

    def entries(self, folder: str) -> Sequence[TypedEntry]:
        if folder not in self._entries:
            is_plain = self._plain.get(folder) == "folder"
            self._entries[folder] = self._plain_entries(folder) if is_plain else self._list(folder)
        return self._entries[folder]

    def stat(self, path: str, *, follow_links: bool = True) -> FileType | None:
        if path in self._plain:
            return self._plain[path]
        if follow_links:
            real, is_reached = self._resolve(path)
            node = self._at(real) if is_reached else None
        else:
            node = self.node(path)
        return node.type if node else None

    def realpath(self, path: str) -> str:
        real, _ = self._resolve(path)
        return real

    def readlink(self, path: str) -> str:
        if not self.is_link(path):
            raise _error(errno.EINVAL)
        folder, name = os.path.split(path)
        return self._target_of(os.path.join(self.realpath(folder), name))

    def differs_from_disk(self, path: str) -> bool:
        ways = (path, self.realpath(path))
        return any(is_within(way, self.top) or is_within(self.top, way) for way in ways)

    def _list(self, folder: str) -> list[TypedEntry]:
        if (type := self.stat(folder)) != "folder":
            raise _error(errno.ENOTDIR if type else errno.ENOENT)
        real = self.realpath(folder)
        if not self.holds(real):
            types = {entry.name: type_of(entry) for entry in os.scandir(real)}
        elif real == self.top:
            types = dict(self._types(real))
            types[".git"] = DISK.stat(self._git_folder, follow_links=False) or "folder"
        else:
            types = {entry.name: entry.type for entry in self._plain_entries(real)}
        start = os.path.join(folder, "")
        return [TypedEntry(name, start + name, type) for name, type in types.items()]

    def _plain_entries(self, folder: str) -> list[TypedEntry]:
        """Notes what it finds, so that a walk need not resolve each path that it comes to."""
        entries = []
        for name, type in self._types(folder):
            path = f"{folder}{os.sep}{name}"
            entries.append(TypedEntry(name, path, type))
            if type != "link":
                self._plain[path] = type
        return entries

    def _named_content(self, path: str, real: str, limit: int) -> bytes:
        try:
            return self._content(real, limit)
        except FileError as error:
            error.place = Place(path)  # The caller knows the file by its link.
            raise

    def _at(self, real: str) -> Node | None:
        if real == self.top:
            return FOLDER
        if self.holds(real):
            return self._node(real)
        type = DISK.stat(real, follow_links=False)
        return Node(type) if type else None

    def _target_of(self, link: str) -> str:
        return self._target(link) if self.holds(link) else os.readlink(link)

    def _resolve(self, path: str) -> tuple[str, bool]:
        if path in self._plain:
            return path, True
        if path not in self._resolved:
            self._resolved[path] = self._follow(path)
        return self._resolved[path]

    def _follow(self, path: str) -> tuple[str, bool]:
        """Name by name, since a link may lead out of the checkout and another back into it."""
        real, name = os.path.split(path)
        if real == path:
            return os.path.abspath(path), True
        real, is_reached = self._resolve(real)
        pending = [name]
        links = 0
        while pending:
            name = pending.pop()
            if name in ("", os.curdir, os.pardir):
                is_reached = is_reached and self._is_folder_at(real)
                real = os.path.dirname(real) if name == os.pardir else real
                continue
            step = os.path.join(real, name)
            node = self._at(step)
            if node is None or node.type != "link":
                real = step
            elif links == _MOST_LINKS:
                return step, False
            else:
                links += 1
                try:
                    target = self._target_of(step)
                except OSError:
                    return step, False  # Such as another user's link in /proc.
                is_reached = is_reached and bool(target)
                if os.path.isabs(target):
                    drive, target = os.path.splitdrive(target)
                    real = os.path.abspath(drive + os.sep)
                pending += reversed(target.replace(os.sep, "/").split("/"))
        return real, is_reached

    def _is_folder_at(self, real: str) -> bool:
        if real in self._plain:
            return self._plain[real] == "folder"
        node = self._at(real)
        return node is not None and node.type == "folder"


def split(path: str) -> tuple[str, str]:
    """The folder and the name of a resolved path, several times as fast as `os.path.split`."""
    folder, _, name = path.rpartition(os.sep)
    return (folder, name) if os.sep in folder else os.path.split(path)


def type_of(entry: "os.DirEntry[str]") -> FileType:
    if entry.is_symlink():
        return "link"
    if entry.is_file():
        return "file"
    return "folder" if entry.is_dir() else "special"


def _error(number: int) -> OSError:
    return OSError(number, os.strerror(number))
