"""Answers MCP requests from a workspace, and announces when its files change."""

import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from functools import partial
from typing import Any

import anyio
from mcp import types
from mcp.extensions.skills.server import Skills
from mcp.server.lowlevel import NotificationOptions, Server
from mcp.server.models import InitializationOptions
from mcp.server.session import ServerSession
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler
from mcp.shared import subscriptions as events
from mcp.shared.exceptions import MCPError

from skillyard.core.view import View
from skillyard.errors import SkillyardError
from skillyard.features.search.offering import budgeted_catalog
from skillyard.records.approval import ApprovalError, Approve
from skillyard.runtime.plugins.failures import PluginError
from skillyard.runtime.tools.skills import SKILL
from skillyard.runtime.tools.toolbox import Toolbox, ToolResult
from skillyard.server.approval import Context, with_approval
from skillyard.server.prompts import get_prompt, list_prompts
from skillyard.server.resources import SkillResources, parts_of
from skillyard.version import __version__

_INSTRUCTIONS = "The `skill` tool lists skills. Load one before you start a task that it covers."
_LEAST_PAUSE = 0.3
_MOST_SESSIONS = 100


class SkillServer(Server[Any]):
    def __init__(self, toolbox: Toolbox) -> None:
        workspace = toolbox.workspace
        self._toolbox, self._workspace = toolbox, workspace
        self._resources = resources = SkillResources(workspace)
        self._bus = InMemorySubscriptionBus()
        self._older_sessions: list[ServerSession] = []
        super().__init__(
            "skillyard",
            version=__version__,
            instructions=_INSTRUCTIONS if SKILL in toolbox.tools() else None,
            lifespan=lambda _: self._watching(),
            # Otherwise each call over HTTP would list the tools, and so build the whole catalog.
            get_tool_input_schema=lambda name: None,
            on_list_tools=lambda _, params: self._answer(self._list_tools),
            on_call_tool=self._call_tool,
            on_list_resources=lambda _, p: self._answer(resources.list_resources, p and p.cursor),
            on_read_resource=lambda context, p: self._ask(
                context, p, partial(self._read_resource, p.uri)
            ),
            on_list_prompts=lambda _, params: self._answer(list_prompts, workspace),
            on_get_prompt=lambda context, p: self._ask(
                context, p, partial(get_prompt, workspace, p)
            ),
            on_subscriptions_listen=ListenHandler(self._bus),
        )
        skills = Skills(
            list_skills=lambda _, params: self._answer(resources.list_skills, params.cursor),
            get_skill=lambda _, params: self._answer(resources.get_skill, params.uri),
        )
        self.extensions[skills.identifier] = skills.settings()
        for binding in skills.methods():
            self.add_request_handler(binding.method, binding.params_type, binding.handler)
        self.add_notification_handler(
            "notifications/initialized", types.NotificationParams, self._greet
        )

    def create_initialization_options(self, *_: Any, **__: Any) -> InitializationOptions:
        return super().create_initialization_options(NotificationOptions(True, True, True))

    def _list_tools(self) -> types.ListToolsResult:
        # A client shows the model no prompt of ours, so the catalog travels with the tool.
        catalog = budgeted_catalog(self._workspace, self._workspace.disclosure.catalog()[0])
        tools = [
            types.Tool(
                name=tool.name,
                description=(tool is SKILL and catalog) or tool.description,
                input_schema=tool.definition["parameters"],
                annotations=types.ToolAnnotations(read_only_hint=tool.is_read_only),
            )
            for tool in self._toolbox.tools()
        ]
        return types.ListToolsResult(tools=tools)

    async def _call_tool(self, context: Context, params: types.CallToolRequestParams) -> Any:
        def call(approve: Approve) -> ToolResult:
            result = self._toolbox.call(params.name, params.arguments or {}, approve)
            if result.request:
                raise ApprovalError(result.request)
            return result

        try:
            result = await with_approval(context, params, call)
        except ApprovalError as error:
            result = ToolResult(f"{error}. Refused: this client cannot ask the user.", error.code)
        except PluginError as error:
            result = ToolResult(str(error), error.code)
        if not isinstance(result, ToolResult):
            return result
        content = types.TextContent(text=result.text)
        return types.CallToolResult(content=[content], is_error=bool(result.error))

    def _read_resource(self, uri: str, approve: Approve) -> types.ReadResourceResult:
        # A guard on the `skill` tool must hold for the same text as a resource.
        id, name = parts_of(uri)
        about = {"tool": SKILL.name, "sessionID": self._toolbox.memory.id}
        self._toolbox.plugins.guard(about, {"name": id})
        return self._resources.read(uri, id, name, approve)

    async def _answer(self, work: Callable[..., Any], *arguments: Any) -> Any:
        with _as_protocol_errors():
            return await anyio.to_thread.run_sync(self._current, work, *arguments)

    async def _ask(self, context: Context, params: Any, work: Callable[[Approve], Any]) -> Any:
        with _as_protocol_errors():
            return await with_approval(context, params, partial(self._current, work))

    def _current(self, work: Callable[..., Any], *arguments: Any) -> Any:
        with self._toolbox.current():
            return work(*arguments)

    async def _greet(self, context: Context, params: object) -> None:
        self._older_sessions = [*self._older_sessions[-_MOST_SESSIONS:], context.session]

    @asynccontextmanager
    async def _watching(self) -> AsyncIterator[None]:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(self._watch)
            yield
            tasks.cancel_scope.cancel()

    async def _watch(self) -> None:
        """Polls the cache's stamps, which also cover links and folders that do not exist yet."""
        seen = await anyio.to_thread.run_sync(self._read_afresh)
        while True:
            started = time.monotonic()
            if not await anyio.to_thread.run_sync(seen.is_current):
                seen = await anyio.to_thread.run_sync(self._read_afresh)
                await self._announce()
            await anyio.sleep(max(_LEAST_PAUSE, min(20 * (time.monotonic() - started), 3)))

    def _read_afresh(self) -> View:
        with self._toolbox.current():
            for _ in range(2):  # A first scan leaves its folders unstamped.
                self._workspace.refresh()
                if self._workspace.view.is_current():
                    break
            return self._workspace.view

    async def _announce(self) -> None:
        for event in (
            events.ToolsListChanged,
            events.ResourcesListChanged,
            events.PromptsListChanged,
        ):
            await self._bus.publish(event())
        for session in self._older_sessions:
            with suppress(anyio.ClosedResourceError, anyio.BrokenResourceError, MCPError):
                await session.send_tool_list_changed()
                await session.send_resource_list_changed()
                await session.send_prompt_list_changed()


@contextmanager
def _as_protocol_errors() -> Iterator[None]:
    try:
        yield
    except SkillyardError as error:
        raise MCPError(
            code=types.INVALID_PARAMS, message=str(error), data={"code": error.code}
        ) from None
