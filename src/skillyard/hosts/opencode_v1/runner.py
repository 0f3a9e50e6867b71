"""Asking and driving the real OpenCode v1."""

from collections.abc import Generator, Sequence

from skillyard.hosts.opencode.driving import drive
from skillyard.hosts.opencode.history import read_history
from skillyard.hosts.opencode_v1 import readback
from skillyard.records.history import History
from skillyard.records.items import Item
from skillyard.records.measuring import Probe, Reading
from skillyard.records.rules import Rule
from skillyard.records.running import HostRun, Question, States
from skillyard.records.transcript import Transcript
from skillyard.system.environment import Environment


class V1Runner:
    def __init__(self, environment: Environment, product: str) -> None:
        self._environment = environment
        self._product = product

    def read_back(self, question: Question) -> Generator[Sequence[Rule]]:
        yield readback.skill_rules(question, self._environment)

    def read_switches(self, question: Question, items: Sequence[Item]) -> Generator[States]:
        yield readback.states(question, items, self._environment)

    def drive(self, host_run: HostRun) -> Transcript:
        # Kept out of the user's history, where a test would count as a use.
        return drive(
            host_run, self._environment.with_variables({"OPENCODE_DB": ":memory:"}), "bash"
        )

    def measure(self, probe: Probe) -> Reading:
        from skillyard.hosts.opencode_v1.measuring import measure

        return measure(probe, self._environment, self._product)

    def history(self, since: float = 0) -> History:
        return read_history(self._environment, self._product, since)
