"""Serves over standard input and output, or over HTTP on loopback with a token."""

import socket
from collections.abc import Callable
from secrets import compare_digest

import anyio
import uvicorn
from mcp.server.stdio import stdio_server
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from skillyard.runtime.tools.toolbox import Toolbox
from skillyard.server.app import SkillServer

_LOOPBACK = "127.0.0.1"


def serve_stdio(toolbox: Toolbox) -> None:
    async def serve() -> None:
        server = SkillServer(toolbox)
        async with stdio_server() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    anyio.run(serve)


def serve_http(toolbox: Toolbox, port: int, token: str, on_ready: Callable[[str], None]) -> None:
    """Port 0 takes a free one. `on_ready` gets the URL."""
    app = _guarded(SkillServer(toolbox).streamable_http_app(), token)
    config = uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=1)
    with socket.create_server((_LOOPBACK, port)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        on_ready(f"http://{_LOOPBACK}:{listener.getsockname()[1]}/mcp")
        uvicorn.Server(config).run([listener])


def _guarded(app: ASGIApp, token: str) -> ASGIApp:
    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        given = dict(scope.get("headers", ())).get(b"authorization", b"")
        is_welcome = scope["type"] == "lifespan" or compare_digest(
            given, f"Bearer {token}".encode()
        )
        refusal = PlainTextResponse(
            "A bearer token is needed.", 401, {"WWW-Authenticate": "Bearer"}
        )
        await (app if is_welcome else refusal)(scope, receive, send)

    return guard
