"""`skillyard.lock`: what is installed, from where, and the hash of every file."""

import os
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from skillyard.core.lock_keys import KINDS, Key, require_safe_keys
from skillyard.errors import FileError, Place, SkillyardError
from skillyard.formats.shapes import OBJECT, TEXT, TEXTS, map_of, matching, one_of
from skillyard.formats.urls import without_credentials
from skillyard.records.items import Json
from skillyard.system.environment import Environment
from skillyard.system.stored import Format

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
    name=TEXT,
    shared=map_of(TEXT),
    links=map_of(map_of(TEXT)),
    plugin=TEXT,
    declared=OBJECT,
    patch=_HASH,
    unpatched=map_of(_HASH),
    was_executable=TEXTS,
)
_FORMAT = Format("items", 2, ENTRY)
# The hashes of each skill's files, as they were last copied for a host.
SYNC_RECORD = Format("skills", 1, map_of(TEXT))
# All that format 1 knows.
_FIRST_FIELDS = {"type", "source", "path", "resolved", "files"}
_FIRST_FIELDS |= {"executable", "ref", "version", "owner"}
_FIRST_SORTS = ("skills", "commands", "agents", "plugins", "instructions")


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
    # A skill's name in its source, if it is installed under another.
    name: str | None = None
    # The files that come from outside `path`, each with its path in the source.
    shared: Mapping[str, str] = {}
    # For each file, the paths in its text that were rewritten so that they still hold.
    links: Mapping[str, Mapping[str, str]] = {}
    # The plugin that a skill came with.
    plugin: str | None = None
    # What a plugin's marketplace says of its parts.
    declared: Mapping[str, Json] = {}
    # The hash of its patch, and its files' hashes and run bits before that is applied.
    patch: str | None = None
    unpatched: Mapping[str, str] = {}
    was_executable: tuple[str, ...] = ()

    @classmethod
    def of(cls, fields: Mapping[str, Any]) -> "Entry":
        known = {name: fields[name] for name in cls._fields if name in fields}
        lists = {name: tuple(fields.get(name, ())) for name in ("executable", "was_executable")}
        return cls(**{**known, **lists})

    @property
    def fields(self) -> dict[str, Any]:
        """As stored: without what is empty and optional."""
        return {name: value for name, value in self._asdict().items() if value or name == "path"}

    @property
    def origin(self) -> tuple[SourceType, str]:
        return self.type, self.source

    @property
    def as_published(self) -> "Entry":
        """The same version, without its patch."""
        if not self.patch:
            return self
        return self._replace(
            files=self.unpatched,
            executable=self.was_executable,
            patch=None,
            unpatched={},
            was_executable=(),
        )

    def has_same_files(self, other: "Entry") -> bool:
        return self.files == other.files and self.executable == other.executable


def read_lock(path: str) -> dict[str, Entry]:
    return _entries(_FORMAT.read(path), path)


def parse_lock(data: bytes, path: str) -> dict[str, Entry]:
    return _entries(_FORMAT.parse(data, path), path)


def lock_bytes(entries: Mapping[str, Entry]) -> bytes:
    """In format 1 while that can say it all, so that colleagues need not upgrade together."""
    stored = {key: entry.fields for key, entry in entries.items()}
    is_plain = all(_fits_first_format(Key.of(key), fields) for key, fields in stored.items())
    return (_FORMAT._replace(version=1) if is_plain else _FORMAT).encode(stored)


def _fits_first_format(key: Key, fields: Mapping[str, Any]) -> bool:
    return key.host is None and key.sort in _FIRST_SORTS and _FIRST_FIELDS.issuperset(fields)


def locate(entry: Entry, environment: Environment, lock: str) -> str:
    """An entry's source as a URL or an absolute path."""
    is_path = entry.type == "folder" or entry.source.startswith((".", "~"))
    return environment.resolve(entry.source, os.path.dirname(lock)) if is_path else entry.source


def _entries(stored: Mapping[str, Any], path: str) -> dict[str, Entry]:
    """A lock comes with the project, so nothing in it is taken on trust."""
    entries = {key: Entry.of(fields) for key, fields in stored.items()}
    try:
        require_safe_keys({key: entry.files for key, entry in entries.items()})
        for key, entry in entries.items():
            _require_sound(key, entry)
    except SkillyardError as error:
        problem = f"this file is damaged: {error}"
        help = "restore it from version control"
        raise FileError("stored_damaged", problem, Place(path), help) from None
    return entries


def _require_sound(key: str, entry: Entry) -> None:
    parts = Key.of(key)
    if parts.is_folder:
        has_its_form = bool(entry.files) and "/" not in parts.name
    else:
        has_its_form = list(entry.files) == [parts.main_file]
    if not (parts.sort in KINDS and str(parts) == key and has_its_form):
        raise SkillyardError(f"`{key}` is not an item that Skillyard installs")
    if entry.source != without_credentials(entry.source) or "\0" in entry.source:
        raise SkillyardError(f"the source of `{key}` holds a password or a query")
