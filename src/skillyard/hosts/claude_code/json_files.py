"""The JSON files that hold hooks and servers. The host takes no comment and no trailing comma."""

import os
from contextlib import suppress

from skillyard import limits
from skillyard.core.config.reader import ConfigReader
from skillyard.errors import FileError, LimitError, Place
from skillyard.formats.placed_json import parse_sound
from skillyard.formats.tree import Map
from skillyard.hosts.claude_code.manifest import read_json
from skillyard.hosts.shared.items import Declarations, as_map
from skillyard.records.items import Hook, Item, Kind, Server
from skillyard.records.offers import Offer

SERVERS_NAME = ".mcp.json"


def read_placed(
    reader: ConfigReader, path: str, declared: Declarations, kind: Kind, *, takes_bom: bool
) -> tuple[Map, list[Item]]:
    """A file's object with its lines, and the items that stand for what is wrong with it."""
    if not reader.exists(path):
        return Map(), []
    # Nearly every file is sound, and is then read only once.
    with suppress(FileError, ValueError):
        data = reader.environment.files.read(path, limits.CONFIG_BYTES)
        return as_map(parse_sound(data.decode(), path)), []
    content = declared.read(path)
    faults = [declared.unread(path)] if content is None else []
    if kind not in ("hook", "mcp"):
        return content or Map(), faults
    try:
        _require_sound(reader, path, takes_bom)
        if content is None:
            raise LimitError("the file is too large or too deep to read", Place(path))
    except FileError as error:
        record = Hook("", None) if kind == "hook" else Server(None, None)
        item = Item(kind, os.path.basename(path), Place(path), declared.project_folder, record)
        refused = item._replace(plugin=declared.plugin, offer=Offer.refused(error))
        return Map(), [*faults, refused]
    return content, faults


def _require_sound(reader: ConfigReader, path: str, takes_bom: bool) -> None:
    read_json(reader, path)
    if not takes_bom and reader.environment.files.read(path).startswith(b"\xef\xbb\xbf"):
        problem = "it starts with a byte-order mark"
        raise FileError("json_invalid", problem, Place(path, 1), "save it without one")
