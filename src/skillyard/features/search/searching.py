"""Ranks the skills that an agent may load."""

import os
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary
from zlib import crc32

from skillyard.core.view import View
from skillyard.errors import FileError, UsageError
from skillyard.records.progress import Progress
from skillyard.system.files import read_bytes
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
    on_progress: Progress = lambda done, total: None,
) -> list[Match]:
    """The best matches by name, description and body. Any text is a valid query.

    Denied skills are never found. `for_model` also leaves out those that its catalog would.
    """
    if limit < 1:
        raise UsageError("--limit must be at least 1")
    view = workspace.view
    gate, winners = view.gate(workspace.agent), view.registry.winners
    is_offered = workspace.disclosure.offers if for_model else None
    if view not in _OPEN:
        _OPEN[view] = _open(view, on_progress)
    index, ids = _OPEN[view]
    limit = min(limit, len(ids) + 1)

    def matches() -> Iterator[Match]:
        for location, score in index.ranked(query, limit):
            id = ids.get(location)
            if id is not None and (
                is_offered(id) if is_offered else gate.decide(id).effect != "deny"
            ):
                yield Match(id, location, winners[id].description, round(score, 3))

    return list(islice(matches(), limit))


def _open(view: View, on_progress: Progress) -> "tuple[Index, dict[str, str]]":
    from skillyard.features.search.index import Index

    registry, host = view.registry, view.host
    ids = {file.location: id for id, file in registry.winners.items()}

    def read(location: str) -> tuple[str, str, str]:
        file = registry.winners[ids[location]]
        try:
            body = host.read_body(read_bytes(location))
        except FileError:
            body = ""
        return (
            file.id if file.id == file.name else f"{file.id} {file.name}",
            file.description or "",
            body,
        )

    # Projects that add no skill of their own share one index.
    roots = {file.root.path for file in registry.winners.values() if not file.root.is_download}
    key = crc32(os.fsencode("\0".join(sorted(roots))))
    name = f"{_FORMAT}-{host.id}-{key:08x}"
    folder = os.path.join(view.environment.own_folder("CACHE"), "search", name)
    return Index(folder, registry.stamps(ids), read, on_progress), ids
