"""Asking and driving the real OpenCode v2."""

from collections.abc import Generator, Sequence

from skillyard.hosts.opencode.driving import drive
from skillyard.hosts.opencode.history import read_history
from skillyard.hosts.opencode_v2 import readback
from skillyard.records.history import History
from skillyard.records.items import Item
from skillyard.records.measuring import Probe, Reading
from skillyard.records.rules import Rule
from skillyard.records.running import HostRun, Question, States
from skillyard.records.transcript import Transcript
from skillyard.system.environment import Environment


class V2Runner:
    def __init__(self, environment: Environment) -> None:
        self._environment = environment

    def read_back(self, question: Question) -> Generator[Sequence[Rule]]:
        yield from readback.skill_rules(question, self._environment)

    def read_switches(self, question: Question, items: Sequence[Item]) -> Generator[States]:
        yield from readback.states(question, items, self._environment)

    def drive(self, host_run: HostRun) -> Transcript:
        return drive(host_run, self._environment, "shell", ["--standalone"])

    def measure(self, probe: Probe) -> Reading:
        from skillyard.hosts.opencode_v2.measuring import measure

        return measure(probe, self._environment)

    def history(self, since: float = 0) -> History:
        return read_history(self._environment, "opencode", since)
