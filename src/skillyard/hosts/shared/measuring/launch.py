"""Starts the real host beside a stand-in model, waits for it, and ends it."""

import json
import os
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from tempfile import TemporaryDirectory
from typing import TypeVar

from skillyard.errors import SkillyardError
from skillyard.formats.secrets import masked
from skillyard.hosts.shared.headless import Rows, json_lines
from skillyard.hosts.shared.measuring.request import Request
from skillyard.hosts.shared.measuring.stand_in import (
    IsMain,
    has_prompt_and_tools,
    past_proxies,
    stand_in,
)
from skillyard.records.measuring import Probe
from skillyard.system.process_tree import stop_tree

_POLL_SECONDS = 0.03
_FLUSH_SECONDS = 8
_SAID_CHARS = 300
_Found = TypeVar("_Found")


class Launch:
    """`folder` is private, and is deleted once the host has been stopped."""

    def __init__(self, probe: Probe, is_main: IsMain, stack: ExitStack) -> None:
        self._probe = probe
        self._stack = stack
        self._deadline = time.monotonic() + probe.seconds
        scratch = TemporaryDirectory(prefix="skillyard-", ignore_cleanup_errors=True)
        self.folder = os.path.realpath(stack.enter_context(scratch))
        self.model = stack.enter_context(stand_in(is_main))
        # Finds the host's own words for a failure in what it has printed.
        self.read_failure: Callable[[Rows], object] = lambda rows: None

    def path(self, name: str) -> str:
        return os.path.join(self.folder, name)

    def start(self, words: Sequence[str], cwd: str, variables: Mapping[str, str]) -> None:
        with open(self.path("output"), "ab") as output:
            try:
                self._process = subprocess.Popen(
                    [self._probe.program, *words],
                    cwd=cwd,
                    env={**variables, **past_proxies(variables), "PWD": cwd},
                    bufsize=0,
                    stdin=subprocess.PIPE,
                    stdout=output,
                    stderr=output,
                    start_new_session=True,
                )
            except OSError as error:
                raise self.failure(f"did not start: {error.strerror}") from None
        self._stack.callback(self.end_input)
        self._stack.callback(stop_tree, self._process)

    def send(self, message: Mapping[str, object]) -> None:
        assert self._process.stdin
        # If the host has ended, the next wait says so.
        with suppress(OSError):
            self._process.stdin.write(f"{json.dumps(message)}\n".encode())

    def end_input(self) -> None:
        assert self._process.stdin
        self._process.stdin.close()

    def text(self, name: str = "output") -> str:
        """What the host has written to a file in `folder` so far."""
        with suppress(FileNotFoundError), open(self.path(name), "rb") as file:
            return file.read().decode(errors="replace")
        return ""

    def rows(self) -> Rows:
        return json_lines(self.text())

    @property
    def seconds_left(self) -> float:
        return max(self._deadline - time.monotonic(), _POLL_SECONDS)

    def wait(self, find: Callable[[], _Found | None]) -> _Found:
        """What `find` gives once it gives something. Raises if the host fails or is too slow."""
        while True:
            status = self._process.poll()
            if found := find():
                return found
            if said := self.read_failure(self.rows()):
                raise self.failure(f"failed: {masked(str(said))[:_SAID_CHARS]}")
            if status is not None:
                raise self.failure(f"exited with status {status} before it asked the model")
            if time.monotonic() > self._deadline:
                raise self.too_slow()
            time.sleep(_POLL_SECONDS)

    def request(self) -> Request:
        return self.wait(lambda: self.model.request)

    def log(self, name: str, last_words: str) -> str:
        """A log that the host writes in batches, once it has got as far as `last_words`."""
        wait_up_to(_FLUSH_SECONDS, lambda: last_words in self.text(name))
        return self.text(name)

    def too_slow(self) -> SkillyardError:
        problem = f"the host did not ask the model within {self._probe.seconds:g} seconds"
        help = "look for a hook, a plugin or an MCP server that hangs as the host starts"
        return SkillyardError(problem, code="time_limit", help=help)

    def failure(self, problem: str) -> SkillyardError:
        # What a host prints can quote its config, so the user is sent to look for themselves.
        help = f"run `{os.path.basename(self._probe.program)}` in this folder to see why"
        return SkillyardError(f"the host {problem}", code="host_failed", help=help)


@contextmanager
def launch(probe: Probe, is_main: IsMain = has_prompt_and_tools) -> Iterator[Launch]:
    with ExitStack() as stack:
        yield Launch(probe, is_main, stack)


def wait_up_to(seconds: float, is_done: Callable[[], bool]) -> None:
    deadline = time.monotonic() + seconds
    while not is_done() and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)


def refusal(cause: str, help: str) -> SkillyardError:
    problem = f"the request could reach your real model, because {cause}"
    return SkillyardError(f"nothing was measured: {problem}", code="cannot_measure", help=help)
