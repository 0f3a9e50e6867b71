"""Questions about a path that its text alone answers."""

import os
import sys

# `normcase` leaves case alone on macOS, whose disks ignore it unless they were set up otherwise.
comparable = str.lower if sys.platform == "darwin" else os.path.normcase


def is_within(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies below it."""
    path = comparable(path)
    folder = comparable(folder)
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def ancestors(folder: str, stop: str | None = None) -> list[str]:
    """`folder` and each of its parents, up to and including `stop`."""
    chain = [folder]
    while folder != stop:
        parent = os.path.dirname(folder)
        if parent == folder:
            break
        chain.append(parent)
        folder = parent
    return chain


def relative(path: str, folder: str) -> str:
    """The way from `folder` to `path`, with `/` on every platform."""
    try:
        return os.path.relpath(path, folder).replace(os.sep, "/")
    except ValueError:
        return path.replace(os.sep, "/")  # It is on another drive.
