"""What Claude Code accepts as a hook. A bad one is skipped, unless it may be a guard."""

from skillyard.errors import FileError
from skillyard.formats import shapes
from skillyard.formats.shapes import TEXT, Shape
from skillyard.formats.tree import Map

# The key that each type of hook needs.
_NEEDED = {"command": "command", "prompt": "prompt", "agent": "prompt", "http": "url"}
# A fault in a hook on one of these makes the host refuse the whole file, subagent or plugin.
GUARD_EVENTS = ("PreToolUse", "PermissionRequest")


def _is_hook(value: object) -> bool:
    if not (isinstance(value, Map) and isinstance(value.get("type"), str)):
        return False
    return isinstance(value.get(_NEEDED.get(value["type"], "type")), str)


HOOK = Shape("a hook with a `type`, and the `command`, `prompt` or `url` of that type", _is_hook)
GROUP = shapes.record("hooks", matcher=TEXT, hooks=shapes.list_of(shapes.ANYTHING))
_GUARDS = shapes.list_of(shapes.record("hooks", matcher=TEXT, hooks=shapes.list_of(HOOK)))


def guard_fault(events: Map) -> FileError | None:
    for event in GUARD_EVENTS:
        if events.get(event) is not None:
            place = events.place(event)
            found = shapes.faults(events[event], _GUARDS, place, f"hooks.{event}")
            if found:
                return found[0]
    return None
