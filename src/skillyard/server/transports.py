"""Serves over standard input and output, or over HTTP on loopback with a token."""

import os
import signal
import socket
import sys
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


class _InterruptibleInput(anyio.AsyncFile[str]):
    """The SDK's own reader would put off Ctrl-C until the client sent another line."""

    async def readline(self) -> str:
        return await anyio.to_thread.run_sync(self.wrapped.readline, abandon_on_cancel=True)


def serve_stdio(toolbox: Toolbox) -> None:
    async def serve() -> None:
        # The event loop takes Ctrl-C as a cancellation. An exception could land anywhere in it.
        if callable(on_interrupt := signal.getsignal(signal.SIGINT)):
            signal.signal(signal.SIGTERM, on_interrupt)
        server = SkillServer(toolbox)
        async with stdio_server(stdin=_take_standard_input()) as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    on_terminate = signal.getsignal(signal.SIGTERM)
    try:
        anyio.run(serve)
    finally:
        signal.signal(signal.SIGTERM, on_terminate)


def serve_http(toolbox: Toolbox, port: int, token: str, on_ready: Callable[[str], None]) -> None:
    """Port 0 takes a free one. `on_ready` gets the URL."""
    app = _guarded(SkillServer(toolbox).streamable_http_app(), token)
    config = uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=1)
    with socket.create_server((_LOOPBACK, port)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        _, bound_port = listener.getsockname()
        on_ready(f"http://{_LOOPBACK}:{bound_port}/mcp")
        uvicorn.Server(config).run([listener])


def _take_standard_input() -> _InterruptibleInput:
    """Keep the client's messages for the server alone. A plugin that reads finds nothing."""
    private = os.dup(sys.stdin.fileno())
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), sys.stdin.fileno())
    return _InterruptibleInput(os.fdopen(private, encoding="utf-8", errors="replace"))


def _guarded(app: ASGIApp, token: str) -> ASGIApp:
    """The same app, for those who send the token."""
    expected = f"Bearer {token}".encode()
    refusal = PlainTextResponse("A bearer token is needed.", 401, {"WWW-Authenticate": "Bearer"})

    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        headers = dict(scope.get("headers", ()))
        has_token = compare_digest(headers.get(b"authorization", b""), expected)
        if has_token or scope["type"] == "lifespan":
            await app(scope, receive, send)
        else:
            await refusal(scope, receive, send)

    return guard
