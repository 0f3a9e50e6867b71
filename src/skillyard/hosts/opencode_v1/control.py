"""Switching skills in OpenCode v1, and connecting to it."""

import os
import re
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager, suppress

from skillyard.core.config.reader import ConfigReader
from skillyard.core.host import Host
from skillyard.errors import FileError
from skillyard.hosts.opencode.switch import SCHEMA_LINE, OpenCodeSwitch, project_files
from skillyard.hosts.opencode_v1.host import HOST
from skillyard.hosts.opencode_v1.layout import Dialect, Layout
from skillyard.records.control import HostRun, Question
from skillyard.records.rules import Rule
from skillyard.records.transcript import Transcript
from skillyard.system.environment import Environment
from skillyard.system.writing import read_exactly, swap_text


class V1Switch(OpenCodeSwitch):
    def __init__(self, dialect: Dialect, host: Host) -> None:
        self._dialect, self.v1_host = dialect, host.id
        self.restart_note = f"a running {host.title} keeps its old rules until it is restarted"

    def global_folder(self, environment: Environment) -> str:
        return self._layout(environment).global_folders[-1]

    def files(self, environment: Environment, *, project: bool) -> list[str]:
        layout = self._layout(environment)
        if project:
            return project_files(environment, layout.json_files(""))
        return [path for folder in layout.global_folders for path in layout.global_files(folder)]

    def read_back(self, question: Question, environment: Environment) -> Generator[Sequence[Rule]]:
        from skillyard.hosts.opencode.asking import ask_json, private

        program, agent, files, _ = question
        with _kept_as_written(files):
            answer = ask_json(program, ["debug", "agent", agent], private(environment))
        yield [Rule(r["permission"], r["pattern"], r["action"]) for r in answer["permission"]]

    def drive(self, host_run: HostRun, environment: Environment) -> Transcript:
        from skillyard.hosts.opencode.driving import drive, extra_rules

        # Kept out of the user's history, where a test would count as a use.
        unrecorded = environment._replace(
            variables={**environment.variables, "OPENCODE_DB": ":memory:"}
        )
        return drive(host_run, unrecorded, extra_rules(host_run, "bash"), [])

    def _layout(self, environment: Environment) -> Layout:
        return Layout(ConfigReader(environment), self._dialect)


@contextmanager
def _kept_as_written(files: Sequence[str]) -> Iterator[None]:
    """v1 adds `$schema` to each config as it starts. Our question should leave no such trace."""
    before = {path: read_exactly(path) for path in files if not path.endswith(".md")}
    try:
        yield
    finally:
        for path, text in before.items():
            if text is None:
                marked = f"{{\n  {SCHEMA_LINE}\n}}"
            else:
                marked = re.sub(r"^[\s\ufeff]*\{", lambda _: f"{{\n  {SCHEMA_LINE},", text)
            if marked != text and os.path.exists(path):
                with suppress(FileError):
                    swap_text(path, marked, text)


SWITCH = V1Switch(Dialect(), HOST)
