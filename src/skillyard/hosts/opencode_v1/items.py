"""OpenCode v1's plugins, agents, MCP servers and settings."""

from collections.abc import Iterator, Mapping

from skillyard.formats.tree import Map, shown
from skillyard.hosts.opencode.agents import Absent, Delegation, agent_items
from skillyard.hosts.opencode.items import settings
from skillyard.hosts.opencode_v1.config import Layers
from skillyard.hosts.opencode_v1.layout import Layout
from skillyard.hosts.opencode_v1.permissions import agent_place
from skillyard.records.items import Item
from skillyard.records.rules import Agent

DELEGATION = Delegation(
    action="task",
    undescribed="This subagent should only be called manually by the user.",
    # `hidden` only keeps an agent out of the user's own menu.
    lists_hidden=True,
)


def items(
    layout: Layout, layers: Layers, config: Map, agents: Mapping[str, Agent]
) -> Iterator[Item]:
    reader = layout.reader
    if layers.code:
        from skillyard.hosts.opencode_v1.plugins import code_items

        yield from code_items(layout, layers.code)
    entries = config.section("agent")
    absent = [*layers.dropped_agents, *_disabled(entries)]
    yield from agent_items(reader, agents, _descriptions(entries), absent)
    if config.get("mcp"):
        from skillyard.hosts.opencode_v1.servers import server_items

        yield from server_items(reader, layers.added, config)
    yield from settings(reader, layers.added)


def _descriptions(entries: Map) -> dict[str, str]:
    described = {name: entries.section(name).get("description") for name in entries}
    return {shown(name): shown(text) for name, text in described.items() if text is not None}


def _disabled(entries: Map) -> Iterator[Absent]:
    for name in entries:
        entry = entries.section(name)
        if entry.get("disable"):
            yield Absent.disabled(
                name, agent_place(entries, name), "disable", entry.place("disable")
            )
