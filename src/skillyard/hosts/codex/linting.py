"""What Codex ignores in subagents and hooks, whether or not it trusts the project yet."""

from collections.abc import Iterator, Sequence

from skillyard.errors import Diagnostic
from skillyard.formats.tree import Map
from skillyard.hosts.codex.config import Config, read_unchecked
from skillyard.hosts.codex.shapes import EVENTS
from skillyard.hosts.shared.linting import at_key, unknown_events
from skillyard.records.items import Item

_READ_ONLY = {"sandbox_mode": "read-only", "default_permissions": ":read-only"}


def warnings(config: Config, items: Sequence[Item]) -> Iterator[Diagnostic]:
    for item in items:
        if item.kind == "agent" and not item.offer.lost:
            for path in item.files:
                yield from _in_role(read_unchecked(config.reader, path) or Map(), path)
    yield from unknown_events(items, EVENTS)


def _in_role(role: Map, path: str) -> Iterator[Diagnostic]:
    for key, value in _READ_ONLY.items():
        if role.get(key) == value:
            problem = f"the host ignores `{key}` in a subagent, which can write if its parent can"
            help = "start the whole session with `--sandbox read-only` where that must hold"
            yield at_key("restriction_ignored", problem, role, key, path, help)
