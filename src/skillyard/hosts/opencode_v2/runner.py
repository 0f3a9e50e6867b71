"""Asking and driving the real OpenCode v2."""

import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress

from skillyard.errors import SkillyardError
from skillyard.hosts.opencode.asking import ask, ask_json, private, private_server
from skillyard.hosts.opencode.driving import drive
from skillyard.hosts.opencode.history import read_history
from skillyard.records.history import History
from skillyard.records.measuring import Probe, Reading
from skillyard.records.rules import Rule
from skillyard.records.running import HostRun, Question
from skillyard.records.transcript import Transcript
from skillyard.system.environment import Environment

_SECONDS_TO_NOTICE = 3
_SECONDS_TO_LOAD = 20
_POLL_SECONDS = 0.1


class V2Runner:
    def __init__(self, environment: Environment) -> None:
        self._environment = environment

    def read_back(self, question: Question) -> Generator[Sequence[Rule]]:
        environment = self._environment
        # Any other question would start the service and leave it running.
        if "://" in ask(question.program, ["service", "status"], environment):
            yield from _polled(question, environment, _SECONDS_TO_NOTICE)
            ask(question.program, ["reload"], environment)
            yield from _polled(question, environment, _SECONDS_TO_LOAD)
        else:
            environment = private(environment)
            with private_server(question.program, environment) as url:
                yield from _polled(question, environment, _SECONDS_TO_LOAD, "--server", url)

    def drive(self, host_run: HostRun) -> Transcript:
        return drive(host_run, self._environment, "shell", ["--standalone"])

    def measure(self, probe: Probe) -> Reading:
        from skillyard.hosts.opencode_v2.measuring import measure

        return measure(probe, self._environment)

    def history(self) -> History:
        return read_history(self._environment, "opencode")


def _polled(
    question: Question, environment: Environment, seconds: float, *options: str
) -> Iterator[list[Rule]]:
    words = ["api", "agent.get", *options, "--param", f"agentID={question.agent}"]
    words += ["--param", f"location[directory]={environment.cwd}"]
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        # While it loads, it answers with an error or without the rules that always come last.
        with suppress(SkillyardError):
            agent = ask_json(question.program, words, environment)["data"]
            rules = [Rule(r["action"], r["resource"], r["effect"]) for r in agent["permissions"]]
            if any(rule.action == "browser" for rule in rules):
                yield rules
        time.sleep(_POLL_SECONDS)
