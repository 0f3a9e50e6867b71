"""`skillyard.lock`: what is installed, from where, and the hash of every file."""

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal, NamedTuple

from skillyard.errors import FileError, Place, SkillyardError
from skillyard.formats.bundle import require_safe
from skillyard.formats.shapes import TEXT, TEXTS, map_of, matching, one_of
from skillyard.formats.urls import without_credentials
from skillyard.records.items import Run
from skillyard.system.environment import Environment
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
            name = "AGENTS.md" if kind == "instructions" else key.rpartition("/")[2]
            if not (entry.files and (is_skill or (kind in KINDS and [*entry.files] == [name]))):
                raise SkillyardError(f"`{key}` is not an item that Skillyard installs")
            if entry.source != without_credentials(entry.source) or "\0" in entry.source:
                raise SkillyardError(f"the source of `{key}` holds a password or a query")
    except SkillyardError as error:
        problem, help = f"this file is damaged: {error}", "restore it from version control"
        raise FileError("stored_damaged", problem, Place(path), help) from None
    return entries


def lock_bytes(entries: Mapping[str, Entry]) -> bytes:
    return stored_bytes("items", _VERSION, {key: entry.fields for key, entry in entries.items()})


def locate(entry: Entry, environment: Environment, lock: str) -> str:
    """A URL, or an absolute path."""
    is_path = entry.type == "folder" or entry.source.startswith((".", "~"))
    return environment.resolve(entry.source, os.path.dirname(lock)) if is_path else entry.source


class OwnSources:
    """What this user has added to this project. Fetching that again needs no trust."""

    def __init__(self, environment: Environment) -> None:
        self._environment, self._lock = environment, lock_path(environment, globally=False)
        self._path = os.path.join(environment.own_folder("STATE"), "sources.json")
        self._projects = read_stored(self._path, "projects", _VERSION, TEXTS)
        self._known = set(self._projects.get(environment.project, ()))

    def covers(self, entry: Entry) -> bool:
        environment, location = self._environment, locate(entry, self._environment, self._lock)
        is_inside = entry.type == "folder" and not environment.leaves(environment.project, location)
        return is_inside or self._key(entry) in self._known

    def remember(self, entries: Iterable[Entry]) -> None:
        self._known.update(map(self._key, entries))
        projects = {**self._projects, self._environment.project: sorted(self._known)}
        write_stored(self._path, "projects", _VERSION, projects)

    def _key(self, entry: Entry) -> str:
        location = locate(entry, self._environment, self._lock)
        return f"{os.path.realpath(location) if os.path.isabs(location) else location} {entry.path}"


def foreign_sources(environment: Environment) -> Iterator[Run]:
    """What the project's lock would have `install` fetch, on the project's word alone."""
    path = lock_path(environment, globally=False)
    try:
        entries = read_lock(path)
    except FileError:
        return  # Nothing can be fetched through it.
    own = OwnSources(environment)
    for entry in entries.values():
        if not own.covers(entry):
            yield Run("locked source", f"{entry.type} {entry.source}", Place(path))
