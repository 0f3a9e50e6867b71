"""The types that Codex demands of its config, and of the files that share parts with it."""

from collections.abc import Iterator

from skillyard.errors import FileError, Place
from skillyard.formats.shapes import (
    BOOLEAN,
    COUNT,
    NUMBER,
    OBJECT,
    POSITIVE,
    TEXT,
    TEXTS,
    Shape,
    either,
    faults,
    list_of,
    map_of,
    one_of,
    record,
)
from skillyard.formats.tree import Map

# Each event, and its name in a hook's key and hash.
EVENTS = {
    "Interrupt": "interrupt",
    "PermissionRequest": "permission_request",
    "PostCompact": "post_compact",
    "PostModelRequest": "post_model_request",
    "PostToolUse": "post_tool_use",
    "PreCompact": "pre_compact",
    "PreModelRequest": "pre_model_request",
    "PreToolUse": "pre_tool_use",
    "SessionEnd": "session_end",
    "SessionStart": "session_start",
    "Stop": "stop",
    "SubagentStart": "subagent_start",
    "SubagentStop": "subagent_stop",
    "UserPromptSubmit": "user_prompt_submit",
}


def or_null(shape: Shape) -> Shape:
    """Null stands for a value that is left out, so a message does not offer it."""
    either_way = either(shape, Shape("null", lambda value: value is None))
    either_way.expected = shape.expected
    return either_way


MAYBE_TEXT = or_null(TEXT)
_WHOLE = Shape("a whole number", lambda value: type(value) is int and value >= 0)
_HANDLER = map_of(None, "type", type=one_of("command", "mcp_tool", "prompt", "agent"))
_RUNNING = {
    "timeout": or_null(_WHOLE),
    "statusMessage": MAYBE_TEXT,
    "additionalContextLimit": or_null(_WHOLE),
    "onFailure": or_null(one_of("continue", "block")),
}
_HANDLERS = {
    "command": record("command", command=TEXT, **{"async": BOOLEAN}, **_RUNNING),
    "mcp_tool": record("server", "tool", server=TEXT, tool=TEXT, input=OBJECT, **_RUNNING),
}
_GROUPS = list_of(record(matcher=MAYBE_TEXT, hooks=list_of(_HANDLER)))
_EVENT_FIELDS = dict.fromkeys(EVENTS, _GROUPS)
_HOOKS_FILE = record(description=MAYBE_TEXT, hooks=record(**_EVENT_FIELDS))

SERVER = record(
    command=MAYBE_TEXT,
    args=or_null(TEXTS),
    env=or_null(map_of(TEXT)),
    cwd=MAYBE_TEXT,
    url=MAYBE_TEXT,
    enabled=or_null(BOOLEAN),
    enabled_tools=or_null(TEXTS),
    disabled_tools=or_null(TEXTS),
    startup_timeout_sec=or_null(NUMBER),
    tool_timeout_sec=or_null(NUMBER),
)
_SWITCH = record(enabled=BOOLEAN)
_CONFIG = record(
    model=TEXT,
    model_provider=TEXT,
    model_context_window=COUNT,
    model_reasoning_effort=TEXT,
    model_instructions_file=TEXT,
    instructions=TEXT,
    developer_instructions=TEXT,
    project_doc_max_bytes=COUNT,
    project_doc_fallback_filenames=TEXTS,
    project_root_markers=TEXTS,
    sandbox_mode=one_of("read-only", "workspace-write", "danger-full-access"),
    projects=map_of(record(trust_level=one_of("trusted", "untrusted"))),
    features=record(omit_skill_descriptions=BOOLEAN, plugins=BOOLEAN, hooks=BOOLEAN),
    mcp_servers=map_of(SERVER),
    plugins=map_of(record(enabled=BOOLEAN, mcp_servers=map_of(_SWITCH))),
    hooks=record(state=map_of(record(enabled=BOOLEAN, trusted_hash=TEXT)), **_EVENT_FIELDS),
    tools=OBJECT,
    agents=map_of(
        record(description=TEXT, config_file=TEXT, nickname_candidates=TEXTS),
        enabled=BOOLEAN,
        interrupt_message=BOOLEAN,
        default_subagent_model=TEXT,
        default_subagent_reasoning_effort=TEXT,
        job_max_runtime_seconds=COUNT,
        max_concurrent_threads_per_session=COUNT,
        max_depth=NUMBER,
        max_threads=COUNT,
    ),
    skills=record(
        config=list_of(record("enabled", enabled=BOOLEAN, name=TEXT, path=TEXT)),
        include_instructions=BOOLEAN,
        max_context_tokens=POSITIVE,
        bundled=_SWITCH,
    ),
)


def config_faults(config: Map, path: str) -> list[FileError]:
    return faults(config, _CONFIG, Place(path, 1)) or list(_handler_faults(config))


def hooks_file_faults(content: object, place: Place) -> list[FileError]:
    """Any one of them costs the file all of its hooks."""
    errors = faults(content, _HOOKS_FILE, place)
    if errors or not isinstance(content, Map):
        return errors
    for key in content:
        if key not in _HOOKS_FILE.fields:
            problem = f"the file has the key `{key}`, and may have only `hooks` and `description`"
            errors.append(FileError("field_type", problem, content.place(key), "delete that key"))
    return errors or list(_handler_faults(content))


def transport_faults(servers: Map) -> Iterator[FileError]:
    """A server has either a command or a URL. Its layers must be merged first."""
    for name, settings, place in servers.entries():
        if (settings.get("command") is None) == (settings.get("url") is None):
            problem = f"the MCP server `{name}` needs `command` or `url`, and not both"
            yield FileError("field_missing", problem, place, "give it one of them, or delete it")


def _handler_faults(holder: Map) -> Iterator[FileError]:
    events = holder.section("hooks")
    groups = (group for event in EVENTS for group, _ in events.listed(event))
    for group in groups:
        for handler, place in group.listed("hooks"):
            yield from faults(handler, _HANDLERS.get(handler["type"], OBJECT), place, "hook")
