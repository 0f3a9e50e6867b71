"""Answers MCP requests from a workspace."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import anyio
from mcp import types
from mcp.extensions.skills.server import Skills
from mcp.server.lowlevel import NotificationOptions, Server
from mcp.server.models import InitializationOptions
from mcp.server.subscriptions import ListenHandler
from mcp.shared.exceptions import MCPError

from skillyard.errors import SkillyardError
from skillyard.records.approval import Approve
from skillyard.runtime.tools.skills import SKILL
from skillyard.runtime.tools.toolbox import Toolbox
from skillyard.server.approval import Context, with_approval
from skillyard.server.changes import ChangeWatcher
from skillyard.server.prompts import get_prompt, list_prompts
from skillyard.server.resources import SkillResources, parse_uri
from skillyard.server.tools import call_tool, list_tools
from skillyard.version import __version__

_INSTRUCTIONS = "The `skill` tool lists skills. Load one before you start a task that it covers."


class SkillServer(Server[Any]):
    """Each request's work runs in a thread, on the files as they are at that moment."""

    def __init__(self, toolbox: Toolbox) -> None:
        self._toolbox = toolbox
        self._workspace = toolbox.workspace
        self._resources = SkillResources(toolbox.workspace)
        watcher = ChangeWatcher(toolbox)
        super().__init__(
            "skillyard",
            version=__version__,
            instructions=_INSTRUCTIONS if SKILL in toolbox.tools() else None,
            lifespan=lambda server: watcher.watching(),
            # Otherwise each call over HTTP would list the tools, and so build the whole catalog.
            get_tool_input_schema=lambda name: None,
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
            on_list_resources=self._list_resources,
            on_list_resource_templates=self._list_resource_templates,
            on_read_resource=self._read_resource,
            on_list_prompts=self._list_prompts,
            on_get_prompt=self._get_prompt,
            on_subscriptions_listen=ListenHandler(watcher.bus),
        )
        self.add_notification_handler(
            "notifications/initialized", types.NotificationParams, watcher.add_session
        )
        self._add_skills_extension()

    def create_initialization_options(self, *_: Any, **__: Any) -> InitializationOptions:
        notifications = NotificationOptions(
            prompts_changed=True, resources_changed=True, tools_changed=True
        )
        return super().create_initialization_options(notifications)

    def _add_skills_extension(self) -> None:
        resources = self._resources
        skills = Skills(
            list_skills=lambda _, params: self._answer(resources.list_skills, params.cursor),
            get_skill=lambda _, params: self._answer(resources.get_skill, params.uri),
        )
        self.extensions[skills.identifier] = skills.settings()
        for binding in skills.methods():
            self.add_request_handler(binding.method, binding.params_type, binding.handler)

    async def _list_tools(self, context: Context, params: object) -> Any:
        return await self._answer(list_tools, self._toolbox)

    async def _call_tool(self, context: Context, params: types.CallToolRequestParams) -> Any:
        return await call_tool(self._toolbox, context, params)

    async def _list_resources(
        self, context: Context, params: types.PaginatedRequestParams | None
    ) -> Any:
        cursor = params.cursor if params else None
        return await self._answer(self._resources.list_resources, cursor)

    async def _list_resource_templates(self, context: Context, params: object) -> Any:
        template = types.ResourceTemplate(
            name="skill-file",
            uri_template="skill://{skill}/{+path}",
            description="SKILL.md or a supporting file, by the skill's id and the file's path.",
        )
        return types.ListResourceTemplatesResult(resource_templates=[template])

    async def _read_resource(
        self, context: Context, params: types.ReadResourceRequestParams
    ) -> Any:
        def read(approve: Approve) -> types.ReadResourceResult:
            # A guard on the `skill` tool must hold for the same text as a resource.
            id, name = parse_uri(params.uri)
            about = {"tool": SKILL.name, "sessionID": self._toolbox.memory.id}
            self._toolbox.plugins.guard(about, {"name": id})
            return self._resources.read(params.uri, id, name, approve)

        return await self._answer_with_approval(context, params, read)

    async def _list_prompts(self, context: Context, params: object) -> Any:
        return await self._answer(list_prompts, self._workspace)

    async def _get_prompt(self, context: Context, params: types.GetPromptRequestParams) -> Any:
        work = partial(get_prompt, self._workspace, params)
        return await self._answer_with_approval(context, params, work)

    async def _answer(self, work: Callable[..., Any], *arguments: Any) -> Any:
        with _as_protocol_errors():
            return await anyio.to_thread.run_sync(self._on_current_files, work, *arguments)

    async def _answer_with_approval(
        self, context: Context, params: Any, work: Callable[[Approve], Any]
    ) -> Any:
        with _as_protocol_errors():
            return await with_approval(context, params, partial(self._on_current_files, work))

    def _on_current_files(self, work: Callable[..., Any], *arguments: Any) -> Any:
        with self._toolbox.current():
            return work(*arguments)


@contextmanager
def _as_protocol_errors() -> Iterator[None]:
    try:
        yield
    except SkillyardError as error:
        data = {"code": error.code}
        raise MCPError(code=types.INVALID_PARAMS, message=str(error), data=data) from None
