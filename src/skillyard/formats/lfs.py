"""Git LFS pointers: the small texts that a repository holds in place of large files."""

import re
from typing import NamedTuple

_POINTER = (
    rb"version https://git-lfs\.github\.com/spec/v1\r?\n(?:ext-.*\n)*"
    rb"oid (?P<digest>sha256:[0-9a-f]{64})\r?\nsize (?P<size>\d{1,18})\s*"
)


class Pointer(NamedTuple):
    digest: str
    size: int


def pointer_in(data: bytes) -> Pointer | None:
    found = re.fullmatch(_POINTER, data)
    return Pointer(found["digest"].decode(), int(found["size"])) if found else None
