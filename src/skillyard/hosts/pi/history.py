"""Past use, from pi's session files."""

import os
import re
from collections.abc import Iterator
from glob import glob
from html import unescape
from typing import Any

from skillyard.hosts.pi import layout
from skillyard.hosts.pi.config import Config
from skillyard.hosts.shared.lenient_json import as_object, json_rows
from skillyard.hosts.shared.logs import Log, read_logs, seconds, text
from skillyard.records.history import Conversation, History, Load, UsedKind
from skillyard.records.skills import SKILL_FILE

_TOOL_PREFIX = "mcp__"
_SIGNS = (b'"toolCall"', b"<skill name=")
_TYPED_SKILL = r'<skill name="([^"]*)" location='
_SCRIPT_CALL = rf"\b{_TOOL_PREFIX}(\w+)"
_CATALOG_ENTRY = r"(?s)<name>(.*?)</name>.*?<location>(.*?)</location>"


def read_history(config: Config, since: float) -> History:
    paths = [
        os.path.join(folder, name)
        for folder in _session_folders(config)
        for pattern in ("*.jsonl", "*/*.jsonl")
        for name in glob(pattern, root_dir=folder)
    ]
    return read_logs(dict.fromkeys(paths), since, _read_session)


def _session_folders(config: Config) -> Iterator[str]:
    environment = config.environment
    yield os.path.join(config.user.folder, "sessions")
    named = [environment.variables.get("PI_CODING_AGENT_SESSION_DIR")]
    named += [layer.settings.get("sessionDir") for layer in config.layers if layer.is_read]
    for entry in named:
        if entry and isinstance(entry, str) and "\0" not in entry:
            yield layout.resolve(entry, environment.cwd, environment)


def _read_session(path: str) -> Log:
    header = next(json_rows(path, b'"session"'), None)
    if header is None:
        return None, {}
    cwd = text(header["cwd"])
    catalog: dict[str, str] = {}
    for row in json_rows(path, b"<available_skills>"):
        catalog |= catalog_in(as_object(row.get("message")))
    loads = {
        f"{row['id']} {number}": Load(kind, name, cwd, seconds(row["timestamp"]))
        for row in json_rows(path, *_SIGNS)
        for number, (kind, name) in enumerate(_uses_in(as_object(row.get("message")), cwd, catalog))
    }
    has_reply = any(json_rows(path, b'"role":"assistant"'))
    return Conversation(cwd, seconds(header["timestamp"])) if has_reply else None, loads


def catalog_in(message: dict[str, Any]) -> dict[str, str]:
    """The id of each skill that a system message tells the model of, by its file."""
    entries = re.findall(_CATALOG_ENTRY, as_object(message.get("sections")).get("skills") or "")
    return {unescape(location): unescape(id) for id, location in entries}


def _uses_in(
    message: dict[str, Any], cwd: str, catalog: dict[str, str]
) -> Iterator[tuple[UsedKind, str]]:
    content = message.get("content")
    for part in content if isinstance(content, list) else []:
        if message["role"] == "user" and (typed := re.match(_TYPED_SKILL, part.get("text", ""))):
            yield "skill", typed[1]
        elif part.get("type") == "toolCall":
            yield from _uses_by(text(part["name"]), as_object(part["arguments"]), cwd, catalog)


def _uses_by(
    tool: str, arguments: dict[str, Any], cwd: str, catalog: dict[str, str]
) -> Iterator[tuple[UsedKind, str]]:
    """The model loads a skill by reading its file, and calls most servers from a script."""
    if tool.startswith(_TOOL_PREFIX):
        yield "mcp", tool.removeprefix(_TOOL_PREFIX)
    elif tool == "codemode":
        for name in dict.fromkeys(re.findall(_SCRIPT_CALL, str(arguments))):
            yield "mcp", name
    # With an offset, it reads on in a file that it has already loaded.
    elif tool == "read" and arguments.get("offset") in (None, 0, 1):
        path = os.path.normpath(os.path.join(cwd, str(arguments.get("path"))))
        if path in catalog:
            yield "skill", catalog[path]
        elif os.path.basename(path) == SKILL_FILE:
            yield "skill", os.path.dirname(path)
