"""Ranks the skills that an agent may load, or the items of other kinds that it has."""

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary
from zlib import crc32

from skillyard.core.lookup import kinds_named
from skillyard.core.quoting import WITHHELD
from skillyard.core.view import View
from skillyard.errors import FileError, UsageError
from skillyard.records.items import Kind
from skillyard.records.progress import Progress, no_progress
from skillyard.workspace import Workspace

if TYPE_CHECKING:
    from skillyard.features.search.index import Index

_FORMAT = 1


class Match(NamedTuple):
    id: str
    location: str
    description: str | None
    score: float
    kind: Kind = "skill"
    plugin: str | None = None


class _Library(NamedTuple):
    """An index, with the id of each skill's file in it, and every other item by its key."""

    ranking: "Index"
    ids: dict[str, str]
    others: dict[str, Match]


_OPEN: "WeakKeyDictionary[View, _Library]" = WeakKeyDictionary()


def search(
    workspace: Workspace,
    query: str,
    *,
    limit: int = 5,
    kinds: Iterable[str] = (),
    for_model: bool = False,
    on_progress: Progress = no_progress,
) -> list[Match]:
    """The best matches by name, description and body. Any text is a valid query.

    Without `kinds`, it finds what `load` takes. What is denied or off is never found.
    `for_model` also leaves out the skills that its catalog would.
    """
    if limit < 1:
        raise UsageError("--limit must be at least 1")
    view = workspace.view
    gate = view.gate(workspace.agent)
    disclosure = workspace.disclosure if for_model else None
    wanted = kinds_named(kinds)

    def skill_match(id: str) -> Match | None:
        file = view.registry.winners[id]
        may_find = disclosure.offers(id) if disclosure else gate.decide(id).effect != "deny"
        if not may_find or (wanted and file.root.kind not in wanted):
            return None
        # A model finds such a skill only once the user has trusted the project.
        is_withheld = not for_model and view.quoting.withholds(file.location)
        description = WITHHELD if is_withheld else file.description
        plugin = view.setup.skills.plugin_of(file)
        return Match(id, file.location, description, 0, file.root.kind, plugin)

    index, ids, others = _library(workspace, wanted, on_progress)
    limit = min(limit, len(ids) + len(others) + 1)
    matches: list[Match] = []
    for key, score in index.ranked(query, limit):
        match = skill_match(ids[key]) if key in ids else others.get(key)
        if match and (match.kind in wanted or not wanted):
            matches.append(match._replace(score=round(score, 3)))
        if len(matches) == limit:
            break
    return matches


def _library(workspace: Workspace, kinds: tuple[Kind, ...], on_progress: Progress) -> _Library:
    view = workspace.view
    if kinds not in ((), ("skill",)):
        return _open(view, _other_items(workspace), on_progress)
    if view not in _OPEN:
        _OPEN[view] = _open(view, {}, on_progress)
    return _OPEN[view]


def _other_items(workspace: Workspace) -> dict[str, Match]:
    from skillyard.core.census import Census

    census = Census(workspace.view, workspace.agent)
    found = {}
    for item, offer in census.offered:
        if item.place.path and offer.effect != "deny" and not offer.lost:
            description = census.description(item)
            match = Match(item.id, item.place.path, description, 0, item.kind, item.plugin)
            found[f"{item.kind} {item.id} {item.place}"] = match
    return found


def _open(view: View, others: dict[str, Match], on_progress: Progress) -> _Library:
    """The index, brought up to date. Of the `others`, it holds the id and the description."""
    from skillyard.features.search.index import Index

    registry = view.registry
    ids = {file.location: id for id, file in registry.winners.items()}

    def read(key: str) -> tuple[str, str, str]:
        if key in others:
            return others[key].id, others[key].description or "", ""
        file = registry.winners[ids[key]]
        names = file.id if file.id == file.name else f"{file.id} {file.name}"
        try:
            body = view.skill_body(key)
        except FileError:
            body = ""
        return names, file.description or "", body

    stamps = registry.stamps(ids) | {
        key: crc32(ascii(item).encode()) for key, item in others.items()
    }
    # Projects that add no skill of their own share one index.
    roots = {file.root.path for file in registry.winners.values() if not file.root.is_download}
    key = crc32(os.fsencode("\0".join(sorted(roots))))
    name = f"{_FORMAT}-{view.host.id}-{key:08x}{'-all' if others else ''}"
    folder = os.path.join(view.environment.own_folder("CACHE"), "search", name)
    return _Library(Index(folder, stamps, read, on_progress), ids, others)
