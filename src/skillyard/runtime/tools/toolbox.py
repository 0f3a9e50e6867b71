"""The tools that a model gets, defined once for every face."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from threading import RLock
from typing import Any, NamedTuple

from skillyard import limits
from skillyard.core.access import Access
from skillyard.errors import SkillyardError, UsageError, did_you_mean
from skillyard.features.search.offering import budgeted_prompt
from skillyard.records.approval import ApprovalError, Approve, Request
from skillyard.runtime.plugins.chain import Chain, CustomTool
from skillyard.runtime.plugins.failures import HookRaisedError, PluginError
from skillyard.runtime.tools.management import MANAGEMENT
from skillyard.runtime.tools.skills import SKILL, SKILL_FILE, SKILL_SEARCH
from skillyard.runtime.tools.tool import Call, Memory, Tool
from skillyard.workspace import Workspace


class ToolResult(NamedTuple):
    """`text` is for the model. `request` is set when the call stopped for want of approval.

    `arguments` are those that the tool ran with, after any plugin changed them.
    """

    text: str
    error: str | None = None
    request: Request | None = None
    arguments: Mapping[str, Any] = {}


class Toolbox:
    """Plain JSON tool definitions and a dispatcher, for one conversation in any framework.

    Each call passes the plugins' hooks, and then the rules as they are at that moment.
    """

    def __init__(
        self,
        workspace: Workspace | None = None,
        *,
        management: bool = True,
        loading: bool = True,
        plugins: Chain | None = None,
        more: Sequence[Tool] = (),
        read_only: bool = False,
    ) -> None:
        self.workspace = workspace or Workspace()
        self.plugins = plugins or Chain()
        self.memory = Memory()
        tools = [SKILL, SKILL_FILE, SKILL_SEARCH] if loading else [SKILL_SEARCH]
        if management:
            tools.append(MANAGEMENT)
        tools += more
        for plugin in self.plugins.plugins:
            tools += [_plugin_tool(name, tool) for name, tool in plugin.tools.items()]
        self._tools = {tool.name: tool for tool in tools if tool.is_read_only or not read_only}
        self._lock = RLock()
        # A model that may edit files must not be able to write itself looser rules for them.
        self._view_at_start = self.workspace.view

    @contextmanager
    def current(self) -> Iterator[None]:
        """Have the workspace to this thread alone, with its rules up to date."""
        with self._lock:
            if not self.workspace.view.rules_are_current():
                self.workspace.refresh()
            yield

    def prompt(self) -> str:
        """The instructions and the catalog, as the files are now."""
        with self._lock:
            self.workspace.refresh()
            return budgeted_prompt(self.workspace)

    def tools(self) -> list[Tool]:
        """Those that the agent's rules leave it."""
        return [tool for tool in self._tools.values() if self._is_offered(tool)]

    def definitions(self) -> list[dict[str, Any]]:
        """Each tool's `name`, `description` and JSON Schema `parameters`."""
        return [tool.definition for tool in self.tools()]

    def call(
        self,
        name: str,
        arguments: Mapping[str, Any] | str,
        approve: Approve | None = None,
        call_id: str | None = None,
    ) -> ToolResult:
        """Answer a model's call. A refusal or a mistake is a result, for the model to read.

        Only the failure of a plugin is raised, since nothing may go on unguarded.
        """
        ids = {"sessionID": self.memory.id, "callID": call_id or f"call_{os.urandom(8).hex()}"}
        given: dict[str, Any] = {}
        with self.current():
            try:
                given = _parsed(arguments)
                text = self._answer(self._named(name), given, approve, ids)
            except PluginError:
                raise
            except (SkillyardError, OSError, ValueError, HookRaisedError) as error:
                return _failure(error, given)
        return ToolResult(text, arguments=given)

    def _answer(
        self, tool: Tool, arguments: dict[str, Any], approve: Approve | None, ids: dict[str, str]
    ) -> str:
        context = {"tool": tool.name, "agent": self.workspace.agent, **ids}
        checked = tool.checked(self.plugins.guard(context, arguments))
        call = Call(
            workspace=self.workspace,
            arguments=checked,
            approve=approve or self.workspace.approve,
            memory=self.memory,
            plugins=self.plugins,
            ids=ids,
            access=Access(self._view_at_start, self.workspace.agent, for_model=True),
        )
        output = tool.answer(call)
        if tool.name in ("edit", "write"):
            self.plugins.emit("file.edited", file=call.path("filePath"))
        title = str(checked[tool.required[0]]) if tool.required else ""
        result = {"title": title, "output": output, "metadata": {}}
        result = self.plugins.call("tool.execute.after", {**context, "args": arguments}, result)
        return str(result["output"])

    def _is_offered(self, tool: Tool) -> bool:
        if tool in (SKILL, SKILL_FILE):  # These are judged skill by skill.
            return True
        view = self.workspace.view
        action = tool.action or tool.name
        if tool.name == "bash":
            action = view.shell_action
        return not view.gate(self.workspace.agent, action).denies_everything

    def _named(self, name: str) -> Tool:
        tool = self._tools.get(name)
        if tool and self._is_offered(tool):
            return tool
        offered = [other.name for other in self.tools()]
        help = did_you_mean(name, offered) or f"choose from {', '.join(offered)}"
        if tool:
            raise UsageError(f"the tool `{name}` is denied to this agent", code="denied", help=help)
        raise UsageError(f"the tool `{name}` does not exist", code="unknown_tool", help=help)


def _failure(error: Exception, arguments: Mapping[str, Any]) -> ToolResult:
    if isinstance(error, ApprovalError):
        return ToolResult(f"{error}. Nobody could be asked.", error.code, error.request, arguments)
    if isinstance(error, SkillyardError):
        text = f"{error}; {error.help}" if error.help else str(error)
        return ToolResult(text, error.code, arguments=arguments)
    return ToolResult(str(error), "failed", arguments=arguments)


def _plugin_tool(name: str, tool: CustomTool) -> Tool:
    return Tool(
        name,
        tool.description,
        properties={},
        required=tuple(tool.parameters.get("required", ())),
        answer=partial(_run_plugin_tool, name, tool),
        is_read_only=False,
        schema=tool.parameters,
    )


def _run_plugin_tool(name: str, tool: CustomTool, call: Call) -> str:
    call.require(call.access.tool(name))
    environment = call.workspace.environment
    context = {
        "agent": call.workspace.agent,
        "directory": environment.cwd,
        "worktree": environment.project,
        **call.ids,
    }
    output = str(tool.execute(dict(call.arguments), context))
    return output[: limits.TOOL_OUTPUT_CHARS]


def _parsed(arguments: Mapping[str, Any] | str) -> dict[str, Any]:
    try:
        parsed = json.loads(arguments or "{}") if isinstance(arguments, str) else arguments
    except (ValueError, RecursionError) as error:
        raise UsageError(f"the arguments are not JSON: {error}") from None
    if not isinstance(parsed, Mapping):
        raise UsageError("the arguments must be a JSON object")
    return dict(parsed)
