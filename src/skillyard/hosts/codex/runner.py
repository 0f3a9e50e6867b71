"""Asking and driving the real Codex."""

import json
import re
import shlex
from collections.abc import Generator, Iterator, Sequence
from typing import Any

from skillyard.hosts.codex import readback
from skillyard.hosts.codex.history import SKILL_PATH, read_history
from skillyard.hosts.codex.layout import user_folder
from skillyard.hosts.shared import headless
from skillyard.records.history import History
from skillyard.records.items import Item
from skillyard.records.measuring import Probe, Reading
from skillyard.records.rules import Rule
from skillyard.records.running import HostRun, Question, States
from skillyard.records.transcript import Event, Transcript
from skillyard.system.environment import Environment

_HEADLESS = ["exec", "--json", "--skip-git-repo-check", "--ephemeral"]
_SKILL_READ = r"(?P<name>[^/\\\s'\"]+)[/\\]+SKILL\.md"
_NAME_LINE = r"""(?m)^name:[ \t]*["']?(?P<name>.+?)["']?\s*$"""
# `ls`, or `/bin/bash -lc 'cat x'`.
_ONLY_LOOKS = r"""(?:\S*sh -l?c )?["']?(?:ls|cat|rg|grep|find|head|sed|pwd)\b"""
# `pwsh.exe -NoProfile -Command "Get-Content x"`.
_POWERSHELL_LOOKS = r""".*? -Command ["']?(?:Get-ChildItem|Get-Content|Select-String|ls|cat|rg)\b"""


class CodexRunner:
    def __init__(self, environment: Environment) -> None:
        self._environment = environment

    def read_back(self, question: Question) -> Generator[Sequence[Rule]]:
        yield readback.skill_rules(question, self._environment)

    def read_switches(self, question: Question, items: Sequence[Item]) -> Generator[States]:
        yield readback.states(question, items, self._environment)

    def drive(self, host_run: HostRun) -> Transcript:
        # Codex has no skill tool and loads by its shell, which its own sandbox then holds in.
        sandbox = "workspace-write" if host_run.approves else "read-only"
        options = [f"--sandbox={sandbox}", *headless.model_option(host_run)]
        command = [host_run.program, *host_run.options, *_HEADLESS, *options, "-"]
        return headless.watch(host_run, command, self._environment, _events, _failure)

    def skill_options(self, kept: Sequence[str], left_out: Sequence[str]) -> list[str]:
        """These rules are added to the user's own."""
        paths = (json.dumps(location, ensure_ascii=False) for location in left_out)
        rules = ", ".join(f"{{path = {path}, enabled = false}}" for path in paths)
        return ["-c", f"skills.config=[{rules}]"]

    def measure(self, probe: Probe) -> Reading:
        from skillyard.hosts.codex.measuring import measure

        return measure(probe, self._environment)

    def history(self, since: float = 0) -> History:
        return read_history(user_folder(self._environment), since)


def _failure(rows: headless.Rows) -> object:
    return next((row["error"]["message"] for row in rows if row["type"] == "turn.failed"), None)


def _events(host_run: HostRun, rows: headless.Rows) -> Iterator[Event]:
    items = [row["item"] for row in rows if row["type"] == "item.completed"]
    for item in items:
        if item["type"] == "agent_message":
            yield Event("text", host_run.agent, item["text"])
        elif item["type"] == "file_change":
            yield Event("tool", host_run.agent, "", "edit", {"changes": item["changes"]})
        elif item["type"] == "command_execution":
            yield _command_event(host_run, item)


def _command_event(host_run: HostRun, item: dict[str, Any]) -> Event:
    command = item["command"]
    output = item["aggregated_output"]
    error = "failed" if item["exit_code"] else None
    if read := re.search(_SKILL_READ, command):
        name = (re.search(_NAME_LINE, output) or read)["name"]
        arguments = {"name": name, "location": _skill_path(command)}
        return Event("tool", host_run.agent, output, "skill", arguments, error)
    only_looks = host_run.is_read_only and re.match(f"{_ONLY_LOOKS}|{_POWERSHELL_LOOKS}", command)
    tool = "grep" if only_looks else "bash"
    return Event("tool", host_run.agent, output, tool, {"command": command}, error)


def _skill_path(command: str) -> str | None:
    """The first skill file that a command names. The host wraps the command in a shell's."""
    try:
        words = shlex.split(command)
        if "-Command" in words:
            # To PowerShell, a backslash is no escape.
            return next(iter(re.findall(SKILL_PATH, words[-1])), None)
        if len(words) > 2 and re.fullmatch("-l?c", words[1]):
            words = shlex.split(words[2])
    except ValueError:
        return None
    paths = (word.rstrip(";") for word in words)
    return next((path for path in paths if path.endswith("/SKILL.md")), None)
