"""Asks the real Copilot CLI what it has on. No request goes to a real model."""

from collections.abc import Mapping, Sequence
from typing import Any

from skillyard.hosts.shared import headless
from skillyard.records.items import Item, Kind
from skillyard.records.measuring import Probe
from skillyard.records.rules import Rule
from skillyard.records.running import Question, States
from skillyard.system.environment import Environment

_NO_UPDATE = {"COPILOT_AUTO_UPDATE": "false"}


def skill_rules(question: Question, environment: Environment) -> list[Rule]:
    with headless.stand_ins(environment, ".github/skills", question.skills):
        skills = _listing("skill", question, environment)
    return headless.as_rules({skill["name"]: skill["enabled"] for skill in skills})


def states(question: Question, items: Sequence[Item], environment: Environment) -> States:
    known: dict[tuple[Kind, str], bool] = {}
    for kind, ask in (("plugin", _plugins), ("mcp", _servers), ("agent", _agents)):
        if asked := [item for item in items if item.kind == kind]:
            are_on = ask(question, asked, environment)
            known |= {(item.kind, item.id): are_on[item.id] for item in asked if item.id in are_on}
    return known


def _listing(noun: str, question: Question, environment: Environment) -> Any:
    command = [question.program, noun, "list", "--json"]
    return headless.json_of(command, environment.with_variables(_NO_UPDATE))


def _plugins(
    question: Question, items: Sequence[Item], environment: Environment
) -> Mapping[str, bool]:
    return {
        f"{plugin['name']}@{plugin['marketplace']}".removesuffix("@"): plugin["enabled"]
        for plugin in _listing("plugin", question, environment)
    }


def _servers(
    question: Question, items: Sequence[Item], environment: Environment
) -> Mapping[str, bool]:
    servers = _listing("mcp", question, environment)["mcpServers"]
    return {name: server["enabled"] for name, server in servers.items()}


def _agents(
    question: Question, items: Sequence[Item], environment: Environment
) -> Mapping[str, bool]:
    """No command lists the subagents, so they are read from a request to a stand-in model."""
    from skillyard.hosts.copilot.measuring import started

    probe = Probe(question.program, question.agent, None, (), (), headless.ANSWER_SECONDS)
    with started(probe, environment) as host:
        offered = "".join(tool.description for tool in host.request().tools if tool.name == "task")
    # One that is on but hidden from the model looks the same there as one that is off.
    visible = (item for item in items if item.offer.listed or item.offer.effect == "deny")
    return {item.id: f"\n- **{item.id}**: " in offered for item in visible}
