"""Finds the text of each hook and MCP server in Codex's first request."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from skillyard.hosts.shared.headless import Rows
from skillyard.hosts.shared.measuring.ledger import FAILED, NOT_IN_TIME, Ledger
from skillyard.hosts.shared.measuring.request import Request
from skillyard.records.items import Item
from skillyard.records.measuring import Reading

_COMPARED_CHARS = 100
_SHORTENED = "Warning: truncated output"
_DEFERRED = r"(?m)^- (?P<name>mcp__\w+).*\n"  # - mcp__tracker: Its instructions.


def attribute(items: Sequence[Item], request: Request, rows: Rows, hooks: Rows) -> Reading:
    """`rows` are what the app server printed, and `hooks` its answer to `hooks/list`."""
    ledger = Ledger(items)
    _add_hooks(ledger, request, rows, hooks)
    _add_servers(ledger, request)
    servers = {server["name"]: server for server in _sent(rows, "mcpServer/startupStatus/updated")}
    for name, server in servers.items():
        if server["status"] == "ready":
            ledger.settle(ledger.server(name))
        elif server["status"] == "starting" or "timed out" in str(server.get("error")):
            ledger.miss(ledger.server(name), NOT_IN_TIME)
        else:
            ledger.miss(ledger.server(name), FAILED)
    return ledger.reading(request)


def _sent(rows: Rows, method: str) -> Iterator[dict[str, Any]]:
    return (row["params"] for row in rows if row.get("method") == method)


def _add_hooks(ledger: Ledger, request: Request, rows: Rows, hooks: Rows) -> None:
    by_order = {hook["displayOrder"]: hook for hook in hooks}
    for report in _sent(rows, "hook/completed"):
        run = report["run"]
        hook = by_order.get(run["displayOrder"], {})
        event = run["eventName"][0].upper() + run["eventName"][1:]
        owners = ledger.hooks(event, hook.get("command"), hook.get("pluginId"))
        if run["status"] == "failed" and len(owners) == 1:
            ledger.note(owners, "it failed")
        for entry in run["entries"]:
            if entry["kind"] == "context":
                ledger.add("hook", owners, _as_sent(entry["text"], request))
    ledger.settle(ledger.of_kind("hook"))


def _as_sent(context: str, request: Request) -> str:
    """Each context is a message of its own. A long one loses its middle."""
    if context in request.texts:
        return context
    shortened = (text for text in request.texts if text.startswith(_SHORTENED))
    return next((text for text in shortened if context[:_COMPARED_CHARS] in text), "")


def _namespace(server: str) -> str:
    return f"mcp__{re.sub(r'[^a-zA-Z0-9_]', '_', server)}"


def _add_servers(ledger: Ledger, request: Request) -> None:
    """A server is one line if the model can search for tools, and else a namespace of them."""
    lines = [(line["name"], line[0]) for line in re.finditer(_DEFERRED, _tools_note(request))]
    for name, text in [*request.tool_texts, *lines]:
        if name.startswith("mcp__"):
            ledger.add("mcp", ledger.servers_of_tool(name, _namespace), text)
    ledger.frame_resource_tools(request)


def _tools_note(request: Request) -> str:
    return "".join(text for text in request.texts if text.startswith("<tools>"))
