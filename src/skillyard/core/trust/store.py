"""The trust list: for each project, digests of what it could run or reach when it was trusted."""

import os
from collections.abc import Iterable

from skillyard.formats.shapes import TEXTS, map_of
from skillyard.records.trust import Reach
from skillyard.system.environment import Environment
from skillyard.system.locking import locked
from skillyard.system.stored import read_stored, write_stored

_VERSION = 1


class TrustStore:
    def __init__(self, environment: Environment) -> None:
        self._path = os.path.join(environment.own_folder("STATE"), "trust.json")
        self._project = environment.project

    def projects(self) -> dict[str, dict[str, list[str]]]:
        """Digests by project and then by host, since hosts read different files."""
        return read_stored(self._path, "projects", _VERSION, map_of(TEXTS))

    def approved(self) -> set[str] | None:
        """The digests that the user agreed to; None if they never trusted this project."""
        by_host = self.projects().get(self._project)
        return None if by_host is None else {d for digests in by_host.values() for d in digests}

    def grant(self, host: str, reach: Iterable[Reach]) -> None:
        with locked(f"{self._path}.lock"):
            projects = self.projects()
            projects.setdefault(self._project, {})[host] = sorted({item.digest for item in reach})
            write_stored(self._path, "projects", _VERSION, projects)

    def revoke(self) -> bool:
        with locked(f"{self._path}.lock"):
            projects = self.projects()
            was_trusted = projects.pop(self._project, None) is not None
            if was_trusted:
                write_stored(self._path, "projects", _VERSION, projects)
            return was_trusted
