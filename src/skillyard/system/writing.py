"""The one safe write: build beside the target, then rename into place."""

import os
import stat
from collections.abc import Callable
from contextlib import suppress

from skillyard.errors import FileError, Place
from skillyard.system.files import DISK

PRIVATE = 0o600


def replace_file(
    path: str,
    data: bytes,
    mode: int | None = None,
    *,
    durable: bool = True,
    last_check: Callable[[], None] = lambda: None,
) -> None:
    """Give `path` this content, all or nothing. Links are written through and modes are kept."""
    target = os.path.realpath(path)
    folder, name = os.path.split(target)
    os.makedirs(folder, exist_ok=True)
    old = os.stat(target) if os.path.exists(target) else None
    mode = stat.S_IMODE(old.st_mode) if old and mode is None else mode
    staged = os.path.join(folder, f".{name}.{os.urandom(4).hex()}.tmp")
    created = 0o666 if mode is None else PRIVATE
    try:
        with open(staged, "xb", opener=lambda file, flags: os.open(file, flags, created)) as file:
            file.write(data)
            file.flush()
            if durable:
                os.fsync(file.fileno())
        if old and hasattr(os, "chown"):
            with suppress(PermissionError):
                os.chown(staged, old.st_uid, old.st_gid)
        if mode is not None:
            os.chmod(staged, mode)
        last_check()
        os.replace(staged, target)
    except BaseException:
        with suppress(OSError):
            os.unlink(staged)
        raise


def read_exactly(path: str) -> str | None:
    """A file's text, such that `swap_text` would write the same bytes. None if it is absent."""
    return DISK.read(path).decode(errors="surrogateescape") if os.path.exists(path) else None


def swap_text(path: str, old: str | None, new: str | None) -> None:
    """Change a file from `old` to `new`, unless it has changed meanwhile. None is absence."""

    def require_unchanged() -> None:
        if read_exactly(path) != old:
            problem = "someone else changed this file meanwhile, so it was left as it is"
            raise FileError("changed_meanwhile", problem, Place(path), "run the command again")

    # A rename would get round a missing write bit, and the user may have cleared it on purpose.
    if old is not None and not (os.stat(path).st_mode & 0o222 and os.access(path, os.W_OK)):
        raise FileError("read_only", "this file is read-only", Place(path), "make it writable")
    if new is None:
        require_unchanged()
        os.unlink(os.path.realpath(path))
    else:
        replace_file(path, new.encode(errors="surrogateescape"), last_check=require_unchanged)
