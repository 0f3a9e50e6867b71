"""The hooks under an event, in Copilot CLI's own flat form or in Claude Code's groups."""

from collections.abc import Iterator
from typing import NamedTuple

from skillyard.errors import FileError, Place
from skillyard.formats.shapes import NUMBER, TEXT, TEXTS, faults, map_of, one_of, record
from skillyard.formats.tree import Map

_OWN_EVENTS = """agentStop errorOccurred notification permissionRequest postToolUse
    postToolUseFailure preCompact preMcpToolCall preToolUse sessionEnd sessionStart subagentStart
    subagentStop userPromptSubmitted userPromptTransformed"""
_SAME_IN_CAPITALS = """ErrorOccurred Notification PermissionRequest PostToolUse PostToolUseFailure
    PreCompact PreToolUse SessionEnd SessionStart SubagentStart SubagentStop"""
# The host's own name for each event that it knows.
EVENTS = {
    **{name: name for name in _OWN_EVENTS.split()},
    **{name: name[0].lower() + name[1:] for name in _SAME_IN_CAPITALS.split()},
    "Stop": "agentStop",
    "UserPromptSubmit": "userPromptSubmitted",
}
SHELL_KEYS = ("command", "bash", "powershell")
_FIELDS = record(
    **dict.fromkeys([*SHELL_KEYS, "exec", "cwd", "url", "prompt"], TEXT),
    type=one_of("command", "http", "prompt"),
    args=TEXTS,
    env=map_of(TEXT),
    timeout=NUMBER,
    timeoutSec=NUMBER,
)
_MATCHING_EVENTS = (
    "notification",
    "permissionRequest",
    "postToolUse",
    "preCompact",
    "preMcpToolCall",
    "preToolUse",
    "subagentStart",
)


class Entry(NamedTuple):
    """`event` is as it was written."""

    event: str
    matcher: object
    settings: Map
    place: Place

    @property
    def fault(self) -> FileError | None:
        if found := faults(self.settings, _FIELDS, self.place):
            return found[0]
        problem = self._problem()
        return FileError("field_type", problem, self.place) if problem else None

    def _problem(self) -> str | None:
        settings = self.settings
        is_sound = self.matcher is None or (isinstance(self.matcher, str) and self.matcher)
        if not is_sound and EVENTS.get(self.event) in _MATCHING_EVENTS:
            return "a hook's `matcher` must be text, and may not be empty"
        match settings.get("type", "command"):
            case "http":
                return None if "url" in settings else "an `http` hook needs `url`"
            case "prompt":
                is_at_start = EVENTS.get(self.event) == "sessionStart" and "prompt" in settings
                return None if is_at_start else "a `prompt` hook is for the start of a session only"
        has_shell = any(key in settings for key in SHELL_KEYS)
        if has_shell == ("exec" in settings):
            return "a hook needs either `exec` or one of `bash`, `powershell` and `command`"
        return None


def entries(events: Map) -> Iterator[Entry]:
    for event in events:
        for value, place in events.listed(event):
            group = value if isinstance(value, Map) else Map()
            members = group.listed("hooks") if "hooks" in group else [(group, place)]
            for member, member_place in members:
                settings = member if isinstance(member, Map) else Map()
                yield Entry(event, group.get("matcher"), settings, member_place)


def fault_in_events(events: Map) -> FileError | None:
    for event, value, place in events.entries():
        if event in EVENTS and not isinstance(value, list):
            return FileError("field_type", f"`{event}` must be a list of hooks", place)
    return None


def first_fault_in_settings(events: Map) -> FileError | None:
    """A hooks file loses only the hook at fault. A settings file is lost whole."""
    known = (entry for entry in entries(events) if entry.event in EVENTS)
    return fault_in_events(events) or next(filter(None, (entry.fault for entry in known)), None)
