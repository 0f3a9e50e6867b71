"""The MCP server."""

from skillyard.system.extras import require_extra

require_extra("mcp", "mcp")
