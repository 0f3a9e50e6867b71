"""Asking and driving the real pi."""

import os
from collections.abc import Generator, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from skillyard.core.config.reader import ConfigReader
from skillyard.core.host import Host
from skillyard.core.view import View
from skillyard.hosts.pi import measuring, readback
from skillyard.hosts.pi.config import Config
from skillyard.hosts.pi.history import catalog_in, read_history
from skillyard.hosts.shared import headless
from skillyard.records.history import History
from skillyard.records.items import Item
from skillyard.records.measuring import Probe, Reading
from skillyard.records.rules import Rule
from skillyard.records.running import HostRun, Question, States
from skillyard.records.transcript import Event, Transcript
from skillyard.system.environment import Environment

# `--approve` trusts the folder, which Skillyard has made for this run.
_HEADLESS = ["--print", "--mode", "json", "--no-session", "--approve"]
_LOOKING_TOOLS = ("read", "grep", "find", "ls")
_OUR_TOOL_NAMES = {"find": "glob", "ls": "glob"}
_OUR_ARGUMENT_NAMES = {"path": "filePath"}


class PiRunner:
    def __init__(self, host: Host, environment: Environment) -> None:
        self._host = host
        self._environment = environment

    def read_back(self, question: Question) -> Generator[Sequence[Rule]]:
        yield readback.skill_rules(question, View(self._host, self._environment))

    def read_switches(self, question: Question, items: Sequence[Item]) -> Generator[States]:
        yield readback.states(question, items, self._environment)

    def drive(self, host_run: HostRun) -> Transcript:
        """The host never asks before it acts, so without approval it gets no tool that acts."""
        command = [host_run.program, *_HEADLESS, *host_run.options]
        if host_run.model:
            command += ["--model", host_run.model]
        if not _may_act(host_run):
            command += ["--tools", ",".join(_LOOKING_TOOLS), "--no-mcp"]
        events = partial(_events, self._environment.cwd)
        return headless.watch(host_run, command, self._environment, events, _failure)

    def skill_options(self, kept: Sequence[str], left_out: Sequence[str]) -> list[str]:
        options = ["--no-skills"]
        for location in kept:
            options += ["--skill", location]
        return options

    def measure(self, probe: Probe) -> Reading:
        return measuring.measure(probe, self._environment)

    def history(self, since: float = 0) -> History:
        return read_history(Config(ConfigReader(self._environment)), since)


def _may_act(host_run: HostRun) -> bool:
    return host_run.approves and not host_run.is_read_only


def _messages(rows: headless.Rows) -> list[dict[str, Any]]:
    return [row["message"] for row in rows if row.get("type") == "message_end"]


def _failure(rows: headless.Rows) -> object:
    """The host tries again after some errors, so only the last reply counts."""
    replies = [message for message in _messages(rows) if message["role"] == "assistant"]
    return replies[-1].get("errorMessage") if replies else None


def _events(cwd: str, host_run: HostRun, rows: headless.Rows) -> Iterator[Event]:
    catalog: dict[str, str] = {}
    calls: dict[str, Mapping[str, Any]] = {}
    for message in _messages(rows):
        catalog |= catalog_in(message)
        if message["role"] == "assistant":
            calls |= {part["id"]: part for part in message["content"] if part["type"] == "toolCall"}
            if said := _text(message):
                yield Event("text", host_run.agent, said)
        elif message["role"] == "toolResult":
            event = _tool_event(host_run, calls[message["toolCallId"]], message)
            path = os.path.normpath(os.path.join(cwd, str(event.arguments.get("filePath"))))
            if event.tool == "read" and path in catalog:
                arguments = {"name": catalog[path], "location": path}
                event = event._replace(tool="skill", arguments=arguments)
            yield event


def _text(message: Mapping[str, Any]) -> str:
    return "".join(part["text"] for part in message["content"] if part["type"] == "text")


def _tool_event(host_run: HostRun, call: Mapping[str, Any], result: Mapping[str, Any]) -> Event:
    name = call["name"]
    arguments = {_OUR_ARGUMENT_NAMES.get(k, k): value for k, value in call["arguments"].items()}
    error = None
    if result["isError"]:
        is_withheld = name not in _LOOKING_TOOLS and not _may_act(host_run)
        error = "approval_required" if is_withheld else "failed"
    tool = _OUR_TOOL_NAMES.get(name, name)
    return Event("tool", host_run.agent, _text(result), tool, arguments, error)
