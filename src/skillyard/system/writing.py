"""The one safe write: build beside the target, then rename into place."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from skillyard.errors import SkillyardError

PRIVATE = 0o600
_LOCK_SECONDS = 120


def replace_file(path: str, data: bytes, mode: int | None = None, *, durable: bool = True) -> None:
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
        os.replace(staged, target)
    except BaseException:
        with suppress(OSError):
            os.unlink(staged)
        raise


@contextmanager
def locked(path: str) -> Iterator[None]:
    """Hold the lock file at `path`. The system frees it if the process dies."""
    from filelock import FileLock, Timeout

    os.makedirs(os.path.dirname(path), exist_ok=True)
    try:
        with FileLock(path, timeout=_LOCK_SECONDS, mode=PRIVATE):
            yield
    except Timeout:
        message = f"another Skillyard process has held {path} for {_LOCK_SECONDS} seconds"
        raise SkillyardError(message, code="locked", help="let it finish, then retry") from None
