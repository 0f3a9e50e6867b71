"""Past use, from the events that Copilot CLI logs for each session."""

import os
from glob import glob
from typing import Any

from skillyard.hosts.shared.lenient_json import json_rows
from skillyard.hosts.shared.logs import Log, read_logs, seconds, text
from skillyard.records.history import Conversation, History, Load, UsedKind

_SIGNS = (b'"session.start"', b'"skill.invoked"', b'"subagent.started"', b'"mcpServerName"')


def read_history(top: str, since: float) -> History:
    names = glob("*/events.jsonl", root_dir=top)
    return read_logs((os.path.join(top, name) for name in names), since, _read_session)


def _read_session(path: str) -> Log:
    conversation = None
    loads = {}
    for row in json_rows(path, *_SIGNS):
        time = seconds(row["timestamp"])
        if row["type"] == "session.start":
            conversation = Conversation(text(row["data"]["context"]["cwd"]), time)
        elif use := _use(row["type"], row["data"]):
            loads[row["id"]] = Load(*use, conversation.cwd if conversation else None, time)
    # The host starts a log before anyone speaks, so only a reply shows a conversation.
    has_reply = any(json_rows(path, b'"assistant.message"'))
    return conversation if has_reply else None, loads


def _use(event: str, data: dict[str, Any]) -> tuple[UsedKind, str] | None:
    if event == "skill.invoked":
        return "skill", text(data["name"])
    if event == "subagent.started":
        return "agent", text(data["agentName"])
    if event == "tool.execution_start" and "mcpServerName" in data:
        return "mcp", f"{text(data['mcpServerName'])}_{data['mcpToolName']}"
    return None
