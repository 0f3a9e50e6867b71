"""Ranks the skills that an agent may load."""

import os
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary
from zlib import crc32

from skillyard.core.quoting import WITHHELD
from skillyard.core.view import View
from skillyard.errors import FileError, UsageError
from skillyard.records.progress import Progress, no_progress
from skillyard.workspace import Workspace

if TYPE_CHECKING:
    from skillyard.features.search.index import Index

_FORMAT = 1
_OPEN: "WeakKeyDictionary[View, tuple[Index, dict[str, str]]]" = WeakKeyDictionary()


class Match(NamedTuple):
    id: str
    location: str
    description: str | None
    score: float


def search(
    workspace: Workspace,
    query: str,
    *,
    limit: int = 5,
    for_model: bool = False,
    on_progress: Progress = no_progress,
) -> list[Match]:
    """The best matches by name, description and body. Any text is a valid query.

    Denied skills are never found. `for_model` also leaves out those that its catalog would.
    """
    if limit < 1:
        raise UsageError("--limit must be at least 1")
    view = workspace.view
    gate = view.gate(workspace.agent)
    disclosure = workspace.disclosure if for_model else None

    def may_find(id: str) -> bool:
        return disclosure.offers(id) if disclosure else gate.decide(id).effect != "deny"

    if view not in _OPEN:
        _OPEN[view] = _open(view, on_progress)
    index, ids = _OPEN[view]
    limit = min(limit, len(ids) + 1)
    matches: list[Match] = []
    for location, score in index.ranked(query, limit):
        id = ids.get(location)
        if id is not None and may_find(id):
            description = view.registry.winners[id].description
            # A model finds such a skill only once the user has trusted the project.
            if not for_model and view.quoting.withholds(location):
                description = WITHHELD
            matches.append(Match(id, location, description, round(score, 3)))
        if len(matches) == limit:
            break
    return matches


def _open(view: View, on_progress: Progress) -> "tuple[Index, dict[str, str]]":
    """The index, brought up to date, and the id of each file in it."""
    from skillyard.features.search.index import Index

    registry = view.registry
    ids = {file.location: id for id, file in registry.winners.items()}

    def read(location: str) -> tuple[str, str, str]:
        file = registry.winners[ids[location]]
        names = file.id if file.id == file.name else f"{file.id} {file.name}"
        try:
            body = view.skill_body(location)
        except FileError:
            body = ""
        return names, file.description or "", body

    # Projects that add no skill of their own share one index.
    roots = {file.root.path for file in registry.winners.values() if not file.root.is_download}
    key = crc32(os.fsencode("\0".join(sorted(roots))))
    name = f"{_FORMAT}-{view.host.id}-{key:08x}"
    folder = os.path.join(view.environment.own_folder("CACHE"), "search", name)
    return Index(folder, registry.stamps(ids), read, on_progress), ids
