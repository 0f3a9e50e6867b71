"""Settings files in JSON with no substitutions, no trailing commas, and perhaps no comments."""

import json
import re
from contextlib import suppress
from typing import Any

from skillyard.core.config.reader import ConfigReader
from skillyard.errors import FileError, LimitError, Place
from skillyard.formats.placed_json import parse_sound
from skillyard.formats.tree import Map
from skillyard.system.files import Files

_STRING = r'"(?:[^"\\]|\\.)*+"'
_COMMENT = r"//[^\n]*+|/\*.*?\*/"
_TRAILING_COMMA = rf",(?=(?:\s|{_COMMENT})*+[]}}])"
# Strings are matched too, so that nothing inside one is taken for the others.
_TOKENS = rf"(?s){_STRING}|(?P<comment>{_COMMENT})|(?P<comma>{_TRAILING_COMMA})"


def read_settings(
    reader: ConfigReader, path: str, project_folder: str | None, *, comments: bool
) -> Map:
    """Empty if the file is absent. Raises FileError if the host's parser would."""
    text = reader.text(path, project_folder)
    if not (text and text.strip("\ufeff \t\r\n")):
        return Map()
    try:
        settings = parse_strict(text, path, comments=comments)
    except LimitError as error:
        reader.give_up(error, path)
        return Map()
    if not isinstance(settings, Map):
        raise FileError("field_type", "the settings are not a JSON object", Place(path, 1))
    return settings


def parse_strict(text: str, path: str, *, comments: bool) -> Any:
    """Raises FileError, with the cause and its line."""
    with suppress(ValueError):
        return parse_sound(text, path)
    from skillyard.core.config.document import Lines, parse_plain

    value = parse_plain(text, path)
    for token in re.finditer(_TOKENS, text):
        if token["comma"] or (token["comment"] and not comments):
            what = "a trailing comma" if token["comma"] else "a comment"
            place = Lines(text, path).place(token.start())
            raise FileError("json_invalid", f"{what} is not allowed here", place, "delete it")
    return value


def read_if_sound(reader: ConfigReader, path: str) -> Map:
    """A file that the host keeps for itself, and passes over if it is broken."""
    try:
        return read_settings(reader, path, None, comments=True)
    except FileError as error:
        reader.report(error, "the host cannot use this file", "warning")
        return Map()


def object_in(path: str, files: Files) -> dict[str, Any]:
    """Empty if the file holds no object. It is another tool's, so its faults are not reported."""
    try:
        value = json.loads(files.text(path))
    except (FileError, ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}
