"""Asking and driving the real OpenCode v1."""

import re
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager, suppress

from skillyard.errors import FileError
from skillyard.hosts.opencode.asking import ask_json, private
from skillyard.hosts.opencode.driving import drive
from skillyard.hosts.opencode.editor import SCHEMA_LINE
from skillyard.hosts.opencode.history import read_history
from skillyard.records.history import History
from skillyard.records.rules import Rule
from skillyard.records.running import HostRun, Question
from skillyard.records.transcript import Transcript
from skillyard.system.environment import Environment
from skillyard.system.writing import read_exactly, swap_text


class V1Runner:
    def __init__(self, environment: Environment, product: str) -> None:
        self._environment = environment
        self._product = product

    def read_back(self, question: Question) -> Generator[Sequence[Rule]]:
        words = ["debug", "agent", question.agent]
        with _kept_as_written(question.files):
            answer = ask_json(question.program, words, private(self._environment))
        yield [Rule(r["permission"], r["pattern"], r["action"]) for r in answer["permission"]]

    def drive(self, host_run: HostRun) -> Transcript:
        # Kept out of the user's history, where a test would count as a use.
        return drive(
            host_run, self._environment.with_variables({"OPENCODE_DB": ":memory:"}), "bash"
        )

    def history(self) -> History:
        return read_history(self._environment, self._product)


@contextmanager
def _kept_as_written(files: Sequence[str]) -> Iterator[None]:
    """v1 adds `$schema` to each config as it starts. Our question should leave no such trace."""
    before = {path: read_exactly(path) for path in files if not path.endswith(".md")}
    try:
        yield
    finally:
        for path, text in before.items():
            marked = _with_schema(text)
            if marked != text and read_exactly(path) == marked:
                with suppress(FileError):
                    swap_text(path, marked, text)


def _with_schema(text: str | None) -> str:
    if text is None:
        return f"{{\n  {SCHEMA_LINE}\n}}"
    return re.sub(r"^[\s\ufeff]*\{", lambda _: f"{{\n  {SCHEMA_LINE},", text)
