"""Asking and driving the real Claude Code."""

from collections.abc import Generator, Iterator, Sequence
from typing import Any

from skillyard.hosts.claude_code import readback
from skillyard.hosts.claude_code.history import read_history
from skillyard.hosts.shared import headless
from skillyard.records.history import History
from skillyard.records.items import Item
from skillyard.records.measuring import Probe, Reading
from skillyard.records.rules import Rule
from skillyard.records.running import HostRun, Question, States
from skillyard.records.transcript import Event, Transcript
from skillyard.system.environment import Environment

_READ_ONLY = ["--tools=Skill,Read,Glob,Grep", "--disallowedTools=Bash", "--strict-mcp-config"]
_OUR_ARGUMENT_NAMES = {"skill": "name", "file_path": "filePath"}


class ClaudeRunner:
    def __init__(self, environment: Environment) -> None:
        self._environment = environment

    def read_back(self, question: Question) -> Generator[Sequence[Rule]]:
        yield readback.skill_rules(question, self._environment)

    def read_switches(self, question: Question, items: Sequence[Item]) -> Generator[States]:
        yield readback.states(question, items, self._environment)

    def drive(self, host_run: HostRun) -> Transcript:
        command = [host_run.program, *readback.HEADLESS, "--permission-mode=default"]
        command += headless.model_option(host_run)
        if host_run.is_read_only:
            command += _READ_ONLY
        allowed = "Skill,Bash,Edit,Write" if host_run.approves else "Skill"
        command.append(f"--allowedTools={allowed}")
        return headless.watch(host_run, command, self._environment, _events, _failure)

    def measure(self, probe: Probe) -> Reading:
        from skillyard.hosts.claude_code.measuring import measure

        return measure(probe, self._environment)

    def history(self, since: float = 0) -> History:
        return read_history(self._environment, since)


def _failure(rows: headless.Rows) -> object:
    for row in rows:
        if row.get("type") == "result" and row.get("is_error"):
            return row.get("result") or row.get("subtype")
    return None


def _events(host_run: HostRun, rows: headless.Rows) -> Iterator[Event]:
    refused = {
        denial["tool_use_id"] for row in rows for denial in row.get("permission_denials", [])
    }
    calls = {}
    for row, part in _message_parts(rows):
        if part["type"] == "text" and row["type"] == "assistant":
            yield Event("text", host_run.agent, part["text"])
        elif part["type"] == "tool_use":
            calls[part["id"]] = part
        elif call := calls.get(part.get("tool_use_id")):
            error = "failed" if part.get("is_error") else None
            if call["id"] in refused:
                error = "approval_required"
            result = str(part.get("content"))
            arguments = _arguments(call, row.get("tool_use_result"))
            yield Event("tool", host_run.agent, result, call["name"].lower(), arguments, error)


def _message_parts(rows: headless.Rows) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
    for row in rows:
        if row.get("type") in ("assistant", "user") and isinstance(row["message"]["content"], list):
            for part in row["message"]["content"]:
                yield row, part


def _arguments(call: dict[str, Any], outcome: object) -> dict[str, Any]:
    arguments = {_OUR_ARGUMENT_NAMES.get(key, key): value for key, value in call["input"].items()}
    # The model may have called a skill by its alias.
    if isinstance(outcome, dict) and "commandName" in outcome:
        arguments["name"] = outcome["commandName"]
    return arguments
