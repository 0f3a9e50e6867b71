"""A subagent's list of tools, in any host's names."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from skillyard.records.portable import Ability, PortableAgent, ServerTool

# The tools that give each ability, the ones to write first. Tools under None can do no harm.
ToolNames = Mapping[Ability | None, Sequence[str]]


class Granted(NamedTuple):
    abilities: frozenset[Ability]
    server_tools: frozenset[ServerTool]
    unknown: tuple[str, ...]


def granted(
    names: Iterable[str], table: ToolNames, server_tool: Callable[[str], ServerTool | None]
) -> Granted:
    """What a list of tools comes to."""
    abilities: set[Ability] = set()
    server_tools = set()
    unknown = []
    for name in names:
        if own := [ability for ability, tools in table.items() if name in tools]:
            abilities.update(filter(None, own))
        elif tool := server_tool(name):
            server_tools.add(tool)
        else:
            unknown.append(name)
    return Granted(frozenset(abilities), frozenset(server_tools), tuple(unknown))


def tools_for(agent: PortableAgent, table: ToolNames) -> list[str]:
    """A limited subagent may not delegate, since in some hosts its limits would end there."""
    abilities = agent.abilities - {"delegate"}
    return [name for ability, names in table.items() if ability in abilities for name in names]


def tool_of_server(name: str, servers: Iterable[str], separator: str) -> ServerTool | None:
    """`name` is a server's name and a tool's. Either may have the separator in it."""
    for server in sorted(servers, key=len, reverse=True):
        if name.startswith(server + separator):
            return ServerTool(server, name.removeprefix(server + separator))
    return None
