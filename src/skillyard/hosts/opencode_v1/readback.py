"""Asks the real OpenCode v1 what it has on. No request goes to a model."""

from collections.abc import Sequence
from typing import Any

from skillyard.hosts.opencode.asking import ask_json, private
from skillyard.hosts.opencode.rules import as_matched
from skillyard.hosts.opencode_v1.traces import kept_as_written
from skillyard.records.items import Item
from skillyard.records.rules import Rule
from skillyard.records.running import Question, States
from skillyard.system.environment import Environment


def skill_rules(question: Question, environment: Environment) -> list[Rule]:
    rules = _debug(question, environment, "agent", question.agent)["permission"]
    return [as_matched(Rule(rule["permission"], rule["pattern"], rule["action"])) for rule in rules]


def states(question: Question, items: Sequence[Item], environment: Environment) -> States:
    """The merged config is what the host goes by, once its plugins have had their say."""
    config = _debug(question, environment, "config")
    return {(item.kind, item.id): _is_on(item, config) for item in items}


def _is_on(item: Item, config: dict[str, Any]) -> bool:
    if item.kind == "agent":
        return not config.get("agent", {}).get(item.id, {}).get("disable")
    server = config.get("mcp", {}).get(item.id, {})
    return "type" in server and server.get("enabled") is not False


def _debug(question: Question, environment: Environment, *words: str) -> Any:
    with kept_as_written(question.files):
        return ask_json(question.program, ["debug", *words], private(environment))
