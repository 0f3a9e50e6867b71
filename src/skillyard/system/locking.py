"""A lock between processes. The system frees it when its holder dies.

filelock would do, but importing it takes longer than all the rest of a `disable`.
"""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from skillyard.errors import SkillyardError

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
def locked(path: str) -> Iterator[None]:
    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    deadline = time.monotonic() + _PATIENCE_SECONDS
    with open(path, "ab") as file:
        while True:
            try:
                _take(file.fileno())
                break
            except (BlockingIOError, PermissionError):
                if time.monotonic() > deadline:
                    message = f"another Skillyard process is holding {path}"
                    raise SkillyardError(message, code="locked", help="let it finish") from None
                time.sleep(0.01)
        yield
