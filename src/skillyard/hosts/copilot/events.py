"""What a headless Copilot CLI prints, in the names of Skillyard's own tools."""

from collections.abc import Iterator
from typing import Any

from skillyard.hosts.shared.headless import Rows
from skillyard.hosts.shared.lenient_json import as_object
from skillyard.records.running import HostRun
from skillyard.records.transcript import Event

_OUR_TOOL_NAMES = {"view": "read", "create": "write", "powershell": "bash", "rg": "grep"}
_PATH = {"path": "filePath"}
_OUR_ARGUMENT_NAMES = {"skill": {"skill": "name"}, "view": _PATH, "create": _PATH, "edit": _PATH}


def failure(rows: Rows) -> object:
    return next((row["data"]["message"] for row in rows if row["type"] == "session.error"), None)


def events(host_run: HostRun, rows: Rows) -> Iterator[Event]:
    calls = {}
    for row in rows:
        data = as_object(row.get("data"))
        if row["type"] == "tool.execution_start":
            calls[data["toolCallId"]] = data
        elif row["type"] == "tool.execution_complete" and data["toolCallId"] in calls:
            yield _tool_event(host_run, calls[data["toolCallId"]], data)
        # What a subagent says is for the main agent, and not its answer.
        elif row["type"] == "assistant.message" and data["content"] and "agentId" not in row:
            yield Event("text", host_run.agent, data["content"])


def _tool_event(host_run: HostRun, call: dict[str, Any], outcome: dict[str, Any]) -> Event:
    name = call["toolName"]
    renamed = _OUR_ARGUMENT_NAMES.get(name, {})
    given = as_object(call.get("arguments"))
    arguments = {renamed.get(key, key): value for key, value in given.items()}
    fault = as_object(outcome.get("error"))
    error = None
    if not outcome["success"]:
        error = "approval_required" if fault.get("code") == "denied" else "failed"
    text = as_object(outcome.get("result")).get("content") or fault.get("message", "")
    return Event("tool", host_run.agent, text, _OUR_TOOL_NAMES.get(name, name), arguments, error)
