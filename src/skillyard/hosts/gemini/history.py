"""Past use, from Gemini CLI's chat files."""

import os
import re
from collections.abc import Iterator
from functools import partial
from glob import glob
from typing import Any

from skillyard.hosts.shared.lenient_json import as_object, json_rows
from skillyard.hosts.shared.logs import Log, read_logs, seconds, text
from skillyard.records.history import Conversation, History, Load, UsedKind
from skillyard.system.files import DISK

_TOOL_PREFIX = "mcp_"
_SIGNS = (b'"activate_skill"', b'"invoke_agent"', b'"mcp_', b'"/')


def read_history(top: str, since: float) -> History:
    names = glob("*/chats/**/*.jsonl", root_dir=top, recursive=True)
    return read_logs((os.path.join(top, name) for name in names), since, partial(_read_chat, top))


def _read_chat(top: str, path: str) -> Log:
    project = os.path.relpath(path, top).split(os.sep)[0]
    cwd = DISK.text(os.path.join(top, project, ".project_root")).strip()
    # A row is written again at each change, so the last one for a call counts.
    loads = {
        key: Load(kind, name, cwd, seconds(timestamp))
        for row in json_rows(path, *_SIGNS)
        for key, kind, name, timestamp in _uses_in(row)
    }
    # A subagent's chat is in a folder of its own.
    is_users = os.path.basename(path).startswith("session-")
    return _conversation(path, cwd) if is_users else None, loads


def _conversation(path: str, cwd: str) -> Conversation | None:
    """The host writes the file as it starts, so only a reply shows that there was one."""
    for row in json_rows(path, b'"gemini"'):
        if row.get("type") == "gemini":
            return Conversation(cwd, seconds(row["timestamp"]))
    return None


def _uses_in(row: dict[str, Any]) -> Iterator[tuple[str, UsedKind, str, str]]:
    if row.get("type") == "user" and isinstance(row["content"], list):
        for part in row["content"]:
            if typed := re.match(r"/(\S+)", part.get("text", "")):
                yield row["id"], "skill", typed[1], row["timestamp"]
    for call in row.get("toolCalls", []):
        tool = text(call["name"])
        arguments = as_object(call.get("args"))
        if tool.startswith(_TOOL_PREFIX):
            yield call["id"], "mcp", tool.removeprefix(_TOOL_PREFIX), call["timestamp"]
        elif tool == "invoke_agent":
            yield call["id"], "agent", str(arguments.get("agent_name")), call["timestamp"]
        elif tool == "activate_skill" and call["status"] == "success":
            yield call["id"], "skill", text(arguments["name"]), call["timestamp"]
