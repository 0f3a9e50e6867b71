"""A path as the disk spells it. By default, macOS opens `.env` for `.ENV`."""

import os
import unicodedata
from contextlib import suppress

from skillyard.system.files import Files


def as_on_disk(path: str, files: Files) -> str:
    """An absolute path with each name in its own case. `realpath` does that only on Windows."""
    folder, name = os.path.split(path)
    if not name:
        return path
    folder = as_on_disk(folder, files)
    return os.path.join(folder, _name_on_disk(folder, name, files))


def _name_on_disk(folder: str, name: str, files: Files) -> str:
    # Where case counts, this is the only question that the disk is asked.
    ignores_case = files.exists(os.path.join(folder, name.swapcase()))
    if ignores_case and files.exists(os.path.join(folder, name)):
        with suppress(OSError):  # A folder may be entered without being readable.
            names = files.names(folder)
            if name not in names:
                return next((own for own in names if _folded(own) == _folded(name)), name)
    return name


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
