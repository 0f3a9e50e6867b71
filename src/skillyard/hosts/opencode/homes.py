"""Where a project keeps its own items for OpenCode, as advice words it."""

from skillyard.records.items import Kind

HOMES: dict[Kind, str] = {
    "agent": "Markdown files in .opencode/agents",
    "command": "Markdown files in .opencode/commands",
    "mcp": "`mcp` in opencode.json",
}
