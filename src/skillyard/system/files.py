"""`Files`, through which hosts and mechanisms read. It is the disk, or stands in for the disk."""

import os
import stat
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import Literal, Protocol, TypeVar

from skillyard import limits
from skillyard.errors import FileError, LimitError, Place
from skillyard.system.stamps import Stamps

FileType = Literal["file", "folder", "link", "special"]
Parsed = TypeVar("Parsed")

# Without O_NONBLOCK, opening a named pipe waits for a writer.
_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
_TYPES: dict[int, FileType] = {stat.S_IFREG: "file", stat.S_IFDIR: "folder", stat.S_IFLNK: "link"}


class Entry(Protocol):
    """One name in a folder. This is the part of `os.DirEntry` that we use."""

    @property
    def name(self) -> str: ...

    @property
    def path(self) -> str: ...

    def is_dir(self) -> bool: ...

    def is_symlink(self) -> bool: ...


class Files(ABC):
    # The commit whose history has led to these files, as git names it.
    tip = "HEAD"

    @abstractmethod
    def read(
        self, path: str, limit: int = limits.FILE_BYTES, stamps: Stamps | None = None
    ) -> bytes:
        """A regular file's bytes, noted in `stamps`. Raises FileError."""

    @abstractmethod
    def entries(self, folder: str) -> Iterable[Entry]:
        """What is in a folder, in no order. Raises OSError."""

    @abstractmethod
    def stat(self, path: str, *, follow_links: bool = True) -> FileType | None:
        """What is at `path`, or None if nothing is."""

    @abstractmethod
    def realpath(self, path: str) -> str:
        """`path` with every link resolved. It need not exist."""

    @abstractmethod
    def readlink(self, path: str) -> str:
        """A link's target, as it is written. Raises OSError."""

    @abstractmethod
    def differs_from_disk(self, path: str) -> bool:
        """Whether anything at or below `path` may differ. If not, the disk's cache holds for it."""

    def text(self, path: str, limit: int = limits.FILE_BYTES, stamps: Stamps | None = None) -> str:
        """Text as hosts decode it: UTF-8, with U+FFFD for bad bytes."""
        return self.read(path, limit, stamps).decode(errors="replace").removeprefix("\ufeff")

    def parsed(
        self, path: str, parse: Callable[[bytes, str], Parsed], topic: str, stamps: Stamps
    ) -> Parsed:
        """What `parse` makes of a file's bytes and path. `topic` names all else that it heeds."""
        return parse(self.read(path, stamps=stamps), path)

    def names(self, folder: str) -> list[str]:
        """The sorted names in a folder. There are none if it is not one."""
        if not self.is_folder(folder):
            return []
        return sorted(entry.name for entry in self.entries(folder))

    def exists(self, path: str) -> bool:
        return self.stat(path) is not None

    def is_taken(self, path: str) -> bool:
        """Like `exists`, but true of a broken link too."""
        return self.stat(path, follow_links=False) is not None

    def is_file(self, path: str) -> bool:
        return self.stat(path) == "file"

    def is_folder(self, path: str) -> bool:
        return self.stat(path) == "folder"

    def is_link(self, path: str) -> bool:
        return self.stat(path, follow_links=False) == "link"


class Disk(Files):
    def read(
        self, path: str, limit: int = limits.FILE_BYTES, stamps: Stamps | None = None
    ) -> bytes:
        try:
            data, status = read_with_status(path, limit)
        except FileError:
            if stamps:
                stamps.note(path)
            raise
        if stamps:
            stamps.note(path, status)
        return data

    def entries(self, folder: str) -> Iterable[Entry]:
        return os.scandir(folder)

    def stat(self, path: str, *, follow_links: bool = True) -> FileType | None:
        try:
            mode = os.stat(path, follow_symlinks=follow_links).st_mode
        except (OSError, ValueError):
            return None
        return _TYPES.get(stat.S_IFMT(mode), "special")

    def realpath(self, path: str) -> str:
        try:
            return os.path.realpath(path)
        except ValueError:
            return os.path.abspath(path)  # No file can have this name, so it is no link.

    def readlink(self, path: str) -> str:
        return os.readlink(path)

    def differs_from_disk(self, path: str) -> bool:
        return False


DISK = Disk()


def read_with_status(path: str, limit: int = limits.FILE_BYTES) -> tuple[bytes, os.stat_result]:
    """The bytes of a regular file on the disk, and its status just before they were read."""
    try:
        descriptor = os.open(path, _FLAGS)
        try:
            status = os.fstat(descriptor)
            if not stat.S_ISREG(status.st_mode):
                raise not_a_file(path)
            if status.st_size > limit:
                raise too_large(path, status.st_size, limit)
            return os.read(descriptor, status.st_size), status
        finally:
            os.close(descriptor)
    except (OSError, ValueError) as error:
        raise unreadable(path, error) from None


def not_a_file(path: str) -> FileError:
    problem = "this is a folder, pipe or device, not a file"
    return FileError("not_a_file", problem, Place(path), "replace it with a file")


def too_large(path: str, size: int, limit: int) -> FileError:
    return LimitError(f"the file has {size:,} bytes, over the limit of {limit:,}", Place(path))


def unreadable(path: str, error: Exception) -> FileError:
    is_missing = isinstance(error, FileNotFoundError | NotADirectoryError)
    problem = f"cannot be read: {getattr(error, 'strerror', error)}"
    return FileError("missing" if is_missing else "unreadable", problem, Place(path))
