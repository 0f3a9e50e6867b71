"""Finds the item behind a name in a host's history."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache

from skillyard.core.lookup import own_name
from skillyard.records.history import UsedKind
from skillyard.records.items import Item
from skillyard.records.skills import SkillFile
from skillyard.system.files import Files

Key = tuple[UsedKind, str]
# A host that lists its commands with its skills logs them alike.
_KINDS: dict[str, UsedKind] = {
    "skill": "skill",
    "command": "skill",
    "agent": "agent",
    "mcp": "mcp",
    "plugin": "plugin",
}


def key_of(kind: str, id: str) -> Key | None:
    """None for a kind whose use leaves no trace."""
    return (_KINDS[kind], id) if kind in _KINDS else None


class Names:
    """Where a name could mean several items, it counts for each, so that none seems unused."""

    def __init__(self, items: Iterable[tuple[Key, Item]], files: Files) -> None:
        self._exact: dict[Key, set[str]] = defaultdict(set)
        self._short: dict[Key, set[str]] = defaultdict(set)
        for (kind, id), item in items:
            self._exact[kind, _as_in_a_tool(id) if kind == "mcp" else id].add(id)
            self._short[kind, own_name(id, item.plugin)].add(id)
            if isinstance(item.record, SkillFile):
                self._exact[kind, item.record.home].add(id)
                self._exact[kind, files.realpath(item.record.home)].add(id)
                self._short[kind, os.path.basename(item.record.home)].add(id)

    def ids(self, kind: UsedKind, name: str) -> set[str]:
        if kind == "mcp":
            return {id for server in _servers(name) for id in self._exact.get((kind, server), ())}
        # A skill's folder differs in another worktree, and in an earlier version of a plugin.
        short = self._short.get((kind, os.path.basename(name)), set())
        return self._exact.get((kind, name)) or short


def is_named(kind: UsedKind, id: str, names: frozenset[str]) -> bool:
    return _as_in_a_tool(id) in _all_servers(names) if kind == "mcp" else id in names


@lru_cache(maxsize=1024)
def _all_servers(tools: frozenset[str]) -> frozenset[str]:
    return frozenset(server for tool in tools for server in _servers(tool))


def _servers(tool: str) -> Iterator[str]:
    """Each start of a tool's name that could be its server's."""
    name = _as_in_a_tool(tool)
    yield name
    yield from (name[: joint.start()] for joint in re.finditer("_", name))


def _as_in_a_tool(name: str) -> str:
    """Hosts differ in which signs they let into the name of a tool."""
    return re.sub(r"[^a-z0-9]", "_", name.lower())
