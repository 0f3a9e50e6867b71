"""The limits that OpenCode v1 ignores in an agent."""

from collections.abc import Iterator

from skillyard.errors import Diagnostic
from skillyard.formats.tree import Map
from skillyard.hosts.opencode_v1.permissions import agent_place
from skillyard.hosts.shared.linting import ALLOW_LISTS, DENY_LISTS, ignored_limits

_HELP = "write the rules under `permission`, as in `permission: {edit: deny}`"


def warnings(entries: Map) -> Iterator[Diagnostic]:
    for name in entries:
        entry = entries.section(name)
        # With rules of v1's own beside them, the other keys are there for another host.
        # A `permission` that was only made from `tools` has no line.
        if entry.get("disable") or entry.place("permission").line:
            continue
        keys = [*ALLOW_LISTS, *DENY_LISTS]
        if any(effect in str(entry.get("permissions")) for effect in ("deny", "ask")):
            keys.append("permissions")
        for key in keys:
            path = entry.place(key).path or agent_place(entries, name).path or ""
            yield from ignored_limits(entry, [key], path, _HELP)
