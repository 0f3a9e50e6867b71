"""Finds the text of each MCP server, tool and plugin in OpenCode's first request."""

import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from skillyard.hosts.opencode.authorship import add_quoted
from skillyard.hosts.opencode.servers import tool_prefix
from skillyard.hosts.shared.measuring.ledger import (
    FAILED,
    NEEDS_LOGIN,
    NOT_IN_TIME,
    RESOURCE_TOOLS,
    Index,
    Ledger,
)
from skillyard.hosts.shared.measuring.request import Request
from skillyard.records.items import Item, Plugin
from skillyard.records.measuring import Probe, Reading, Size

_INSTRUCTIONS = r'(?ms)^  <server name="(?P<name>[^\n]*)">\n.*?^  </server>\n'
_INSTRUCTIONS_FRAME = "<mcp_instructions>\n</mcp_instructions>\n"
_LISTING_HEADING = "# Code Mode"
# v2 lists most tools in its prompt: `- tracker (2 tools)`, and then their signatures.
_NAMESPACE_LINE = r"^- (?P<name>[\w$-]+) \(\d+ tools?(?P<shown>, [^)\n]*)?\).*"
_NAMESPACE = rf"(?m){_NAMESPACE_LINE}(?:\n(?:[ }}].*))*\n?"
_REASONS = {"pending": NOT_IN_TIME, "needs_auth": NEEDS_LOGIN}
_BUILT_IN_WITH_UNDERSCORE = ("apply_patch", "plan_enter", "plan_exit", *RESOURCE_TOOLS)


class FirstRequest(NamedTuple):
    """`servers` has the host's answer about each MCP server, with a `status`."""

    request: Request
    servers: Mapping[str, Mapping[str, object]]


def needs_control(items: Sequence[Item], request: Request) -> bool:
    """Whether the request alone does not tell what the items add.

    Once v2's list of tools is over its budget, a server's tools push out some of the host's own.
    """
    return any(map(_is_code, items)) or (_is_cut(request) and bool(items))


def attribute(probe: Probe, first: FirstRequest, control: Request | None) -> Reading:
    """`control` is the request that the host makes without any plugin or server."""
    ledger = Ledger(probe.items)
    request = first.request
    _add_servers(ledger, first, control)
    for name, server in first.servers.items():
        if server["status"] == "connected":
            ledger.settle(ledger.server(name))
        elif "timed out" in str(server.get("error")):
            ledger.miss(ledger.server(name), NOT_IN_TIME)
        else:
            ledger.miss(ledger.server(name), _REASONS.get(str(server["status"]), FAILED))
    if control:
        _add_rest(ledger, request, control, Size(probe.counted, probe.counted))
    # The control has these too, so they come after it.
    _add_tool_files(ledger, request)
    return ledger.reading(request)


def _is_cut(request: Request) -> bool:
    return any(found["shown"] for found in re.finditer(_NAMESPACE, request.text))


def _own_listing(request: Request, own: Collection[str]) -> Size:
    """The host's own part of v2's list of tools: its guidance, and these namespaces."""
    _, _, listing = request.text.partition(_LISTING_HEADING)
    namespaces = list(re.finditer(_NAMESPACE, listing))
    guidance = listing[: namespaces[0].start()] if namespaces else ""
    return Size.of(guidance + "".join(found[0] for found in namespaces if found["name"] in own))


def _is_code(item: Item) -> bool:
    return isinstance(item.record, Plugin) and not item.record.is_tool


def _add_servers(ledger: Ledger, first: FirstRequest, control: Request | None) -> None:
    for name, text in _server_tools(first.request, control):
        if owners := ledger.servers_of_tool(name, tool_prefix):
            ledger.add("mcp", owners, text)
    speakers = []
    for block in re.finditer(_INSTRUCTIONS, first.request.text):
        # A server that no config names comes from a plugin, and is counted with it.
        if owners := ledger.server(block["name"]):
            ledger.add("mcp", owners, block[0])
            speakers += owners
    ledger.frame(speakers, _INSTRUCTIONS_FRAME)
    if "</mcp_instructions>\n\n" in first.request.text:
        ledger.frame(speakers, "\n")
    ledger.frame_resource_tools(first.request)


def _server_tools(request: Request, control: Request | None) -> Iterator[tuple[str, str]]:
    """The name and text of each tool, or group of tools, that may be a server's."""
    own = set(_BUILT_IN_WITH_UNDERSCORE)
    if control:
        own.update(tool.name for tool in control.tools)
    yield from ((name, text) for name, text in request.tool_texts if name not in own)
    for namespace in re.finditer(_NAMESPACE, request.text):
        yield f"{namespace['name']}_", namespace[0]


def _add_rest(ledger: Ledger, request: Request, control: Request, counted: Size) -> None:
    growth = request.size.minus(control.size).minus(counted)
    code = [index for index in ledger.of_kind("plugin") if _is_code(ledger.items[index])]
    if _is_cut(request):
        own = {found["name"] for found in re.finditer(_NAMESPACE, control.text)}
        change = _own_listing(request, own).minus(_own_listing(control, own))
        _add_in_proportion(ledger, ledger.sized("mcp"), change)
    if len(code) > 1:
        add_quoted(ledger, code, request, control)
    if code:
        ledger.add_rest(code, growth)
    else:
        _add_in_proportion(ledger, ledger.sized("mcp"), growth.minus(ledger.total))


def _add_in_proportion(ledger: Ledger, owners: Sequence[Index], rest: Size) -> None:
    weights = {index: ledger.size(index).characters for index in owners}
    total = sum(weights.values())
    for index, weight in weights.items():
        ledger.frame([index], Size(rest.characters * weight // total, rest.bytes * weight // total))


def _add_tool_files(ledger: Ledger, request: Request) -> None:
    """`calc.js` gives the tool `calc`, and `calc_add` for its export `add`."""
    stems = {}
    for index, item in enumerate(ledger.items):
        if isinstance(item.record, Plugin) and item.record.is_tool:
            stems[index] = os.path.splitext(os.path.basename(item.record.source))[0]
    for tool in request.tools:
        fitting = [stem for stem in stems.values() if f"{tool.name}_".startswith(f"{stem}_")]
        if fitting:
            best = max(fitting, key=len)
            ledger.add("plugin", [i for i, stem in stems.items() if stem == best], tool.text)
    ledger.settle(stems)
