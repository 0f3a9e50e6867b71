"""Copilot CLI wants UTF-8 in some files, such as a subagent. In most it replaces bad bytes."""

from skillyard.errors import FileError, Place


def strict_text(data: bytes, path: str) -> str:
    """Raises FileError at the line of the first bad byte."""
    try:
        return data.decode().removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        place = Place(path, data.count(b"\n", 0, error.start) + 1)
        problem = "it is not UTF-8, so the host does not read it"
        raise FileError("encoding", problem, place, "save it as UTF-8") from None
