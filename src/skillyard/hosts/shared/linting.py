"""Findings that several hosts share, about what they load and then pay no heed to."""

from collections.abc import Collection, Iterable, Iterator, Mapping

from skillyard.errors import Diagnostic
from skillyard.formats.tree import Map
from skillyard.hosts.shared.slips import meant, nearest
from skillyard.records.items import Hook, Item

ALLOW_LISTS = ("allowedTools", "allowed-tools", "allowed_tools")
DENY_LISTS = ("disallowedTools", "disallowed-tools", "disallowed_tools")


def at_key(code: str, problem: str, fields: Map, key: str, path: str, help: str) -> Diagnostic:
    """Parsed frontmatter knows only its lines, so the path comes apart from it."""
    return Diagnostic(code, "warning", problem, path, fields.place(key).line, help=help)


def ignored_limits(fields: Map, keys: Iterable[str], path: str, help: str) -> Iterator[Diagnostic]:
    for key in keys:
        if fields.get(key) and fields[key] not in ("*", ["*"]):
            problem = f"the host ignores `{key}` in an agent, so it takes no tool away"
            yield at_key("restriction_ignored", problem, fields, key, path, help)


def unknown_events(
    items: Iterable[Item], events: Collection[str], aliases: Mapping[str, str] | None = None
) -> Iterator[Diagnostic]:
    """A hook that the host drops is reported as dropped, and so not here.

    `aliases` gives the name that an item has for each other spelling of its event.
    """
    first: dict[tuple[str | None, str], Item] = {}
    for item in items:
        if isinstance(item.record, Hook) and item.record.event and not item.offer.lost:
            first.setdefault((item.place.path, item.record.event), item)
    for (path, event), item in first.items():
        if event in events:
            continue
        near = nearest(event, events) or ""
        # A file that has both spellings has the other one for another host.
        if (path, (aliases or {}).get(near, near)) not in first:
            problem = f"the host has no event `{event}`, so this hook never runs"
            help = meant(event, events) or f"choose from {', '.join(sorted(events))}"
            yield Diagnostic("hook_event_unknown", "warning", problem, *item.place, help)
