"""OpenCode v2's agents, whose rules add up in the order of the layers, and its policies."""

import os
from collections.abc import Sequence

from skillyard.core.config.reader import ConfigReader
from skillyard.core.permissions import Permissions, Ruleset
from skillyard.formats.tree import Map
from skillyard.hosts.opencode.agents import denial
from skillyard.hosts.opencode.config import default_agent
from skillyard.hosts.opencode.rules import ENV_FILES, builtin_rules
from skillyard.hosts.opencode_v2.layer import Layer
from skillyard.hosts.opencode_v2.layout import Layout
from skillyard.records.offers import Cause
from skillyard.records.rules import Agent, Decision, Rule

_BASE = builtin_rules({"*": "allow", "read": ENV_FILES})
_NOTHING = builtin_rules({"*": "deny"})
_LOOKING = builtin_rules(
    dict.fromkeys(["shell", "grep", "glob", "webfetch", "websearch", "read"], "allow")
) + builtin_rules({"read": ENV_FILES})
_LAST = builtin_rules({"browser": "deny", "skill": {"browser": "deny"}})
_BUILT_IN = {
    "build": Agent([], "primary"),
    "plan": Agent(builtin_rules({"edit": "deny"}), "primary"),
    "general": Agent(builtin_rules({"subagent": "deny"}), "subagent"),
    "explore": Agent(_NOTHING + _LOOKING, "subagent"),
    "compaction": Agent([], "primary", hidden=True),
    **dict.fromkeys(["title", "summary"], Agent(_NOTHING, "primary", hidden=True)),
}


def permissions(
    reader: ConfigReader, layers: Sequence[Layer], settings: Map, policies: Sequence[Rule]
) -> Permissions:
    agents = _agents(layers)
    on_tools = [policy for policy in policies if policy.action == "tool.use"]
    vetoes = Ruleset(on_tools, "tool.use")

    def veto(action: str, subject: str) -> Decision:
        return vetoes.decide(f"{action}:{subject}")

    default = default_agent(reader, agents, settings)
    return Permissions(agents, default, veto=veto if on_tools else None, shell_action="shell")


def ordered_policies(layers: Sequence[Layer], layout: Layout) -> list[Rule]:
    """The user's policies beat the project's, and the system's beat both."""
    policies = [policy for layer in reversed(layers) for policy in layer.policies]
    system = [p for p in policies if os.path.dirname(p.path or "") == layout.system_folder]
    return policies + system


def removals(policies: Sequence[Rule], action: str) -> Ruleset:
    return Ruleset((policy for policy in policies if policy.action == action), action)


def removal(policies: Ruleset, name: str) -> Cause | None:
    """The policy that takes this server or plugin away, if one does."""
    decision = policies.decide(name)
    return denial(decision.rule) if decision.rule and decision.effect == "deny" else None


def _agents(layers: Sequence[Layer]) -> dict[str, Agent]:
    shared = [rule for layer in layers for rule in layer.rules]
    agents = {n: a._replace(rules=[*_BASE, *a.rules, *shared]) for n, a in _BUILT_IN.items()}
    for layer in layers:
        for name, added in layer.agents.items():
            if added is None:
                agents.pop(name, None)
            else:
                agents[name] = _extended(
                    agents.get(name) or Agent([*_BASE, *shared], "primary"), added
                )
    return {name: agent._replace(rules=[*agent.rules, *_LAST]) for name, agent in agents.items()}


def _extended(agent: Agent, added: Agent) -> Agent:
    has_own_file = (agent.place.path or "").endswith(".md")
    return Agent(
        rules=[*agent.rules, *added.rules],
        mode=added.mode or agent.mode,
        hidden=agent.hidden if added.hidden is None else added.hidden,
        prompt=added.prompt or agent.prompt,
        model=added.model or agent.model,
        place=agent.place if has_own_file and not added.prompt else added.place,
    )
