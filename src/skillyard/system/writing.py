"""The one safe write: build beside the target, then rename into place."""

import os
import stat
import sys
from collections.abc import Callable
from contextlib import suppress

from skillyard.errors import FileError, Place
from skillyard.system.files import DISK

PRIVATE = 0o600


class ChangedMeanwhileError(FileError):
    def __init__(self, path: str | None) -> None:
        problem = "someone else changed this file meanwhile, so it was left as it is"
        super().__init__("changed_meanwhile", problem, Place(path), "run the command again")


def replace_file(
    path: str,
    data: bytes,
    mode: int | None = None,
    *,
    durable: bool = True,
    last_check: Callable[[], None] | None = None,
) -> None:
    """Give `path` this content, all or nothing. Links are written through and modes are kept."""
    target = os.path.realpath(path)
    folder, name = os.path.split(target)
    os.makedirs(folder, exist_ok=True)
    old = os.stat(target) if os.path.exists(target) else None
    if old and mode is None:
        mode = stat.S_IMODE(old.st_mode)
    staged = os.path.join(folder, f".{name}.{os.urandom(4).hex()}.tmp")
    # Private until its real mode is set, so that nobody can open it in between.
    first_mode = 0o666 if mode is None else PRIVATE
    try:
        with open(
            staged, "xb", opener=lambda file, flags: os.open(file, flags, first_mode)
        ) as file:
            file.write(data)
            file.flush()
            if durable:
                os.fsync(file.fileno())
        if old:
            keep_owner(staged, old)
        if mode is not None:
            os.chmod(staged, mode)
        if last_check:
            last_check()
        os.replace(staged, target)
    except BaseException:
        with suppress(OSError):
            os.unlink(staged)
        raise
    if durable:
        flush(folder)


def keep_owner(path: str, old: os.stat_result) -> None:
    """Give a new file the owner of the one that it replaces, as far as we may."""
    if sys.platform != "win32":
        with suppress(PermissionError):
            os.chown(path, old.st_uid, old.st_gid)


def flush(path: str) -> None:
    """Make a file's content, or a folder's names, survive a power cut."""
    # Windows cannot flush a folder, and some network disks cannot flush at all.
    with suppress(OSError):
        descriptor = os.open(path, os.O_RDWR if sys.platform == "win32" else os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def read_exactly(path: str) -> str | None:
    """A file's text, such that `swap_text` would write the same bytes. None if it is absent."""
    return DISK.read(path).decode(errors="surrogateescape") if os.path.exists(path) else None


def swap_text(path: str, old: str | None, new: str | None) -> None:
    """Change a file from `old` to `new`, unless it has changed meanwhile. None is absence."""

    def require_unchanged() -> None:
        if read_exactly(path) != old:
            raise ChangedMeanwhileError(path)

    if new is None:
        require_unchanged()
        os.unlink(os.path.realpath(path))
    else:
        replace_file(path, new.encode(errors="surrogateescape"), last_check=require_unchanged)
