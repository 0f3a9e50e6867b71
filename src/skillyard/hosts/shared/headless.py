"""Runs a real host without a terminal: for one prompt, or to read its skills back."""

import json
import os
import re
import shutil
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from skillyard import limits
from skillyard.errors import SkillyardError
from skillyard.formats.wildcard import Verbatim
from skillyard.records.rules import Rule
from skillyard.records.running import HostRun
from skillyard.records.skills import SKILL_FILE
from skillyard.records.transcript import LOOKING, Event, Transcript
from skillyard.system.environment import Environment
from skillyard.system.processes import run, started
from skillyard.system.writing import replace_file

ANSWER_SECONDS = 120
_POLL_SECONDS = 0.05
Rows = list[dict[str, Any]]


def json_lines(output: str) -> Rows:
    """The lines of a host's output that are JSON objects."""
    rows = []
    for line in output.split("\n"):
        if line.startswith("{"):
            with suppress(ValueError):
                rows.append(json.loads(line))
    return rows


def model_option(host_run: HostRun) -> list[str]:
    return [f"--model={host_run.model}"] if host_run.model else []


def watch(
    host_run: HostRun,
    command: Sequence[str],
    environment: Environment,
    read_events: Callable[[HostRun, Rows], Iterable[Event]],
    read_failure: Callable[[Rows], object],
) -> Transcript:
    """The prompt goes to standard input. A read-only run ends once the model has chosen."""
    deadline = time.monotonic() + host_run.seconds
    variables = {**environment.variables, "PWD": environment.cwd}
    with started(command, environment.cwd, variables, given=host_run.prompt) as (process, output):
        while True:
            status = process.poll()
            rows = json_lines(output())
            events = tuple(read_events(host_run, rows))
            if host_run.is_read_only and _has_chosen(events):
                return Transcript(host_run.model, events)
            if status is not None or time.monotonic() > deadline:
                failure = _failure(status, read_failure(rows), events)
                return Transcript(host_run.model, events, error=failure)
            time.sleep(_POLL_SECONDS)


def _has_chosen(events: Sequence[Event]) -> bool:
    """Whether the model did more than look, or has looked for long enough."""
    tools = [event.tool for event in events if event.tool]
    return any(tool not in LOOKING for tool in tools) or len(tools) > 2 * limits.TRIGGER_STEPS


def _failure(status: int | None, said: object, events: Sequence[Event]) -> SkillyardError | None:
    if said:
        return SkillyardError(f"the host failed: {str(said)[:300]}", code="host_failed")
    if status is None:
        message = "the host reached the time limit"
        return SkillyardError(message, code="time_limit", help="raise --timeout")
    if status or not events:
        message = f"the host exited with status {status}, without an answer"
        return SkillyardError(message, code="host_failed")
    for event in events:
        if event.error == "approval_required":
            message = f"`{event.tool}` needs approval"
            return SkillyardError(message, code=event.error, help="add --yes, or an allow rule")
    return None


def output_of(command: Sequence[str], environment: Environment, given: str = "") -> str:
    """All that a command prints. `given` is its input."""
    finished = run(
        command,
        environment.cwd,
        environment.variables,
        seconds=ANSWER_SECONDS,
        merge_errors=True,
        given=given,
    )
    if finished.status:
        raise SkillyardError(f"it exited with status {finished.status}")
    return finished.output


def json_of(command: Sequence[str], environment: Environment) -> Any:
    """The JSON that a command prints, between any warnings."""
    output = output_of(command, environment)
    for start in re.finditer(r"(?m)^[\[{]", output):
        with suppress(ValueError):
            return json.JSONDecoder().raw_decode(output, start.start())[0]
    raise SkillyardError(f"`{' '.join(command[1:3])}` did not print JSON")


def is_neutral(environment: Environment) -> bool:
    """Whether the host starts in Skillyard's own folder, away from any project."""
    return environment.cwd == environment.neutral.cwd


@contextmanager
def stand_ins(environment: Environment, folder: str, ids: Iterable[str]) -> Iterator[None]:
    """Away from the project, the host can only judge an id if some skill there has it."""
    if not is_neutral(environment):
        yield
        return
    root = environment.resolve(folder)
    shutil.rmtree(root, ignore_errors=True)
    try:
        for id in ids:
            path = os.path.join(root, re.sub(r"[/\\]", "-", id), SKILL_FILE)
            text = f"---\nname: {json.dumps(id)}\ndescription: A stand-in.\n---\n"
            replace_file(path, text.encode(), durable=False)
        yield
    finally:
        shutil.rmtree(root, ignore_errors=True)


def as_rules(are_on: Mapping[str, bool]) -> list[Rule]:
    return [
        Rule("skill", Verbatim(id), "allow" if is_on else "deny") for id, is_on in are_on.items()
    ]
