"""Runs a real host without a terminal: for one prompt, or to read its skills back."""

import json
import os
import shutil
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from skillyard import limits
from skillyard.errors import SkillyardError
from skillyard.records.control import HostRun
from skillyard.records.rules import Rule
from skillyard.records.skills import SKILL_FILE
from skillyard.records.transcript import LOOKING, Event, Transcript
from skillyard.system.environment import Environment
from skillyard.system.processes import run, started

ANSWER_SECONDS = 120
Rows = list[dict[str, Any]]


def json_lines(output: str) -> Rows:
    rows = []
    for line in output.split("\n"):
        with suppress(ValueError):
            rows += [json.loads(line)] if line.startswith("{") else []
    return rows


def watch(
    host_run: HostRun,
    command: Sequence[str],
    environment: Environment,
    read_events: Callable[[Rows], Iterable[Event]],
    read_failure: Callable[[Rows], object],
) -> Transcript:
    """The prompt goes to standard input. A read-only errand ends once the model has chosen."""
    deadline, variables = (
        time.monotonic() + host_run.seconds,
        {**environment.variables, "PWD": environment.cwd},
    )
    with started(command, environment.cwd, variables, given=host_run.prompt) as (process, output):
        while True:
            status, rows = process.poll(), json_lines(output())
            events = tuple(read_events(rows))
            tools = [event.tool for event in events if event.tool]
            has_chosen = not set(tools) <= set(LOOKING) or len(tools) > 2 * limits.TRIGGER_STEPS
            if host_run.is_read_only and has_chosen:
                return Transcript(host_run.model, events)
            if status is not None or time.monotonic() > deadline:
                return Transcript(
                    host_run.model, events, error=_failure(status, read_failure(rows), events)
                )
            time.sleep(0.05)


def _failure(status: int | None, said: object, events: Sequence[Event]) -> SkillyardError | None:
    if said:
        return SkillyardError(f"the host failed: {str(said)[:300]}", code="host_failed")
    if status is None:
        message = "the host reached the time limit"
        return SkillyardError(message, code="time_limit", help="raise --timeout")
    if status or not events:
        message = f"the host exited with status {status}, without an answer"
        return SkillyardError(message, code="host_failed")
    for event in (event for event in events if event.error == "approval_required"):
        message, help = f"`{event.tool}` needs approval", "add --yes, or an allow rule"
        return SkillyardError(message, code="approval_required", help=help)
    return None


def output_of(command: Sequence[str], environment: Environment) -> str:
    finished = run(
        command, environment.cwd, environment.variables, seconds=ANSWER_SECONDS, merge_errors=True
    )
    if finished.status:
        raise SkillyardError(f"it exited with status {finished.status}")
    return finished.output


@contextmanager
def stand_ins(environment: Environment, folder: str, ids: Iterable[str]) -> Iterator[None]:
    """Away from the project, the host can only judge an id if some skill there has it."""
    if environment.cwd != environment.neutral.cwd:
        yield
        return
    root = os.path.join(environment.cwd, *folder.split("/"))
    shutil.rmtree(root, ignore_errors=True)
    try:
        for id in ids:
            os.makedirs(
                place := os.path.join(root, id.replace("/", "-").replace("\\", "-")), exist_ok=True
            )
            with open(os.path.join(place, SKILL_FILE), "w", encoding="utf-8") as file:
                file.write(f"---\nname: {json.dumps(id)}\ndescription: A stand-in.\n---\n")
        yield
    finally:
        shutil.rmtree(root, ignore_errors=True)


def as_rules(are_on: Mapping[str, bool]) -> list[Rule]:
    return [Rule("skill", id, "allow" if is_on else "deny") for id, is_on in are_on.items()]
