"""`skillyard.lock`: what is installed, from where, and the hash of every file."""

import os
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from skillyard.errors import FileError, Place, SkillyardError
from skillyard.formats.bundle import require_safe
from skillyard.formats.shapes import TEXT, TEXTS, map_of, matching, one_of
from skillyard.formats.urls import without_credentials
from skillyard.records.items import Kind
from skillyard.records.skills import SKILL_FILE
from skillyard.system.environment import Environment
from skillyard.system.stored import Format

INSTRUCTIONS = "AGENTS.md"
SourceType = Literal["folder", "git", "index", "file"]
_HASH = matching(r"sha256:[0-9a-f]{64}", "a SHA-256 hash")
_COMMIT_OR_HASH = matching(r"(?:sha256:)?(?:[0-9a-f]{40}|[0-9a-f]{64})", "a commit or a digest")
ENTRY = map_of(
    None,
    *("type", "source", "path", "resolved", "files"),
    type=one_of("folder", "git", "index", "file"),
    source=TEXT,
    path=TEXT,
    resolved=_COMMIT_OR_HASH,
    files=map_of(_HASH),
    executable=TEXTS,
    ref=TEXT,
    version=TEXT,
    owner=TEXT,
)
_FORMAT = Format("items", 1, ENTRY)
# A key is a skill's name, or one of these prefixes with a slash and a name.
_KINDS: dict[str, Kind] = {
    "commands": "command",
    "agents": "agent",
    "plugins": "plugin",
    "instructions": "instruction",
}


class Entry(NamedTuple):
    """One installed item. Its key in the lock decides where it goes."""

    type: SourceType
    source: str
    # Its place in the source.
    path: str
    resolved: str
    files: Mapping[str, str]
    executable: tuple[str, ...] = ()
    ref: str | None = None
    version: str | None = None
    # The person who reviews its updates.
    owner: str | None = None

    @classmethod
    def of(cls, fields: Mapping[str, Any]) -> "Entry":
        known = {name: fields[name] for name in cls._fields if name in fields}
        return cls(**{**known, "executable": tuple(fields.get("executable", ()))})

    @property
    def fields(self) -> dict[str, Any]:
        """As stored: without what is empty and optional."""
        return {name: value for name, value in self._asdict().items() if value or name == "path"}

    @property
    def origin(self) -> tuple[SourceType, str]:
        return self.type, self.source

    def has_same_files(self, other: "Entry") -> bool:
        return self.files == other.files and self.executable == other.executable


def kind_of(key: str) -> Kind:
    prefix, slash, _ = key.partition("/")
    return _KINDS[prefix] if slash else "skill"


def main_file(key: str) -> str:
    """The file without which the item is nothing."""
    if kind_of(key) == "skill":
        return SKILL_FILE
    return INSTRUCTIONS if kind_of(key) == "instruction" else key.rpartition("/")[2]


def read_lock(path: str) -> dict[str, Entry]:
    return _entries(_FORMAT.read(path), path)


def parse_lock(data: bytes, path: str) -> dict[str, Entry]:
    return _entries(_FORMAT.parse(data, path), path)


def lock_bytes(entries: Mapping[str, Entry]) -> bytes:
    return _FORMAT.encode({key: entry.fields for key, entry in entries.items()})


def locate(entry: Entry, environment: Environment, lock: str) -> str:
    """An entry's source as a URL or an absolute path."""
    is_path = entry.type == "folder" or entry.source.startswith((".", "~"))
    return environment.resolve(entry.source, os.path.dirname(lock)) if is_path else entry.source


def _entries(stored: Mapping[str, Any], path: str) -> dict[str, Entry]:
    """A lock comes with the project, so nothing in it is taken on trust."""
    entries = {key: Entry.of(fields) for key, fields in stored.items()}
    try:
        require_safe(f"{key}/{name}" for key, entry in entries.items() for name in entry.files)
        for key, entry in entries.items():
            _require_sound(key, entry)
    except SkillyardError as error:
        problem = f"this file is damaged: {error}"
        help = "restore it from version control"
        raise FileError("stored_damaged", problem, Place(path), help) from None
    return entries


def _require_sound(key: str, entry: Entry) -> None:
    prefix, slash, _ = key.partition("/")
    is_skill = not slash and bool(entry.files)
    is_one_file = bool(slash) and prefix in _KINDS and list(entry.files) == [main_file(key)]
    if not (is_skill or is_one_file):
        raise SkillyardError(f"`{key}` is not an item that Skillyard installs")
    if entry.source != without_credentials(entry.source) or "\0" in entry.source:
        raise SkillyardError(f"the source of `{key}` holds a password or a query")
