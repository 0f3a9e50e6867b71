"""Asks the real pi what it has on. It loads none of the user's extensions, and asks no model."""

import json
import os
from collections.abc import Iterator, Sequence

from skillyard import limits
from skillyard.core.view import View
from skillyard.errors import SkillyardError
from skillyard.hosts.pi import measuring
from skillyard.hosts.shared import headless
from skillyard.hosts.shared.lenient_json import json_object
from skillyard.records.items import Item, Kind, Plugin
from skillyard.records.rules import Rule
from skillyard.records.running import Question, States
from skillyard.system.environment import Environment
from skillyard.system.processes import run

_RESOLVED = os.path.join(os.path.dirname(__file__), "resolved.js")
_QUESTION = "get_commands"
# The host does not start without a model, but sends this one nothing.
_UNUSED_URL = "http://stand-in.invalid"


def skill_rules(question: Question, view: View) -> list[Rule]:
    """The host leaves out a skill that is off, which says nothing of one that is not there."""
    [answer] = [row for row in _ask(question, view.environment) if row.get("command") == _QUESTION]
    names = {command["name"] for command in answer["data"]["commands"]}
    present = view.local_registry.winners
    are_on = {id: f"skill:{id}" in names or id not in present for id in question.skills}
    return headless.as_rules(are_on)


def states(question: Question, items: Sequence[Item], environment: Environment) -> States:
    known: dict[tuple[Kind, str], bool] = {}
    for kind, ask in (("plugin", _plugins), ("mcp", _servers)):
        if asked := [item for item in items if item.kind == kind]:
            answers = ask(question, asked, environment)
            known |= {(item.kind, item.id): is_on for item, is_on in answers}
    return known


def _ask(question: Question, environment: Environment, *options: str) -> headless.Rows:
    command = [question.program, "--mode", "rpc", "--no-session", "--no-extensions"]
    finished = run(
        [*command, *measuring.STAND_IN, *options],
        environment.cwd,
        measuring.variables(environment, _UNUSED_URL),
        seconds=headless.ANSWER_SECONDS,
        most_bytes=limits.FILE_BYTES * 5,  # The answer has every skill's description.
        given=json.dumps({"type": _QUESTION}) + "\n",
    )
    rows = headless.json_lines(f"{finished.output}\n{finished.errors}")
    if not any(row.get("command") == _QUESTION for row in rows):
        raise SkillyardError(f"it exited with status {finished.status}, without an answer")
    return rows


def _plugins(
    question: Question, items: Sequence[Item], environment: Environment
) -> Iterator[tuple[Item, bool]]:
    """A package is on while any of its files is. One that has none cannot be judged."""
    rows = _ask(question, environment, "--extension", _RESOLVED)
    files = [row for row in rows if row.get("type") == "resolved"]
    for item in items:
        assert isinstance(item.record, Plugin)
        own = [file for file in files if item.record.source in (file["path"], file.get("root"))]
        if own:
            yield item, any(file["enabled"] for file in own)


def _servers(
    question: Question, items: Sequence[Item], environment: Environment
) -> Iterator[tuple[Item, bool]]:
    """The command fails if any server does, and still lists them all."""
    command = [question.program, "mcp", "list", "--json"]
    finished = run(command, environment.cwd, environment.variables, seconds=headless.ANSWER_SECONDS)
    answer = json_object(finished.output.encode())
    are_on = {server["name"]: server["enabled"] for server in answer["servers"]}
    # Unlike a session, it disregards `defaultProjectTrust`. It then notes that it left a file out.
    if "note" not in answer:
        yield from ((item, are_on[item.id]) for item in items if item.id in are_on)
