"""What Gemini CLI demands of a subagent's frontmatter. Any fault drops the whole file."""

import re

from skillyard.errors import FileError, Place, did_you_mean
from skillyard.formats import shapes
from skillyard.formats.shapes import BOOLEAN, NUMBER, POSITIVE, TEXT, TEXTS, Shape
from skillyard.formats.tree import Map, Seq
from skillyard.hosts.gemini.tools import BUILT_IN_TOOLS

# mcp_*, mcp_tracker_* or mcp_tracker_find_issue
_MCP_TOOL = r"mcp_(?:\*|[a-zA-Z0-9.:-]+_(?:\*|(?!_+$)[a-zA-Z0-9_.:-]+))"
_REMOTE_KEYS = {"agent_card_url", "agent_card_json", "auth"}

_NAME = shapes.matching(r"[a-z0-9_-]+", "made of lower-case letters, digits, `-` and `_`")
_FILLED = shapes.matching(r"(?s).+", "text that is not empty")
_URL = shapes.matching(r"\s*[a-zA-Z][a-zA-Z0-9+.-]*:.+", "a URL")
_SERVER = shapes.record(
    **dict.fromkeys(("command", "cwd", "url", "http_url", "tcp", "description"), TEXT),
    **dict.fromkeys(("args", "include_tools", "exclude_tools"), TEXTS),
    **dict.fromkeys(("env", "headers"), shapes.map_of(TEXT)),
    type=shapes.one_of("sse", "http"),
    timeout=NUMBER,
    trust=BOOLEAN,
    auth=shapes.record("type", type=shapes.one_of("google-credentials", "oauth")),
)
_LOCAL = shapes.record(
    "name",
    "description",
    kind=shapes.one_of("local"),
    name=_NAME,
    description=_FILLED,
    display_name=TEXT,
    tools=TEXTS,
    mcp_servers=shapes.map_of(_SERVER),
    model=TEXT,
    temperature=NUMBER,
    max_turns=POSITIVE,
    timeout_mins=POSITIVE,
)
_REMOTE = shapes.record(
    "name",
    kind=shapes.one_of("remote"),
    name=_NAME,
    description=TEXT,
    display_name=TEXT,
    agent_card_url=_URL,
    agent_card_json=TEXT,
    auth=shapes.record("type", type=shapes.one_of("apiKey", "http", "google-credentials", "oauth")),
)


def is_remote(fields: Map) -> bool:
    return fields.get("kind") == "remote" or bool(fields.keys() & _REMOTE_KEYS)


def check(frontmatter: object, path: str) -> None:
    """Raises the first fault. A list holds several remote subagents."""
    if isinstance(frontmatter, Seq):
        for fields, place in frontmatter.with_places():
            _check_remote(fields, place)
    elif isinstance(frontmatter, Map) and is_remote(frontmatter):
        _check_remote(frontmatter, Place(path, 1))
    else:
        _check_tools(_fitting(frontmatter, _LOCAL, Place(path, 1)))


def _fitting(fields: object, shape: Shape, place: Place) -> Map:
    if faults := shapes.faults(fields, shape, place):
        raise faults[0]
    assert isinstance(fields, Map)
    for key, _, key_place in fields.entries():
        if key not in shape.fields:
            help = did_you_mean(key, shape.fields) or "delete it"
            raise FileError("field_type", f"the host allows no `{key}` here", key_place, help)
    return fields


def _check_remote(value: object, place: Place) -> None:
    fields = _fitting(value, _REMOTE, place)
    if ("agent_card_url" in fields) == ("agent_card_json" in fields):
        problem = "a remote subagent needs either `agent_card_url` or `agent_card_json`"
        raise FileError("field_missing", problem, place, "give exactly one of them")
    auth = fields.section("auth")
    for key in _credential_keys(auth):
        if not auth.get(key):
            problem = f"`auth` needs `{key}`"
            raise FileError("field_missing", problem, fields.place("auth"), f"add `{key}`")


def _credential_keys(auth: Map) -> tuple[str, ...]:
    match auth:
        case {"type": "apiKey"}:
            return ("key",)
        case {"type": "http", "scheme": "Bearer"} if "value" not in auth:
            return ("token",)
        case {"type": "http", "scheme": "Basic"} if "value" not in auth:
            return ("username", "password")
        case {"type": "http"}:
            return ("scheme", "value")
    return ()


def _check_tools(fields: Map) -> None:
    for name, place in fields.listed("tools"):
        if name == "*" or name in BUILT_IN_TOOLS or name.startswith("discovered_tool_"):
            continue
        if not re.fullmatch(_MCP_TOOL, name):
            help = did_you_mean(name, BUILT_IN_TOOLS) or "use its own names, such as `read_file`"
            raise FileError("field_type", f"the host has no tool `{name}`", place, help)
