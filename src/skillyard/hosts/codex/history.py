"""Past loads, from Codex's rollout files. Any read of a SKILL.md counts as one."""

import os
import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from skillyard.hosts.shared.reading import json_rows
from skillyard.records.control import History, Load
from skillyard.records.skills import SKILL_FILE
from skillyard.system.walk import files_below


def read_history(folder: str) -> History:
    history = History(set(), [])
    for path in (path for path in files_below(folder) if path.endswith(".jsonl")):
        cwd = ""
        for row in json_rows(path, b'"session_meta"', b'"parsed_cmd"', b'"<skill>'):
            if row.get("type") == "session_meta":
                history.folders.add(cwd := row["payload"]["cwd"])
            time = datetime.fromisoformat(row["timestamp"]).timestamp()
            history.loads.extend(Load(skill, cwd, time) for skill in _loaded(row["payload"], cwd))
    return history


def _loaded(payload: dict[str, Any], cwd: str) -> Iterator[str]:
    if payload.get("type") == "item_completed" and (item := payload["item"]).get("exit_code") == 0:
        reads = (c for c in item.get("parsed_cmd", []) if c.get("name") == SKILL_FILE)
        yield from (os.path.dirname(os.path.normpath(os.path.join(cwd, c["path"]))) for c in reads)
    elif payload.get("role") == "user":
        texts = (part.get("text", "") for part in payload["content"])
        yield from (
            found[1] for text in texts if (found := re.match(r"<skill>\s*<name>(.*)</name>", text))
        )
