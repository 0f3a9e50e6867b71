"""The files that Gemini CLI gives straight to `JSON.parse`: all of its JSON but the settings."""

from skillyard.core.config.plain_json import read_settings
from skillyard.core.config.reader import ConfigReader
from skillyard.errors import FileError, Place
from skillyard.formats.tree import Map


def read_object(reader: ConfigReader, path: str, project_folder: str | None = None) -> Map | None:
    """None if the file is absent. Raises FileError if the host cannot use it."""
    text = reader.text(path, project_folder)
    if text is None:
        return None
    if text.startswith("\ufeff"):
        problem = "the file starts with a byte-order mark"
        raise FileError("json_invalid", problem, Place(path, 1), "save it as UTF-8 without a BOM")
    if not text.strip():
        raise FileError("json_invalid", "the file is empty", Place(path, 1), "write a JSON object")
    return read_settings(reader, path, project_folder, comments=False)


def read_state(reader: ConfigReader, path: str) -> Map:
    """A file that the host keeps for itself, and takes for empty if it is broken."""
    try:
        return read_object(reader, path) or Map()
    except FileError as error:
        reader.report(error, "the host cannot use this file", "warning")
        return Map()
