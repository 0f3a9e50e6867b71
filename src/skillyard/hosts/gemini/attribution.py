"""Finds the text of each hook and MCP server in Gemini CLI's first request."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from skillyard.hosts.shared.lenient_json import as_object, json_object
from skillyard.hosts.shared.measuring.ledger import Index, Ledger
from skillyard.hosts.shared.measuring.request import Request
from skillyard.records.items import Item
from skillyard.records.measuring import Reading, Size

# The log is a row of indented JSON objects.
_RECORD = r"(?ms)^\{$.*?^\}$"
_INTRODUCTION = r"The following are instructions provided by the tool server '(?P<name>[^\n]*)':\n"
_INSTRUCTIONS = rf"(?s){_INTRODUCTION}.*?---\[end of server instructions\]---"
_LOADED = "\n<loaded_context>\n</loaded_context>"
_PROJECT = "<project_context>\n</project_context>\n"
# The host shortens a long name of a tool to this much of its start, and its end.
_KEPT_CHARS = 30


def attribute(items: Sequence[Item], request: Request, log: str) -> Reading:
    ledger = Ledger(items)
    _add_hooks(ledger, request, log)
    for tool in request.tools:
        if tool.name.startswith("mcp_"):
            ledger.add("mcp", _servers_of(ledger, tool.name), tool.text)
    _add_instructions(ledger, request)
    ledger.frame_resource_tools(request)
    _add_remote_subagents(ledger, request)
    silent = set(ledger.of_kind("mcp")) - set(ledger.sized("mcp"))
    ledger.miss(silent, "it did not start in time, failed, or offers no tool")
    return ledger.reading(request)


def _add_hooks(ledger: Ledger, request: Request, log: str) -> None:
    speakers: dict[str, list[Index]] = {}
    for call in _hook_calls(log):
        event = call["hook_event_name"]
        owners = _hooks_of(ledger, event, call["hook_name"])
        if not call["success"] and len(owners) == 1:
            ledger.note(owners, "it failed")
        answer = as_object(_json(call, "hook_output").get("hookSpecificOutput"))
        context = _escaped(answer.get("additionalContext"))
        if context and context in request.text:
            ledger.add("hook", owners, f"{context}\n")
            speakers.setdefault(event, []).extend(owners)
        if _messages(answer).characters and _is_main(call, request):
            ledger.add(
                "hook", owners, _messages(answer).minus(_messages(_json(call, "hook_input")))
            )
    for owners in speakers.values():
        ledger.frame(owners, "<hook_context></hook_context>")
    # Without the log, the request still shows what the hooks add together.
    if not speakers:
        for block in re.findall(r"(?s)(?:^|(?<=\0))<hook_context>.*?</hook_context>", request.text):
            ledger.add("hook", ledger.of_kind("hook"), block)
    ledger.settle(ledger.of_kind("hook"))


def _hook_calls(log: str) -> Iterator[dict[str, Any]]:
    for record in re.findall(_RECORD, log):
        attributes = as_object(json_object(record.encode()).get("attributes"))
        if attributes.get("event.name") == "gemini_cli.hook_call":
            yield attributes


def _hooks_of(ledger: Ledger, event: str, name: str) -> list[Index]:
    """The log has a hook's name, or its command if it has none."""
    named = [
        index
        for index in ledger.hooks(event, None)
        if as_object(ledger.items[index].runs[0].definition).get("name") == name
    ]
    return named or ledger.hooks(event, name)


def _json(call: Mapping[str, Any], key: str) -> dict[str, Any]:
    return json_object(str(call.get(key, "")).encode(errors="replace"))


def _escaped(context: object) -> str:
    return context.replace("<", "&lt;").replace(">", "&gt;") if isinstance(context, str) else ""


def _messages(holder: Mapping[str, Any]) -> Size:
    """A BeforeModel hook is given the messages, and may answer with others."""
    return Request(as_object(holder.get("llm_request"))).size


def _is_main(call: Mapping[str, Any], request: Request) -> bool:
    answer = as_object(_json(call, "hook_output").get("hookSpecificOutput"))
    return all(text in request.text for text in Request(answer["llm_request"]).texts)


def _add_remote_subagents(ledger: Ledger, request: Request) -> None:
    """One whose card could not be fetched has no entry, and stays unsized."""
    for index in ledger.of_kind("agent"):
        name = re.escape(ledger.items[index].id)
        tagged = rf"(?s:  <subagent>\n    <name>{name}</name>.*?</subagent>\n)"
        if entry := re.search(rf"(?m){tagged}|^- {name} -> .*\n", request.text):
            ledger.add("agent", [index], entry[0])


def _tool_prefix(server: str) -> str:
    name = re.sub(r"[^a-zA-Z0-9_.:-]", "_", f"{server}_")
    return name if name.startswith("mcp_") else f"mcp_{name}"


def _servers_of(ledger: Ledger, tool: str) -> list[Index]:
    whole = ledger.servers_of_tool(tool, _tool_prefix)
    return whole or ledger.servers_of_tool(tool, lambda id: _tool_prefix(id)[:_KEPT_CHARS])


def _add_instructions(ledger: Ledger, request: Request) -> None:
    blocks = list(re.finditer(_INSTRUCTIONS, request.text))
    owners = []
    for block in blocks:
        ledger.add("mcp", ledger.server(block["name"]), f"{block[0]}\n\n")
        owners += ledger.server(block["name"])
    # The tags are the servers' only if no instruction file is in them.
    if blocks and f"<project_context>\n{blocks[0][0]}" in request.text:
        ledger.frame(owners, _PROJECT)
        if "<loaded_context>\n<project_context>\n" in request.text:
            ledger.frame(owners, _LOADED)
