"""The JSON files that hold hooks and servers. The host takes no comment and no trailing comma."""

import os

from skillyard.core.config.reader import ConfigReader
from skillyard.errors import FileError, Place
from skillyard.formats.tree import Map
from skillyard.hosts.claude_code.manifest import read_json
from skillyard.hosts.shared.items import Declarations
from skillyard.records.items import Hook, Item, Kind, Server
from skillyard.records.offers import Cause, Offer

SERVERS_NAME = ".mcp.json"


def read_placed(
    reader: ConfigReader, path: str, declared: Declarations, kind: Kind, *, takes_bom: bool
) -> tuple[Map, list[Item]]:
    """A file's object with its lines, and the items that stand for what is wrong with it."""
    if not reader.exists(path):
        return Map(), []
    content = declared.read(path)
    faults = [declared.unread(path)] if content is None else []
    if kind in ("hook", "mcp") and (cause := _refusal(reader, path, takes_bom)):
        record = Hook("", None) if kind == "hook" else Server(None, None)
        item = Item(kind, os.path.basename(path), Place(path), declared.project_folder, record)
        dropped = item._replace(plugin=declared.plugin, offer=Offer.dropped(cause))
        return Map(), [*faults, dropped]
    return content or Map(), faults


def _refusal(reader: ConfigReader, path: str, takes_bom: bool) -> Cause | None:
    try:
        has_bom = reader.environment.files.read(path).startswith(b"\xef\xbb\xbf")
        read_json(reader, path)
    except FileError as error:
        return Cause(error.message, error.place, error.help)
    if has_bom and not takes_bom:
        return Cause("it starts with a byte-order mark", Place(path, 1), "save it without one")
    return None
