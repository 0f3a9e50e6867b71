"""Asking and driving the real Gemini CLI."""

import json
import os
from collections.abc import Generator, Iterator, Sequence
from itertools import groupby
from tempfile import TemporaryDirectory
from typing import Any

from skillyard.hosts.gemini import readback
from skillyard.hosts.gemini.history import read_history
from skillyard.hosts.gemini.layout import user_folder
from skillyard.hosts.shared import headless
from skillyard.records.history import History
from skillyard.records.items import Item
from skillyard.records.measuring import Probe, Reading
from skillyard.records.rules import Rule
from skillyard.records.running import HostRun, Question, States
from skillyard.records.transcript import Event, Transcript
from skillyard.system.environment import Environment
from skillyard.system.writing import replace_file

_HEADLESS = ["--output-format=stream-json", "--approval-mode=default"]
_OUR_TOOL_NAMES = {
    "activate_skill": "skill",
    "read_file": "read",
    "list_directory": "glob",
    "grep_search": "grep",
    "run_shell_command": "bash",
    "write_file": "write",
    "replace": "edit",
}
_OUR_ARGUMENT_NAMES = {"file_path": "filePath"}
_ACTING_TOOLS = ["run_shell_command", "write_file", "replace"]
_WITHHELD = ("tool_not_registered", "policy_violation")


class GeminiRunner:
    def __init__(self, environment: Environment) -> None:
        self._environment = environment

    def read_back(self, question: Question) -> Generator[Sequence[Rule]]:
        yield readback.skill_rules(question, self._environment)

    def read_switches(self, question: Question, items: Sequence[Item]) -> Generator[States]:
        yield readback.states(question, items, self._environment)

    def drive(self, host_run: HostRun) -> Transcript:
        environment = self._environment.with_variables(readback.TRUSTING)
        with TemporaryDirectory() as folder:
            policy = os.path.join(folder, "test.toml")
            replace_file(policy, _policy(host_run).encode(), durable=False)
            options = [*headless.model_option(host_run), f"--admin-policy={policy}"]
            command = [host_run.program, *_HEADLESS, *options]
            return headless.watch(host_run, command, environment, _events, _failure)

    def measure(self, probe: Probe) -> Reading:
        from skillyard.hosts.gemini.measuring import measure

        return measure(probe, self._environment)

    def history(self, since: float = 0) -> History:
        return read_history(os.path.join(user_folder(self._environment), "tmp"), since)


def _policy(host_run: HostRun) -> str:
    policy = _policy_rule("activate_skill", "allow")
    if host_run.approves:
        policy += _policy_rule(_ACTING_TOOLS, "allow")
    elif host_run.is_read_only:
        policy += _policy_rule(_ACTING_TOOLS, "deny")
    return policy


def _policy_rule(tools: str | list[str], decision: str) -> str:
    return f'[[rule]]\ntoolName = {json.dumps(tools)}\ndecision = "{decision}"\npriority = 999\n'


def _failure(rows: headless.Rows) -> object:
    failed = (row for row in rows if row["type"] == "result" and "error" in row)
    return next((row["error"]["message"] for row in failed), None)


def _events(host_run: HostRun, rows: headless.Rows) -> Iterator[Event]:
    calls = {row["tool_id"]: row for row in rows if row["type"] == "tool_use"}
    # The model's text comes in pieces.
    for is_speech, group in groupby(rows, lambda row: row.get("role") == "assistant"):
        if is_speech:
            yield Event("text", host_run.agent, "".join(row["content"] for row in group))
            continue
        for row in group:
            if row["type"] == "tool_result":
                yield _tool_event(host_run, calls[row["tool_id"]], row)


def _tool_event(host_run: HostRun, call: dict[str, Any], result: dict[str, Any]) -> Event:
    name = call["tool_name"]
    arguments = {_OUR_ARGUMENT_NAMES.get(k, k): value for k, value in call["parameters"].items()}
    if result["status"] == "success":
        error = None
    elif name in _ACTING_TOOLS and result.get("error", {}).get("type") in _WITHHELD:
        error = "approval_required"
    else:
        error = "failed"
    tool = _OUR_TOOL_NAMES.get(name, name)
    return Event("tool", host_run.agent, result.get("output", ""), tool, arguments, error)
