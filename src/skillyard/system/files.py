"""Reading files that might be huge, special or missing."""

import os
import stat

from skillyard import limits
from skillyard.errors import FileError, LimitError, Place

# Without O_NONBLOCK, opening a named pipe waits for a writer.
_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)


def read_with_status(path: str, limit: int = limits.FILE_BYTES) -> tuple[bytes, os.stat_result]:
    """The bytes of a regular file, and its status just before they were read."""
    try:
        descriptor = os.open(path, _FLAGS)
        try:
            status = os.fstat(descriptor)
            if not stat.S_ISREG(status.st_mode):
                problem = "this is a folder, pipe or device, not a file"
                raise FileError("not_a_file", problem, Place(path), "replace it with a file")
            if status.st_size > limit:
                problem = f"the file has {status.st_size:,} bytes, over the limit of {limit:,}"
                raise LimitError(problem, Place(path))
            return os.read(descriptor, status.st_size), status
        finally:
            os.close(descriptor)
    except (OSError, ValueError) as error:
        is_missing = isinstance(error, FileNotFoundError | NotADirectoryError)
        problem = f"cannot be read: {getattr(error, 'strerror', error)}"
        raise FileError("missing" if is_missing else "unreadable", problem, Place(path)) from None


def read_bytes(path: str, limit: int = limits.FILE_BYTES) -> bytes:
    return read_with_status(path, limit)[0]


def read_text(path: str, limit: int = limits.FILE_BYTES) -> str:
    """Text as hosts decode it: UTF-8, with U+FFFD for bad bytes."""
    return read_bytes(path, limit).decode("utf-8-sig", "replace")
