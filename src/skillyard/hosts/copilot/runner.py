"""Asking and driving the real Copilot CLI."""

from collections.abc import Generator, Sequence

from skillyard.hosts.copilot import layout, readback
from skillyard.hosts.copilot.events import events, failure
from skillyard.hosts.copilot.history import read_history
from skillyard.hosts.shared import headless
from skillyard.records.history import History
from skillyard.records.items import Item
from skillyard.records.measuring import Probe, Reading
from skillyard.records.rules import Rule
from skillyard.records.running import HostRun, Question, States
from skillyard.records.transcript import Transcript
from skillyard.system.environment import Environment

_HEADLESS = ["--output-format=json", "--no-auto-update", "--no-ask-user"]


class CopilotRunner:
    def __init__(self, environment: Environment) -> None:
        self._environment = environment

    def read_back(self, question: Question) -> Generator[Sequence[Rule]]:
        yield readback.skill_rules(question, self._environment)

    def read_switches(self, question: Question, items: Sequence[Item]) -> Generator[States]:
        yield readback.states(question, items, self._environment)

    def drive(self, host_run: HostRun) -> Transcript:
        options = [*headless.model_option(host_run), *_approval_options(host_run)]
        command = [host_run.program, *_HEADLESS, *options]
        # The user's own standing approval must not hold for a test.
        environment = self._environment.with_variables({"COPILOT_ALLOW_ALL": "false"})
        return headless.watch(host_run, command, environment, events, failure)

    def measure(self, probe: Probe) -> Reading:
        from skillyard.hosts.copilot.measuring import measure

        return measure(probe, self._environment)

    def history(self, since: float = 0) -> History:
        return read_history(layout.user_path(self._environment, "session-state"), since)


def _approval_options(host_run: HostRun) -> list[str]:
    if host_run.approves:
        return ["--allow-all-tools"]
    return ["--deny-tool=write", "--deny-tool=shell"] if host_run.is_read_only else []
