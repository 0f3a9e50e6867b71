"""A bundle's files on the disk, with their run bits and who may read them."""

import os
import stat

from skillyard import limits
from skillyard.formats.bundle import ANY_READER, File, mask_for
from skillyard.system.files import read_with_status
from skillyard.system.paths import ancestors


def read_file(path: str) -> File | None:
    """None if there is no file there."""
    if not os.path.lexists(path) or os.path.isdir(path):
        return None
    data, status = read_with_status(path, limits.SKILL_BYTES)
    if os.name == "nt":
        return File(data)  # Python makes the mode up there, and calls every `.bat` executable.
    return File(data, bool(status.st_mode & stat.S_IXUSR), mask_for(status.st_mode))


def mask_of_folders(path: str, top: str) -> int:
    """The mask that shuts out whoever may not enter a folder on the way from `top` to `path`."""
    mask = ANY_READER
    for folder in ancestors(os.path.dirname(path), top):
        mode = os.stat(folder).st_mode
        if not mode & stat.S_IXGRP:
            mask &= ~stat.S_IRWXG
        if not mode & stat.S_IXOTH:
            mask &= ~stat.S_IRWXO
    return mask


def restrict(path: str, mask: int) -> None:
    """Take from a file each permission that `mask` lacks."""
    if mask == ANY_READER:
        return
    mode = os.stat(path).st_mode & ANY_READER
    if mode & mask != mode:
        os.chmod(path, mode & mask)


def write_new(path: str, file: File) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    mode = (0o777 if file.is_executable else 0o666) & file.mask
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as stream:
        stream.write(file.data)


class FileReader:
    """Reads a file only by its exact name.

    Where the disk ignores case, a rename from `skill.md` to `SKILL.md` would otherwise seem to
    find its work done, and then delete the one file.
    """

    def __init__(self) -> None:
        self._names: dict[str, set[str]] = {}

    def read(self, path: str) -> File | None:
        folder, name = os.path.split(path)
        if folder not in self._names:
            self._names[folder] = set(os.listdir(folder)) if os.path.isdir(folder) else set()
        return read_file(path) if name in self._names[folder] else None
