"""OpenCode v2 keeps its layers of config as a list, and each feature goes through them in turn."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from skillyard.core.host import Extension
from skillyard.errors import Place
from skillyard.formats.tree import Map
from skillyard.hosts.opencode.rules import ENV_FILES, builtin_rules
from skillyard.records.commands import Command
from skillyard.records.rules import Agent, Rule

_BASE = builtin_rules({"*": "allow", "read": ENV_FILES})
_NOTHING = builtin_rules({"*": "deny"})
_LOOKING = builtin_rules(
    dict.fromkeys(["shell", "grep", "glob", "webfetch", "websearch", "read"], "allow")
) + builtin_rules({"read": ENV_FILES})
_LAST = builtin_rules({"browser": "deny", "skill": {"browser": "deny"}})
_BUILT_IN = {
    "build": Agent([], "primary"),
    "plan": Agent(builtin_rules({"edit": "deny"}), "primary"),
    "general": Agent([], "subagent"),
    "explore": Agent(_NOTHING + _LOOKING, "subagent"),
    "compaction": Agent([], "primary", hidden=True),
    **dict.fromkeys(["title", "summary"], Agent(_NOTHING, "primary", hidden=True)),
}


class Layer(NamedTuple):
    """An agent is None where the layer disables it."""

    rules: Sequence[Rule] = ()
    policies: Sequence[Rule] = ()
    agents: Mapping[str, Agent | None] = {}
    commands: Mapping[str, Command] = {}
    skills: Sequence[tuple[str, Place]] = ()
    instructions: Sequence[tuple[str, Place]] = ()
    extensions: Sequence[Extension] = ()
    settings: Map = Map()


def combine_agents(layers: list[Layer]) -> dict[str, Agent]:
    shared = [rule for layer in layers for rule in layer.rules]
    agents = {n: a._replace(rules=[*_BASE, *a.rules, *shared]) for n, a in _BUILT_IN.items()}
    for name, added in (entry for layer in layers for entry in layer.agents.items()):
        if added is None:
            agents.pop(name, None)
            continue
        agent = agents.get(name) or Agent([*_BASE, *shared], "primary")
        agents[name] = Agent(
            [*agent.rules, *added.rules],
            added.mode or agent.mode,
            agent.hidden if added.hidden is None else added.hidden,
            added.prompt or agent.prompt,
            added.model or agent.model,
        )
    return {name: agent._replace(rules=[*agent.rules, *_LAST]) for name, agent in agents.items()}
