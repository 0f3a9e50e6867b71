"""The tools that a subagent's `tools` and `disallowedTools` leave it."""

import re

from skillyard.formats.tree import Map
from skillyard.hosts.claude_code.subagent_files import tool_names
from skillyard.hosts.shared.translating.tools import Granted, ToolNames, granted, tools_for
from skillyard.records.portable import EVERY_ABILITY, Ability, PortableAgent, ServerTool
from skillyard.records.translating import UntranslatableError

_TOOLS: ToolNames = {
    "read": ("Read",),
    "grep": ("Grep",),
    "glob": ("Glob",),
    "edit": ("Edit", "Write"),
    "shell": ("Bash",),
    "fetch": ("WebFetch",),
    "web search": ("WebSearch",),
    "skill": ("Skill",),
    "delegate": ("Agent", "Task"),
    None: ("TodoWrite", "AskUserQuestion", "LS", "MultiEdit", "NotebookRead", "NotebookEdit"),
}
# A list of what is refused must name these too, or files could still be changed.
_OTHER_EDITORS = ("NotebookEdit", "EnterWorktree")
_SERVER_TOOL = r"mcp__(?P<server>[^*]+?)(?:__(?P<tool>.+))?"


def read_tools(fields: Map) -> Granted:
    allowed = tool_names(fields.get("tools"))
    refused = tool_names(fields.get("disallowedTools"))
    for name in (*allowed, *refused):
        if "(" in name and not name.startswith(("Agent(", "Task(")):
            raise UntranslatableError(f"no other host can limit a tool as `{name}` does")
    found = Granted(EVERY_ABILITY, frozenset(), ())
    if "tools" in fields and "*" not in allowed:
        found = granted(allowed, _TOOLS, _server_tool)
    taken = granted((name.partition("(")[0] for name in refused), _TOOLS, _server_tool)
    lost: set[Ability] = set(taken.abilities)
    if taken.server_tools or set(taken.unknown) - set(_OTHER_EDITORS):
        # No other host can be told "all but these" without granting something.
        lost.add("other")
        found = found._replace(server_tools=frozenset())
    if fields.get("permissionMode") == "plan":
        lost |= {"edit", "shell"}
    return found._replace(abilities=found.abilities - lost)


def tool_fields(agent: PortableAgent) -> list[dict[str, object]]:
    """Ways to say the limits, the best first."""
    if not agent.is_limited:
        return [{}]
    servers = (f"mcp__{server}__{tool}" for server, tool in sorted(agent.server_tools))
    ways: list[dict[str, object]] = [{"tools": [*tools_for(agent, _TOOLS), *servers]}]
    # Without a list that names Grep and Glob, a subagent can search only by its shell.
    if {"other", "shell"} <= agent.abilities:
        lacking = agent._replace(abilities=EVERY_ABILITY - agent.abilities)
        refused = [*tools_for(lacking, _TOOLS), "Agent"]
        if "edit" in lacking.abilities:
            refused += _OTHER_EDITORS
        ways.insert(0, {"disallowedTools": refused})
    return ways


def _server_tool(name: str) -> ServerTool | None:
    found = re.fullmatch(_SERVER_TOOL, name)
    return found and ServerTool(found["server"], found["tool"] or "*")
