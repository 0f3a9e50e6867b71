"""Finds the text of each hook and MCP server in Claude Code's first request."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from skillyard.hosts.claude_code.servers import namespace
from skillyard.hosts.shared.headless import Rows
from skillyard.hosts.shared.lenient_json import as_object, json_object
from skillyard.hosts.shared.measuring.ledger import FAILED, NEEDS_LOGIN, NOT_IN_TIME, Ledger
from skillyard.hosts.shared.measuring.request import Request
from skillyard.records.items import Item
from skillyard.records.measuring import Reading

_OPEN = "<system-reminder>\n"
_CLOSE = "\n</system-reminder>"
_COMPARED_CHARS = 500
_REASONS = {"pending": NOT_IN_TIME, "needs-auth": NEEDS_LOGIN}

# Hooks: SessionStart:startup [./hook.sh] (plugin kit@market) finished with status 0 (12ms)
_COMMAND = r"Hooks: (?P<event>\w+)\S* \[(?P<command>.*)\]"
_PLUGIN = r"(?: \(plugin (?P<plugin>\S+)\))?"
_FINISHED = rf"(?s){_COMMAND}{_PLUGIN} finished with status (?P<status>-?\d+)"
_SUCCESS = r"(?s)Hook \S+ \(\w+\) success:\n(?P<output>.*)"
_LOG_LINE = r"(?m)^\S+ \[[A-Z]+\] (.*)$"

_HOOK_LABEL = r"[\w:]+ hook (?:success|additional context): "
_PREVIEW = r"(?s)<persisted-output>\n.*?\):\n(?P<start>.*?)\n(?:\.\.\.\n)?</persisted-output>"
_RESOURCE_TOOL = r"(?:List|Read)McpResource\w*"
_HEADING = r"# MCP Server Instructions\n\n[^\n]*\n\n"
# The host does not close the section, so it ends where one of its other notes begins.
_NEXT_NOTES = [
    "The following skills are available",
    "<total_tokens>",
    "Today's date",
    "UserPromptSubmit hook",
]
_SECTION_END = rf"\0|\Z|{_CLOSE}|\n\n(?:{'|'.join(_NEXT_NOTES)})"


class _Finished(NamedTuple):
    """One hook, as the debug log has it. Only the log names a hook's command."""

    event: str
    command: str
    plugin: str | None
    status: int
    output: str = ""


def has_code(item: Item) -> bool:
    """Whether this is a plugin with modules that the host loads."""
    return item.kind == "plugin" and bool(item.runs)


def attribute(
    items: Sequence[Item], request: Request, rows: Rows, log: str, control: Request | None = None
) -> Reading:
    """`control` is the request that the host makes without any hook, module or server."""
    ledger = Ledger(items)
    _add_hooks(ledger, request, rows, _finished_hooks(log))
    start = next((row for row in rows if row.get("subtype") == "init"), {})
    statuses = {server["name"]: server["status"] for server in start.get("mcp_servers", [])}
    _add_tools(ledger, request)
    _add_instructions(ledger, request, list(statuses))
    for name, status in statuses.items():
        if status == "connected":
            ledger.settle(ledger.server(name))
        else:
            ledger.miss(ledger.server(name), _REASONS.get(status, FAILED))
    if control:
        code = [index for index, item in enumerate(items) if has_code(item)]
        ledger.add_rest(code, request.size.minus(control.size))
    return ledger.reading(request)


def _add_hooks(ledger: Ledger, request: Request, rows: Rows, finished: list[_Finished]) -> None:
    for hook in finished:
        owners = ledger.hooks(hook.event, hook.command, hook.plugin)
        if hook.status and len(owners) == 1:
            ledger.note(owners, f"it failed with status {hook.status}")
    for row in rows:
        if row.get("subtype") == "hook_response" and (sent := _as_sent(_context(row), request)):
            hook = _take(finished, row)
            ledger.add("hook", ledger.hooks(hook.event, hook.command, hook.plugin), sent)
    ledger.settle(ledger.of_kind("hook"))


def _finished_hooks(log: str) -> list[_Finished]:
    hooks: list[_Finished] = []
    for message in _messages(log):
        if end := re.match(_FINISHED, message):
            hooks.append(_Finished(end["event"], end["command"], end["plugin"], int(end["status"])))
        elif hooks and (success := re.match(_SUCCESS, message)):
            hooks[-1] = hooks[-1]._replace(output=success["output"])
    return hooks


def _messages(log: str) -> Iterator[str]:
    """A message of several lines is written as a JSON string."""
    for message in re.findall(_LOG_LINE, log):
        with suppress(ValueError):
            yield json.loads(message) if message.startswith('"') else message


def _take(finished: list[_Finished], row: Mapping[str, Any]) -> _Finished:
    """The hook that printed this row's output. It has no command if the log does not tell."""
    start = row["stdout"].strip()[:_COMPARED_CHARS]
    for hook in finished:
        if hook.event == row["hook_event"] and hook.output.strip()[:_COMPARED_CHARS] == start:
            finished.remove(hook)
            return hook
    return _Finished(row["hook_event"], "", None, 0)


def _context(row: Mapping[str, Any]) -> str:
    printed = str(row.get("stdout", "")).strip()
    if answer := json_object(printed.encode(errors="replace")):
        return str(as_object(answer.get("hookSpecificOutput")).get("additionalContext") or "")
    return printed if row.get("outcome") == "success" else ""


def _as_sent(context: str, request: Request) -> str:
    """A hook's text with its frame, or nothing if the request lacks it."""
    # The host saves a long text to a file, and sends its start.
    previews = re.finditer(_PREVIEW, request.text)
    text = next((p[0] for p in previews if context.startswith(p["start"])), context).strip()
    if not text or text not in request.text:
        return ""
    labelled = re.search(rf"(?P<open>{_OPEN})?{_HOOK_LABEL}\s*{re.escape(text)}", request.text)
    if not labelled:
        # The contexts of one event's hooks share a label.
        return f"\n{text}"
    return labelled[0] + (_CLOSE if labelled["open"] else "\n\n")


def _tool_prefix(server: str) -> str:
    return f"{namespace(server)}__"


def _add_tools(ledger: Ledger, request: Request) -> None:
    """A deferred tool is a line with its name, and any other is a whole definition."""
    names = re.findall(rf"(?m)^(?:mcp__[\w-]+|{_RESOURCE_TOOL})(?=[\n\0]|\Z)", request.text)
    tools = [*request.tool_texts, *((name, f"{name}\n") for name in names)]
    for name, text in tools:
        if name.startswith("mcp__"):
            ledger.add("mcp", ledger.servers_of_tool(name, _tool_prefix), text)
    for name, text in tools:
        if re.fullmatch(_RESOURCE_TOOL, name):
            ledger.frame(ledger.sized("mcp"), text)


def _add_instructions(ledger: Ledger, request: Request, names: Sequence[str]) -> None:
    pattern = rf"(?s)(?P<open>{_OPEN})?(?P<heading>{_HEADING})(?P<body>.*?)(?={_SECTION_END})"
    section = re.search(pattern, request.text)
    if not section or not names:
        return
    titles = "|".join(map(re.escape, names))
    owners = []
    for block in re.split(rf"(?m)^(?=## (?:{titles})$)", section["body"])[1:]:
        server = ledger.server(block.partition("\n")[0].removeprefix("## "))
        ledger.add("mcp", server, block)
        owners += server
    ledger.frame(owners, section["heading"] + (_OPEN + _CLOSE if section["open"] else "\n\n"))
