"""Tells clients when the workspace's files change."""

import time
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import anyio
from mcp.server.session import ServerSession
from mcp.server.subscriptions import InMemorySubscriptionBus
from mcp.shared import subscriptions as events
from mcp.shared.exceptions import MCPError

from skillyard.core.view import View
from skillyard.runtime.tools.toolbox import Toolbox
from skillyard.server.approval import Context

_MOST_SESSIONS = 100
# Looking for changes takes longer in a large workspace, so the pause between looks grows with it.
_PAUSE_FACTOR = 20
_SHORTEST_PAUSE = 0.3
_LONGEST_PAUSE = 3


class ChangeWatcher:
    """Clients of the stateless protocol listen on `bus`. Older ones are told in their session."""

    def __init__(self, toolbox: Toolbox) -> None:
        self.bus = InMemorySubscriptionBus()
        self._toolbox = toolbox
        self._sessions: deque[ServerSession] = deque(maxlen=_MOST_SESSIONS)

    async def add_session(self, context: Context, params: object) -> None:
        self._sessions.append(context.session)

    @asynccontextmanager
    async def watching(self) -> AsyncIterator[None]:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(self._watch)
            yield
            tasks.cancel_scope.cancel()

    async def _watch(self) -> None:
        """Poll the cache's stamps, which also cover links and folders that do not exist yet."""
        view = await anyio.to_thread.run_sync(self._read_afresh)
        while True:
            started = time.monotonic()
            if not await anyio.to_thread.run_sync(view.is_current):
                view = await anyio.to_thread.run_sync(self._read_afresh)
                await self._announce()
            pause = _PAUSE_FACTOR * (time.monotonic() - started)
            await anyio.sleep(max(_SHORTEST_PAUSE, min(pause, _LONGEST_PAUSE)))

    def _read_afresh(self) -> View:
        workspace = self._toolbox.workspace
        with self._toolbox.current():
            for _ in range(2):  # A first scan leaves its folders unstamped.
                workspace.refresh()
                if workspace.view.is_current():
                    break
            return workspace.view

    async def _announce(self) -> None:
        await self.bus.publish(events.ToolsListChanged())
        await self.bus.publish(events.ResourcesListChanged())
        await self.bus.publish(events.PromptsListChanged())
        for session in list(self._sessions):  # A client may join while this waits.
            with suppress(anyio.ClosedResourceError, anyio.BrokenResourceError, MCPError):
                await session.send_tool_list_changed()
                await session.send_resource_list_changed()
                await session.send_prompt_list_changed()
