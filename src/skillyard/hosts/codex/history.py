"""Past use, from Codex's rollout files. Any command that names a SKILL.md counts as a load."""

import os
import re
from collections.abc import Iterator
from typing import Any

from skillyard.errors import FileError
from skillyard.hosts.shared.lenient_json import as_object, json_rows
from skillyard.hosts.shared.logs import Log, read_logs, seconds, text
from skillyard.records.history import Conversation, History, Load, UsedKind
from skillyard.records.skills import SKILL_FILE
from skillyard.system.walk import files_below

_FOLDERS = ("sessions", "archived_sessions")
_SIGNS = (b'"session_meta"', b"SKILL.md", b'"McpToolCall"')
_TYPED = r"<skill>\s*<name>(.*)</name>"
# A word of a command that ends in the file's name, such as `.agents/skills/a/SKILL.md`.
_PLAIN_PATH = r"""(?<![^\s"'])[^\s"']*[/\\]SKILL\.md"""
# In quotes it may hold spaces, as in 'C:\Users\Ann Lee\.agents\skills\a\SKILL.md'.
_QUOTED_PATH = r"""(?<=["'])(?:[A-Za-z]:)?[/\\][^"'\n]*[/\\]SKILL\.md(?=["'])"""
SKILL_PATH = f"{_QUOTED_PATH}|{_PLAIN_PATH}"


def read_history(user_folder: str, since: float) -> History:
    paths = (path for name in _FOLDERS for path in files_below(os.path.join(user_folder, name)))
    rollouts = (path for path in paths if path.endswith((".jsonl", ".jsonl.zst")))
    return read_logs(rollouts, since, _read_rollout)


def _read_rollout(path: str) -> Log:
    if path.endswith(".zst"):
        raise FileError("history_unreadable", "it is compressed")
    conversation = None
    cwd = None
    loads: dict[str, Load] = {}
    for row in json_rows(path, *_SIGNS):
        payload = row["payload"]
        time = seconds(row["timestamp"])
        # A fork repeats the first row of the conversation that it came from.
        if row.get("type") == "session_meta" and cwd is None:
            cwd = text(payload["cwd"])
            if "subagent" not in as_object(payload.get("source")):
                conversation = Conversation(cwd, time)
            elif role := payload.get("agent_role"):
                loads[path] = Load("agent", text(role), cwd, time)
        for kind, name in _used(payload, cwd or ""):
            key = f"{as_object(payload.get('item')).get('id')} {name} {time}"
            loads[key] = Load(kind, name, cwd, time)
    return conversation, loads


def _used(payload: dict[str, Any], cwd: str) -> Iterator[tuple[UsedKind, str]]:
    if payload.get("type") == "item_completed":
        item = payload["item"]
        if item.get("type") == "McpToolCall":
            yield "mcp", text(item["server"])
        elif item.get("exit_code") == 0:
            for path in _skill_files(item.get("parsed_cmd", [])):
                yield "skill", os.path.dirname(os.path.normpath(os.path.join(cwd, path)))
    elif payload.get("role") == "user":
        for part in payload["content"]:
            if typed := re.match(_TYPED, part.get("text", "")):
                yield "skill", typed[1]


def _skill_files(commands: list[dict[str, Any]]) -> Iterator[str]:
    for command in commands:
        if command.get("name") == SKILL_FILE:
            yield command["path"]
        elif command.get("type") == "unknown":
            # The host gives up on a line as soon as one part of it is not a plain read.
            yield from re.findall(SKILL_PATH, command["cmd"])
