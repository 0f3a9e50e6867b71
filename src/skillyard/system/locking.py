"""A lock between processes. The system frees it when its holder dies.

filelock would do, but importing it takes longer than all the rest of a `disable`.
"""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from skillyard.errors import SkillyardError

_MOMENT_SECONDS = 0.5
_PATIENCE_SECONDS = 300

if sys.platform == "win32":
    import msvcrt

    def _take(descriptor: int) -> None:
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
else:
    import fcntl

    def _take(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)


@contextmanager
def locked(path: str, on_wait: Callable[[], None] | None = None) -> Iterator[None]:
    """`on_wait` is called once, if the lock is not to be had within a moment."""
    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    with open(path, "ab") as file:
        if not _taken_within(file.fileno(), _MOMENT_SECONDS):
            if on_wait:
                on_wait()
            if not _taken_within(file.fileno(), _PATIENCE_SECONDS):
                message = f"another Skillyard process is holding {path}"
                raise SkillyardError(message, code="locked", help="let it finish")
        yield


def _taken_within(descriptor: int, seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        try:
            _take(descriptor)
        except (BlockingIOError, PermissionError):
            time.sleep(0.01)
        else:
            return True
    return False
