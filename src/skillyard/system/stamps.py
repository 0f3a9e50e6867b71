"""Stamps tell whether the paths that a result was made from have changed since."""

import os
import time
from operator import attrgetter

_identity = attrgetter("st_mtime_ns", "st_ctime_ns", "st_size", "st_ino")
# On Windows, ctime is when the file was made.
last_change = attrgetter("st_mtime_ns" if os.name == "nt" else "st_ctime_ns")
_SECOND = 10**9
_FINE_TICK = _SECOND // 30
# For file systems that keep whole seconds.
_COARSE_TICK = 2 * _SECOND
# No real stamp equals this one, so the path counts as changed.
_DOUBTFUL = 0


class Stamps:
    """The paths on disk that a result depends on, and their state when they were looked at."""

    def __init__(self, earlier: dict[str, int] | None = None) -> None:
        self.present: dict[str, int] = {}
        self.absent: list[str] = []
        self.are_complete = True
        self._earlier = earlier or {}
        self._started = time.time_ns()

    def note(self, path: str, status: os.stat_result | None = None) -> bool:
        """Depend on `path`, and say whether it is there. Call this before reading it."""
        try:
            status = status or os.stat(path)
        except (OSError, ValueError):  # A config may name a path with a NUL in it.
            self.absent.append(path)
            return False
        changed = last_change(status)
        tick = _FINE_TICK if changed % _SECOND else _COARSE_TICK
        # A file changed within the last clock tick is read again next time, because a second edit
        # could leave its times the same. Git's index does likewise.
        is_settled = changed < self._started - tick
        self.present[path] = hash(_identity(status)) if is_settled else _DOUBTFUL
        return True

    def is_unchanged(self, path: str) -> bool:
        """Whether `path` is just as it was for the earlier result."""
        earlier = self._earlier.get(path)
        if not earlier:
            return False
        self.note(path)
        return self.present.get(path) == earlier

    def still_hold(self) -> bool:
        """Whether every path is as it was."""
        if not self.are_complete:
            return False
        try:
            # This is most of a warm `list`, so the loop stays in C.
            current = list(map(hash, map(_identity, map(os.stat, self.present))))
        except OSError:
            return False
        is_same = current == list(self.present.values())
        return is_same and not any(map(os.path.exists, self.absent))
