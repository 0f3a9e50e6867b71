"""One folder's files, as on a machine that has nothing else."""

import errno
import os
from collections.abc import Collection, Iterable

from skillyard import limits
from skillyard.system.files import Entry, Files, FileType, unreadable
from skillyard.system.paths import is_within
from skillyard.system.stamps import Stamps


class Window(Files):
    """The folders above `top` are there, and empty. A link within it still leads anywhere.

    A file with one of the `hidden` names cannot be opened.
    """

    def __init__(self, base: Files, top: str, hidden: Collection[str] = ()) -> None:
        self.tip = base.tip
        self._hidden = hidden
        self._base = base
        self._top = top

    def read(
        self, path: str, limit: int = limits.FILE_BYTES, stamps: Stamps | None = None
    ) -> bytes:
        if not self._shows(path):
            raise unreadable(path, FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT)))
        return self._base.read(path, limit, stamps)

    def entries(self, folder: str) -> Iterable[Entry]:
        return self._base.entries(folder) if is_within(folder, self._top) else ()

    def stat(self, path: str, *, follow_links: bool = True) -> FileType | None:
        if self._shows(path):
            return self._base.stat(path, follow_links=follow_links)
        return "folder" if is_within(self._top, path) else None

    def realpath(self, path: str) -> str:
        return self._base.realpath(path) if is_within(path, self._top) else os.path.normpath(path)

    def readlink(self, path: str) -> str:
        return self._base.readlink(path)

    def differs_from_disk(self, path: str) -> bool:
        return not self._shows(path) or self._base.differs_from_disk(path)

    def _shows(self, path: str) -> bool:
        return is_within(path, self._top) and os.path.basename(path) not in self._hidden
