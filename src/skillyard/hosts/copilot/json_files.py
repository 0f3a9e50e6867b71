"""Copilot CLI's JSON. The user's own settings may have comments, and no other file may."""

from collections.abc import Iterable

from skillyard import limits
from skillyard.core.config.plain_json import parse_strict
from skillyard.core.config.reader import ConfigReader
from skillyard.errors import FileError, LimitError, Place
from skillyard.formats.tree import Map
from skillyard.hosts.copilot import layout
from skillyard.hosts.copilot.encoding import strict_text


def first_file(reader: ConfigReader, folder: str, names: Iterable[str]) -> str | None:
    paths = (layout.literal_path(name, folder) for name in names)
    return next(filter(reader.exists, paths), None)


def read_lenient(reader: ConfigReader, path: str) -> Map:
    """Empty if the file is absent. Raises FileError if the host's parser would."""
    text = reader.text(path, None)
    if not (text and text.strip()):
        return Map()
    from skillyard.core.config.document import parse_plain

    try:
        return _as_object(parse_plain(text, path), path)
    except LimitError as error:
        reader.give_up(error, path)
        return Map()


def read_strict(
    reader: ConfigReader, path: str, project_folder: str | None, *, needs_utf8: bool = False
) -> Map:
    """The same for a file that may have no comment, trailing comma or byte-order mark.

    The host replaces bytes that are not UTF-8, unless this sort of file `needs_utf8`.
    """
    text = reader.text(path, project_folder)
    if not (text and text.strip()):
        return Map()
    if needs_utf8 and "\ufffd" in text:
        # Only the bytes tell a replaced character from one that was written so.
        strict_text(reader.environment.files.read(path, limits.CONFIG_BYTES), path)
    if text.startswith("\ufeff"):
        help = "save it as UTF-8 without one"
        raise FileError("encoding", "it starts with a byte-order mark", Place(path, 1), help)
    try:
        return _as_object(parse_strict(text, path, comments=False), path)
    except LimitError as error:
        reader.give_up(error, path)
        return Map()


def read_or_drop(
    reader: ConfigReader, path: str, project_folder: str | None, *, needs_utf8: bool = False
) -> Map:
    """As `read_strict`, but a broken file is reported and counts as empty."""
    try:
        return read_strict(reader, path, project_folder, needs_utf8=needs_utf8)
    except FileError as error:
        reader.drop(error, "the host passes over the whole file")
        return Map()


def _as_object(value: object, path: str) -> Map:
    if not isinstance(value, Map):
        raise FileError("field_type", "this is not a JSON object", Place(path, 1))
    return value
