"""Keeps a large set of files out of memory, in a temporary file that has no name."""

import os
import sys
import weakref
from threading import Lock
from typing import IO, Any

from skillyard.formats.bundle import Bundle, File

# Most work stays under this, and so never touches the disk.
_BYTES_IN_MEMORY = 8 * 2**20


class Spool:
    """Its temporary file goes when the last of the files that it gave out does."""

    def __init__(self) -> None:
        self._room = _BYTES_IN_MEMORY
        self._stream: IO[bytes] | None = None
        self._lock = Lock()

    def keep(self, file: File) -> File:
        """An equal file. Once memory has no more room, its content lies on the disk."""
        if not isinstance(file.content, bytes):
            return file
        with self._lock:
            if file.size <= self._room:
                self._room -= file.size
                return file
            return file._replace(content=self._append(file.content))

    def keep_all(self, files: Bundle) -> Bundle:
        return {name: self.keep(file) for name, file in files.items()}

    def read(self, start: int, size: int) -> bytes:
        assert self._stream
        if sys.platform != "win32":
            # Forked workers share the file's position, so a read must not depend on it.
            return os.pread(self._stream.fileno(), size, start)
        with self._lock:
            self._stream.seek(start)
            return self._stream.read(size)

    def _append(self, data: bytes) -> "_Spooled":
        if self._stream is None:
            from tempfile import TemporaryFile

            self._stream = TemporaryFile(prefix="skillyard-")  # noqa: SIM115
            weakref.finalize(self, self._stream.close)
        start = self._stream.seek(0, os.SEEK_END)
        self._stream.write(data)
        self._stream.flush()
        return _Spooled(self, start, len(data))


class _Spooled:
    __slots__ = ("_size", "_spool", "_start")

    def __init__(self, spool: Spool, start: int, size: int) -> None:
        self._spool = spool
        self._start = start
        self._size = size

    def __bytes__(self) -> bytes:
        return self._spool.read(self._start, self._size)

    def __len__(self) -> int:
        return self._size

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process gets the bytes themselves."""
        return bytes, (bytes(self),)
