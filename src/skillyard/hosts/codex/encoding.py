"""Codex takes UTF-8 and nothing else. Only its TOML may have a byte-order mark."""

from skillyard.errors import FileError, Place


def decoded(data: bytes, path: str) -> str:
    try:
        text = data.decode()
    except UnicodeDecodeError as error:
        place = Place(path, data.count(b"\n", 0, error.start) + 1)
        raise FileError("encoding", "the file is not UTF-8", place, "save it as UTF-8") from None
    if text.startswith("\ufeff") and not path.endswith(".toml"):
        help = "save it as UTF-8 without a BOM"
        raise FileError("encoding", "the file starts with a byte-order mark", Place(path, 1), help)
    return text
