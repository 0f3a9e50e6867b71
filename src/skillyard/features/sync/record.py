"""The record of the copies that `sync` has made, with the hash of each as it was written."""

import os
import re
from typing import Any, NamedTuple

from skillyard.errors import FileError, Place
from skillyard.features.sync.copies import Spot
from skillyard.features.sync.holdings import Key
from skillyard.features.sync.world import World
from skillyard.formats.bundle import File, require_safe
from skillyard.formats.shapes import TEXT, TEXTS, one_of, record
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
        **{"host": one_of(*HOSTS), "kind": one_of(*_FILES), "from": TEXTS},
    ),
)


class Recorded(NamedTuple):
    """`was` is the text of a config that had no settings before its first copy."""

    host: str
    key: Key
    origins: tuple[str, ...]
    hash: str
    was: str | None = None


class Record:
    """It lies beside the shared skills, and is committed or ignored along with the copies."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._top = world.start.top(world.globally)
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
        path = os.path.normpath(os.path.join(self._top, stored["path"]))
        spot = Spot(path, stored.get("entry"))
        if not self._world.globally:
            require_safe([stored["path"]])
            self._require_plausible(spot, stored)
        origins = (os.path.normpath(os.path.join(self._top, name)) for name in stored["from"])
        key = Key(stored["kind"], stored["name"])
        return spot, Recorded(
            stored["host"], key, tuple(origins), stored["hash"], stored.get("was")
        )

    def _require_plausible(self, spot: Spot, stored: dict[str, Any]) -> None:
        environment = self._world.start
        if spot.entry is None:
            is_plausible = bool(re.fullmatch(_FILES[stored["kind"]], stored["path"]))
        else:
            shelf = self._world.translator(get_host(stored["host"])).shelf(stored["kind"])
            is_blank = shelf and stored.get("was", "").strip() in (
                "",
                "\ufeff",
                shelf.blank.strip(),
            )
            is_plausible = bool(shelf and is_blank and spot.path in shelf.paths)
        if not is_plausible or environment.leaves(environment.project, spot.path):
            problem = f"this file is damaged: `{stored['path']}` cannot be a copy in this project"
            help = "repair it, or move it away to start afresh"
            raise FileError("stored_damaged", problem, Place(self.path), help)

    def _stored(self, spot: Spot, recorded: Recorded) -> dict[str, Any]:
        fields = {
            "host": recorded.host,
            "kind": recorded.key.kind,
            "name": recorded.key.name,
            "from": list(map(self._name, recorded.origins)),
            "path": self._name(spot.path),
            "entry": spot.entry,
            "hash": recorded.hash,
            "was": recorded.was,
        }
        return {key: value for key, value in fields.items() if value is not None}

    def _name(self, path: str) -> str:
        return path.removeprefix(self._top + os.sep).replace(os.sep, "/")


def record_path(top: str) -> str:
    return os.path.join(top, ".agents", _NAME)
