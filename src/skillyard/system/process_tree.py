"""Ends a program together with children that have left its process group."""

import glob
import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress

from skillyard.system.processes import stop


def stop_tree(process: "subprocess.Popen[bytes]") -> None:
    """Nothing gets the chance to clean up, so no program runs its hooks for the end."""
    if sys.platform != "win32" and process.poll() is None:
        # Paused first, so that it neither starts a child nor notices that one has died.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGSTOP)
        for pid in _descendants(process.pid):
            with suppress(ProcessLookupError, PermissionError):
                os.kill(pid, signal.SIGKILL)
    stop(process)


def _descendants(ancestor: int) -> list[int]:
    parents = dict(_parents())
    family = [ancestor]
    for member in family:
        family += [pid for pid, parent in parents.items() if parent == member]
    return family[1:]


def _parents() -> Iterator[tuple[int, int]]:
    """Each process with its parent. A small Linux image has no `ps`."""
    if sys.platform == "linux":
        for path in glob.glob("/proc/[0-9]*/stat"):
            with suppress(OSError), open(path, "rb") as file:
                # As in `12 (a name) S 1 ...`.
                _, parent, *_ = file.read().rpartition(b")")[2].split()
                yield int(path.split("/")[2]), int(parent)
    else:
        table = subprocess.run(["/bin/ps", "-Ao", "pid=,ppid="], capture_output=True).stdout
        for pid, parent in map(bytes.split, table.splitlines()):
            yield int(pid), int(parent)
