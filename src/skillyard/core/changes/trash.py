"""The trash: where a user's text goes when a change has to take it out of its place."""

import os
import shutil
import time

from skillyard import limits
from skillyard.system.environment import Environment
from skillyard.system.walk import files_below

_DAY_SECONDS = 24 * 60 * 60
KEPT_FOR = f"for {limits.TRASH_DAYS} days"


def trash_folder(environment: Environment, stamp: str) -> str:
    """Each change has a folder of its own, named so that the oldest sorts first."""
    return os.path.join(environment.own_folder("STATE"), "trash", stamp)


def is_expired(path: str) -> bool:
    return time.time() - os.stat(path).st_mtime > limits.TRASH_DAYS * _DAY_SECONDS


def trim_trash(environment: Environment) -> None:
    """Delete what has expired, and the oldest of what is over the size limit."""
    top = trash_folder(environment, "")
    size = 0
    for name in reversed(environment.files.names(top)):
        folder = os.path.join(top, name)
        # The newest stays whatever its size, since the user may just have been told of it.
        if size > limits.TRASH_BYTES or is_expired(folder):
            shutil.rmtree(folder, ignore_errors=True)
        else:
            size += sum(map(os.path.getsize, files_below(folder, skip=frozenset(), follow=False)))
