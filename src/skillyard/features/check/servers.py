"""Gives each MCP server as an item with its own run, wherever it is declared."""

import re
from collections.abc import Iterator, Sequence

from skillyard.errors import Place
from skillyard.formats.tree import Map
from skillyard.records.items import Item, Run, Server

# What a run's name has after the server's: `db (runs node)`, `db (reaches https://db.org)`.
_AFTER_NAME = r" \((?:runs|reaches) .*"


def every_server(items: Sequence[Item]) -> Iterator[Item]:
    grouped = dict(_grouped_entries(items))
    for item in items:
        if item.kind == "agent":
            yield from _of_agent(item)
        elif isinstance(item.record, Server) and item.runs:
            yield item
        elif isinstance(item.record, Server) and item.place in grouped:
            run = Run("MCP server", item.id, item.place, grouped[item.place], item.record.command)
            yield item._replace(runs=(run,))


def _grouped_entries(items: Sequence[Item]) -> Iterator[tuple[Place, Map]]:
    """Trust may cover a group of servers as one setting, which then holds their entries."""
    runs = (run for item in items if item.kind == "setting" for run in item.runs)
    for run in runs:
        if run.kind == "MCP server" and isinstance(run.definition, Map):
            for _, entry, place in run.definition.entries():
                if isinstance(entry, Map):
                    yield place, entry


def _of_agent(agent: Item) -> Iterator[Item]:
    previous = None
    for run in agent.runs:
        # A server's helper commands follow its first run, and share its definition.
        if run.kind == "MCP server" and run.definition is not previous:
            name = re.sub(_AFTER_NAME, "", run.name)
            yield agent._replace(kind="mcp", id=name, place=run.place, runs=(run,))
        previous = run.definition
