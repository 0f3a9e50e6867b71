"""Past loads, from Codex's rollout files. Any read of a SKILL.md counts as one."""

import os
import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from skillyard.hosts.shared.lenient_json import json_rows
from skillyard.records.history import History, Load
from skillyard.records.skills import SKILL_FILE
from skillyard.system.walk import files_below


def read_history(folder: str) -> History:
    history = History(set(), [])
    for path in files_below(folder):
        if path.endswith(".jsonl"):
            _read_conversation(path, history)
    return history


def _read_conversation(path: str, history: History) -> None:
    cwd = ""
    for row in json_rows(path, b'"session_meta"', b'"parsed_cmd"', b'"<skill>'):
        if row.get("type") == "session_meta":
            cwd = row["payload"]["cwd"]
            history.folders.add(cwd)
        time = datetime.fromisoformat(row["timestamp"]).timestamp()
        history.loads.extend(Load(skill, cwd, time) for skill in _loaded(row["payload"], cwd))


def _loaded(payload: dict[str, Any], cwd: str) -> Iterator[str]:
    """The folders of the skills that the model read, or the names of those that the user typed."""
    if payload.get("type") == "item_completed" and payload["item"].get("exit_code") == 0:
        for command in payload["item"].get("parsed_cmd", []):
            if command.get("name") == SKILL_FILE:
                yield os.path.dirname(os.path.normpath(os.path.join(cwd, command["path"])))
    elif payload.get("role") == "user":
        for part in payload["content"]:
            if typed := re.match(r"<skill>\s*<name>(.*)</name>", part.get("text", "")):
                yield typed[1]
