"""OpenCode v2's plugins, agents, MCP servers and settings."""

from collections.abc import Iterator, Mapping, Sequence

from skillyard.core.config.reader import ConfigReader
from skillyard.hosts.opencode.agents import Delegation, agent_items
from skillyard.hosts.opencode.items import settings
from skillyard.hosts.opencode_v2.layer import Layer
from skillyard.hosts.opencode_v2.permissions import removals
from skillyard.records.items import Item
from skillyard.records.rules import Agent, Rule

DELEGATION = Delegation(
    action="subagent",
    undescribed="This subagent should only be called when explicitly requested.",
    lists_hidden=False,
)


def items(
    reader: ConfigReader,
    layers: Sequence[Layer],
    agents: Mapping[str, Agent],
    policies: Sequence[Rule],
) -> Iterator[Item]:
    if code := [code for layer in layers for code in layer.code]:
        from skillyard.hosts.opencode_v2.plugins import code_items

        yield from code_items(reader, code, removals(policies, "plugin.use"))
    absent = (entry for layer in layers for entry in layer.absent)
    yield from agent_items(reader, agents, _descriptions(layers), absent)
    configs = [layer.settings for layer in layers]
    if any(config.get("mcp") for config in configs):
        from skillyard.hosts.opencode_v2.servers import server_items

        yield from server_items(reader, configs, removals(policies, "mcp.use"))
    yield from settings(reader, configs)


def _descriptions(layers: Sequence[Layer]) -> dict[str, str]:
    descriptions: dict[str, str] = {}
    for layer in layers:
        descriptions |= layer.descriptions
        for name, agent in layer.agents.items():
            if agent is None:  # If a later layer names it again, it starts afresh.
                descriptions.pop(name, None)
    return descriptions
