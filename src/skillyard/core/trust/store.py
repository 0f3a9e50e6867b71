"""The trust list: for each project, digests of what it could run or reach when it was trusted."""

import os
from collections.abc import Iterable

from skillyard.formats.shapes import TEXTS, map_of
from skillyard.records.trust import Reach
from skillyard.system.environment import Environment
from skillyard.system.stored import Format

# Digests by project and then by host, since hosts read different files.
_FORMAT = Format("projects", 1, map_of(TEXTS))


class TrustStore:
    def __init__(self, environment: Environment) -> None:
        self._path = os.path.join(environment.own_folder("STATE"), "trust.json")
        self._project = environment.project

    def approved(self) -> set[str] | None:
        """The digests that the user agreed to; None if they never trusted this project."""
        by_host = _FORMAT.read(self._path).get(self._project)
        return None if by_host is None else {d for digests in by_host.values() for d in digests}

    def grant(self, host: str, reach: Iterable[Reach]) -> None:
        def add(projects: dict[str, dict[str, list[str]]]) -> None:
            projects.setdefault(self._project, {})[host] = sorted({item.digest for item in reach})

        _FORMAT.update(self._path, add)

    def revoke(self) -> bool:
        was_trusted = self.approved() is not None
        _FORMAT.update(self._path, lambda projects: projects.pop(self._project, None))
        return was_trusted
