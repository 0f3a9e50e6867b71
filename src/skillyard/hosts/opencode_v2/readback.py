"""Asks the real OpenCode v2 what it has on, again and again while it loads or reloads."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from skillyard.core.permissions import Ruleset
from skillyard.errors import SkillyardError
from skillyard.hosts.opencode.asking import ask, ask_json, private, private_server
from skillyard.hosts.opencode.rules import as_matched
from skillyard.records.items import Item, Plugin
from skillyard.records.rules import Rule
from skillyard.records.running import Question, States
from skillyard.system.environment import Environment

Answer = TypeVar("Answer")
# From an operation of the host's API, and its parameters, to the `data` of its answer.
Api = Callable[..., Any]
_SECONDS_TO_NOTICE = 3
_SECONDS_TO_LOAD = 20
_POLL_SECONDS = 0.1


def skill_rules(question: Question, environment: Environment) -> Iterator[list[Rule]]:
    yield from _answers(question, environment, lambda api: _loaded_rules(api, question.agent))


def states(question: Question, items: Sequence[Item], environment: Environment) -> Iterator[States]:
    yield from _answers(question, environment, partial(_states, question.agent, items))


def _loaded_rules(api: Api, agent: str) -> list[Rule]:
    """While it loads, the host answers with an error or without the rules that always come last."""
    listed = api("agent.get", f"agentID={agent}")["permissions"]
    rules = [as_matched(Rule(rule["action"], rule["resource"], rule["effect"])) for rule in listed]
    if not any(rule.action == "browser" for rule in rules):
        raise SkillyardError("it is still loading")
    return rules


def _states(agent: str, items: Sequence[Item], api: Api) -> States:
    # A list that is still empty would pass for one without the item.
    rules = Ruleset(_loaded_rules(api, agent), "subagent")
    lists = {kind: api(f"{kind}.list") for kind in {item.kind for item in items}}
    if lists.get("plugin") == []:
        raise SkillyardError("it is still loading")
    return {(item.kind, item.id): _is_on(item, lists[item.kind], rules) for item in items}


def _is_on(item: Item, listed: list[dict[str, Any]], rules: Ruleset) -> bool:
    if isinstance(item.record, Plugin):
        return any(item.record.source in plugin["source"].values() for plugin in listed)
    if item.kind == "agent":
        is_listed = any(agent["id"] == item.id for agent in listed)
        return is_listed and rules.decide(item.id).effect != "deny"
    statuses = (server["status"]["status"] for server in listed if server["name"] == item.id)
    return next(statuses, "disabled") != "disabled"


def _answers(
    question: Question, environment: Environment, read: Callable[[Api], Answer]
) -> Iterator[Answer]:
    program = question.program
    # Any other question would start the service and leave it running.
    if "://" in ask(program, ["service", "status"], environment):
        api = partial(_call, program, environment, [])
        yield from _polled(partial(read, api), _SECONDS_TO_NOTICE)
        ask(program, ["reload"], environment)
        yield from _polled(partial(read, api), _SECONDS_TO_LOAD)
    else:
        environment = private(environment)
        with private_server(program, environment) as url:
            api = partial(_call, program, environment, ["--server", url])
            yield from _polled(partial(read, api), _SECONDS_TO_LOAD)


def _call(
    program: str, environment: Environment, options: list[str], operation: str, *parameters: str
) -> Any:
    words = ["api", operation, *options]
    for parameter in (*parameters, f"location[directory]={environment.cwd}"):
        words += ["--param", parameter]
    return ask_json(program, words, environment)["data"]


def _polled(read: Callable[[], Answer], seconds: float) -> Iterator[Answer]:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(SkillyardError):
            yield read()
        time.sleep(_POLL_SECONDS)
