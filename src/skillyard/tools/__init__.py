"""The tools that a model gets, defined once for every face."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from threading import RLock
from typing import Any, NamedTuple

from skillyard.errors import ApprovalError, SkillyardError, UsageError, did_you_mean
from skillyard.records import Approve, Request
from skillyard.tools.management import MANAGEMENT
from skillyard.tools.skills import SKILL, SKILL_FILE
from skillyard.tools.tool import Call, Tool
from skillyard.workspace import Workspace


class ToolResult(NamedTuple):
    """`text` is for the model. `request` is set when the call stopped for want of approval."""

    text: str
    error: str | None = None
    request: Request | None = None


class Toolbox:
    """Plain JSON tool definitions and a dispatcher, for one conversation in any framework.

    Rules are checked against the config as it is at each call.
    """

    def __init__(self, workspace: Workspace | None = None, *, management: bool = True) -> None:
        self.workspace = workspace or Workspace()
        self._tools = [SKILL, SKILL_FILE, *([MANAGEMENT] if management else [])]
        self._loaded: set[str] = set()
        self._lock = RLock()

    @contextmanager
    def current(self) -> Iterator[None]:
        """Have the workspace to this thread alone, with its rules up to date."""
        with self._lock:
            if not self.workspace.snapshot.rules_are_current():
                self.workspace.refresh()
            yield

    def prompt(self) -> str:
        """The instructions and the catalog, as the files are now."""
        with self._lock:
            self.workspace.refresh()
            return self.workspace.prompt()

    def tools(self) -> list[Tool]:
        """Those that the agent's rules leave it."""
        snapshot, agent = self.workspace.snapshot, self.workspace.agent
        is_denied = snapshot.gate(agent, MANAGEMENT.name).decide("*").effect == "deny"
        return [tool for tool in self._tools if not (tool is MANAGEMENT and is_denied)]

    def definitions(self) -> list[dict[str, Any]]:
        """Each tool's `name`, `description` and JSON Schema `parameters`."""
        return [tool.definition for tool in self.tools()]

    def call(
        self, name: str, arguments: Mapping[str, Any] | str, approve: Approve | None = None
    ) -> ToolResult:
        """Answer a model's call. A refusal or a mistake is a result, for the model to read."""
        with self.current():
            try:
                tool = self._named(name)
                checked = tool.checked(_parsed(arguments))
                call = Call(
                    self.workspace, checked, approve or self.workspace.approve, self._loaded
                )
                return ToolResult(tool.answer(call))
            except ApprovalError as error:
                return ToolResult(f"{error}. Nobody could be asked.", error.code, error.request)
            except SkillyardError as error:
                return ToolResult(
                    f"{error}; {error.help}" if error.help else str(error), error.code
                )
            except OSError as error:
                return ToolResult(str(error), "system")

    def _named(self, name: str) -> Tool:
        tools = {tool.name: tool for tool in self.tools()}
        if name not in tools:
            help = did_you_mean(name, tools) or f"choose from {', '.join(tools)}"
            raise UsageError(f"there is no tool `{name}`", code="unknown_tool", help=help)
        return tools[name]


def _parsed(arguments: Mapping[str, Any] | str) -> object:
    try:
        return json.loads(arguments or "{}") if isinstance(arguments, str) else arguments
    except (ValueError, RecursionError) as error:
        raise UsageError(f"the arguments are not JSON: {error}") from None
