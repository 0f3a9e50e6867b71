"""Puts questions to an installed OpenCode."""

import json
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from skillyard.errors import SkillyardError
from skillyard.system.environment import Environment
from skillyard.system.processes import run, started

_SECONDS = 60
_SERVER_URL = r"(http://\S+)\s"


def private(environment: Environment) -> Environment:
    """For a host of our own. A database that v2 creates would keep v1 from starting."""
    own = {"OPENCODE_DB": ":memory:", "OPENCODE_PASSWORD": os.urandom(16).hex()}
    quiet = {"OPENCODE_DISABLE_AUTOUPDATE": "1", "OPENCODE_DISABLE_MODELS_FETCH": "1"}
    return environment.with_variables(own | quiet)


@contextmanager
def private_server(program: str, environment: Environment) -> Iterator[str]:
    """The URL of a server that lasts as long as the block."""
    command = [program, "serve", "--hostname", "127.0.0.1", "--port", "0"]
    with started(command, environment.cwd, _variables(environment)) as (process, output):
        deadline = time.monotonic() + _SECONDS
        while not (url := re.search(_SERVER_URL, output())):
            if process.poll() is not None or time.monotonic() > deadline:
                raise SkillyardError(f"`{program} serve` did not start")
            time.sleep(0.02)
        yield url[1]


def _variables(environment: Environment) -> dict[str, str]:
    return {**environment.variables, "PWD": environment.cwd, "NO_COLOR": "1"}


def ask(program: str, words: list[str], environment: Environment) -> str:
    finished = run([program, *words], environment.cwd, _variables(environment), seconds=_SECONDS)
    if finished.status or finished.stopped:
        # What a host prints can quote its config, so the user is sent to look for themselves.
        reason = finished.stopped or f"it exited with status {finished.status}"
        raise SkillyardError(f"`{program} {' '.join(words[:2])}` failed: {reason}")
    return finished.output


def ask_json(program: str, words: list[str], environment: Environment) -> Any:
    printed = ask(program, words, environment)
    try:
        return json.JSONDecoder().raw_decode(printed, printed.find("{"))[0]
    except ValueError:
        raise SkillyardError(f"`{program} {' '.join(words[:2])}` did not print JSON") from None
