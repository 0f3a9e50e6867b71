"""The sources that the user has added to a project. Fetching those again needs no trust."""

import os
from collections.abc import Iterable, Iterator

from skillyard.core.lockfile import Entry, locate, read_lock
from skillyard.errors import FileError, Place
from skillyard.formats.shapes import TEXTS
from skillyard.records.items import Run
from skillyard.system.environment import Environment
from skillyard.system.stored import Format

_FORMAT = Format("projects", 1, TEXTS)


class OwnSources:
    def __init__(self, environment: Environment) -> None:
        self._environment = environment
        self._lock = environment.lock_path(globally=False)
        self._path = os.path.join(environment.own_folder("STATE"), "sources.json")
        self.projects = _FORMAT.read(self._path)
        self._known = set(self.projects.get(environment.project, ()))

    def covers(self, entry: Entry) -> bool:
        environment = self._environment
        location = locate(entry, environment, self._lock)
        is_inside = entry.type == "folder" and not environment.leaves(environment.project, location)
        return is_inside or self._key(entry) in self._known

    def remember(self, entries: Iterable[Entry]) -> None:
        project = self._environment.project

        def add(projects: dict[str, list[str]]) -> None:
            projects[project] = sorted({*projects.get(project, ()), *map(self._key, entries)})

        _FORMAT.update(self._path, add)

    def _key(self, entry: Entry) -> str:
        location = locate(entry, self._environment, self._lock)
        if os.path.isabs(location):
            location = self._environment.files.realpath(location)
        return f"{location} {entry.path}"


def foreign_sources(environment: Environment) -> Iterator[Run]:
    """What the project's lock would have `install` fetch, on the project's word alone."""
    path = environment.lock_path(globally=False)
    try:
        entries = read_lock(path)
    except FileError:
        return  # Nothing can be fetched through it.
    own = OwnSources(environment)
    for entry in entries.values():
        if not own.covers(entry):
            yield Run("locked source", f"{entry.type} {entry.source}", Place(path))
