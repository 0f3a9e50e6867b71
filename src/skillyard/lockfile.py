"""`skillyard.lock`: what is installed, from where, and the hash of every file."""

import os
from collections.abc import Iterator, Mapping
from typing import Any, Literal, NamedTuple

from skillyard.environment import Environment
from skillyard.errors import FileError, Place, SkillyardError
from skillyard.formats.bundle import require_safe
from skillyard.formats.shapes import BOOLEAN, TEXT, TEXTS, map_of, matching, one_of, record
from skillyard.host import Extension
from skillyard.system.files import is_within
from skillyard.system.stored import read_stored, stored_bytes, write_stored

NAME = "skillyard.lock"
_VERSION = 1
_HASH = matching(r"^sha256:[0-9a-f]{64}$", "a SHA-256 hash")
ENTRY = map_of(
    None,
    *("type", "source", "path", "resolved", "files"),
    type=one_of("folder", "git", "index", "file"),
    source=TEXT,
    path=TEXT,
    resolved=matching(r"^(?:sha256:)?(?:[0-9a-f]{24})?[0-9a-f]{40}$", "a commit or a digest"),
    files=map_of(_HASH),
    executable=TEXTS,
    ref=TEXT,
    version=TEXT,
    owner=TEXT,
)
KINDS = ("commands", "agents", "plugins", "instructions")
SourceType = Literal["folder", "git", "index", "file"]


class Entry(NamedTuple):
    """One installed item. Its key is a skill's name, or `KIND/NAME`, and decides where it goes."""

    type: SourceType
    source: str
    path: str
    resolved: str
    files: Mapping[str, str]
    executable: tuple[str, ...] = ()
    ref: str | None = None
    version: str | None = None
    owner: str | None = None

    @classmethod
    def of(cls, fields: Mapping[str, Any]) -> "Entry":
        known = {name: fields[name] for name in cls._fields if name in fields}
        return cls(**{**known, "executable": tuple(fields.get("executable", ()))})

    @property
    def fields(self) -> dict[str, Any]:
        return {name: value for name, value in self._asdict().items() if value or name == "path"}


def lock_path(environment: Environment, globally: bool) -> str:
    folder = os.path.join(environment.home, ".agents") if globally else environment.project
    return os.path.join(folder, NAME)


def read_lock(path: str) -> dict[str, Entry]:
    entries = {k: Entry.of(v) for k, v in read_stored(path, "items", _VERSION, ENTRY).items()}
    try:
        require_safe(f"{key}/{name}" for key, entry in entries.items() for name in entry.files)
        for key, entry in entries.items():
            kind, is_skill = key.partition("/")[0], "/" not in key
            if not (entry.files and (is_skill or (kind in KINDS and len(entry.files) == 1))):
                raise SkillyardError(f"`{key}` is not an item that Skillyard installs")
    except SkillyardError as error:
        problem, help = f"this file is damaged: {error}", "restore it from version control"
        raise FileError("stored_damaged", problem, Place(path), help) from None
    return entries


def lock_bytes(entries: Mapping[str, Entry]) -> bytes:
    return stored_bytes("items", _VERSION, {key: entry.fields for key, entry in entries.items()})


class OwnSources:
    """The sources that this user has typed in. Fetching one again needs no trust in a project."""

    def __init__(self, environment: Environment) -> None:
        self._project = environment.project
        self._path = os.path.join(environment.own_folder("STATE"), "sources.json")
        self._known = read_stored(self._path, "sources", _VERSION, record(typed=BOOLEAN))

    def covers(self, type: SourceType, source: str) -> bool:
        location = self._located(type, source)
        return location in self._known or (type == "folder" and is_within(location, self._project))

    def remember(self, type: SourceType, source: str) -> None:
        if (location := self._located(type, source)) not in self._known:
            self._known[location] = {"typed": True}
            write_stored(self._path, "sources", _VERSION, self._known)

    def _located(self, type: SourceType, source: str) -> str:
        is_path = type == "folder" or source.startswith(".")
        return os.path.realpath(os.path.join(self._project, source)) if is_path else source


def foreign_sources(environment: Environment) -> Iterator[Extension]:
    """What the project's lock would have `install` fetch, on the project's word alone."""
    try:
        entries = read_lock(path := lock_path(environment, globally=False))
    except FileError:
        return  # Nothing can be fetched through it.
    own = OwnSources(environment)
    for type, source in dict.fromkeys(entry[:2] for entry in entries.values()):
        if not own.covers(type, source):
            yield Extension("locked source", f"{type} {source}", Place(path), environment.project)
