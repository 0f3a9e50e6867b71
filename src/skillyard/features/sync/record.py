"""The record of the copies that `sync` has made, with the hash of each as it was written."""

import os
import re
from typing import Any, NamedTuple

from skillyard.errors import FileError, Place
from skillyard.features.sync.copies import Spot
from skillyard.features.sync.holdings import Key
from skillyard.features.sync.slots import BLANK, Empty
from skillyard.features.sync.world import World
from skillyard.formats.bundle import File
from skillyard.formats.shapes import COUNT, TEXT, TEXTS, one_of, record
from skillyard.hosts import HOSTS, get_host
from skillyard.system.stored import Format

_NAME = ".skillyard-copies.json"
# A project's record is not trusted. So it can name only files of the sorts that are ever copied.
_FILES = {
    "skill": r"(?:.*/)?skills/[^/]+/.+",
    "instruction": r".*\.md",
    "command": r"(?:.*/)?(?:commands|prompts|skills)/.+\.(?:md|toml)",
    "agent": r"(?:.*/)?agents/[^/]+\.(?:md|toml)",
    "mcp": r"(?!)",
}
_FIELDS = ("host", "kind", "name", "from", "path", "hash")
_FORMAT = Format(
    "copies",
    1,
    record(
        *_FIELDS,
        **dict.fromkeys(["name", "path", "hash", "entry", "was"], TEXT),
        **{"host": one_of(*HOSTS), "kind": one_of(*_FILES), "from": TEXTS, "depth": COUNT},
    ),
)


class Recorded(NamedTuple):
    """One file or entry, as it was written."""

    host: str
    key: Key
    origins: tuple[str, ...]
    hash: str
    was: Empty | None = None


class Record:
    """It lies beside the shared skills, and is committed or ignored along with the copies."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._top = world.start.top(world.globally)
        self._resolving = world.start._replace(files=world.change.disk)
        self.path = record_path(self._top)
        if os.path.islink(self.path):
            problem = "this is a link, and was left as it is"
            raise FileError("link_in_the_way", problem, Place(self.path), "move it away")
        file = world.change.read(self.path)
        stored = _FORMAT.parse(file.data, self.path) if file else {}
        self.copies = dict(map(self._parsed, stored.values()))
        self._saved = dict(self.copies)

    def save(self) -> None:
        if self.copies == self._saved:
            return
        if not self.copies:
            self._world.change.remove(self.path)
            return
        entries = (self._stored(spot, recorded) for spot, recorded in self.copies.items())
        stored = {"#".join([e["path"], e.get("entry", "")]).rstrip("#"): e for e in entries}
        self._world.change.write(self.path, File(_FORMAT.encode(stored)))

    def _parsed(self, stored: dict[str, Any]) -> tuple[Spot, Recorded]:
        spot = Spot(self._path(stored["path"]), stored.get("entry"))
        was = Empty(stored["was"], stored.get("depth", 0)) if "was" in stored else None
        key = Key(stored["kind"], stored["name"])
        origins = tuple(map(self._path, stored["from"]))
        recorded = Recorded(stored["host"], key, origins, stored["hash"], was)
        if not (origins and (self._world.globally or self._is_plausible(spot, recorded))):
            problem = f"this file is damaged: `{stored['path']}` cannot be a copy in this project"
            help = "repair it, or move it away to start afresh"
            raise FileError("stored_damaged", problem, Place(self.path), help)
        return spot, recorded

    def _is_plausible(self, spot: Spot, recorded: Recorded) -> bool:
        if self._resolving.leaves(self._top, spot.path):
            return False
        if spot.entry is None:
            return bool(re.fullmatch(_FILES[recorded.key.kind], self._name(spot.path)))
        shelf = self._world.translator(get_host(recorded.host)).shelf(recorded.key.kind)
        if shelf is None or spot.path not in shelf.paths:
            return False
        was = recorded.was.text if recorded.was else ""
        return was == shelf.blank or not was.strip(BLANK + "{}[]")

    def _path(self, name: str) -> str:
        return os.path.normpath(os.path.join(self._top, name))

    def _stored(self, spot: Spot, recorded: Recorded) -> dict[str, Any]:
        fields = {
            "host": recorded.host,
            "kind": recorded.key.kind,
            "name": recorded.key.name,
            "from": list(map(self._name, recorded.origins)),
            "path": self._name(spot.path),
            "entry": spot.entry,
            "hash": recorded.hash,
            "was": recorded.was and recorded.was.text,
            "depth": (recorded.was and recorded.was.depth) or None,
        }
        return {key: value for key, value in fields.items() if value is not None}

    def _name(self, path: str) -> str:
        return path.removeprefix(self._top + os.sep).replace(os.sep, "/")


def record_path(top: str) -> str:
    return os.path.join(top, ".agents", _NAME)
