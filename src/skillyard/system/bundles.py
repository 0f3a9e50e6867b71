"""A bundle's files on the disk, with their run bits."""

import os

from skillyard import limits
from skillyard.formats.bundle import File
from skillyard.system.files import read_with_status


def read_file(path: str) -> File | None:
    if not os.path.lexists(path) or os.path.isdir(path):
        return None
    data, status = read_with_status(path, limits.SKILL_BYTES)
    return File(data, bool(status.st_mode & 0o100))


def write_new(path: str, file: File) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    mode = 0o777 if file.is_executable else 0o666
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as stream:
        stream.write(file.data)
