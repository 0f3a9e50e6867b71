"""A model on loopback that never answers. It keeps the body of one request, and no header."""

import gzip
import os
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer

from skillyard.hosts.shared.lenient_json import json_object
from skillyard.hosts.shared.measuring.request import Request

_ADDRESS = "127.0.0.1"
_GZIP_MAGIC = b"\x1f\x8b"
_REFUSAL = b'{"error": {"type": "invalid_request_error", "message": "This model is a stand-in."}}'
_POLL_SECONDS = 0.01

# Given a request and the prompt, says whether it is the conversation's own.
IsMain = Callable[[Request, str], bool]


def has_prompt_and_tools(request: Request, prompt: str) -> bool:
    """A request for a title or a route has no tools, and one from a hook only quotes the prompt."""
    return bool(request.tools) and request.has_line(prompt)


class StandIn(ThreadingTCPServer):
    """The main request is left waiting, so the turn never ends. Any other is refused."""

    daemon_threads = True

    def __init__(self, is_main: IsMain) -> None:
        super().__init__((_ADDRESS, 0), _Handler)
        self.url = f"http://{_ADDRESS}:{self.socket.getsockname()[1]}"
        # A hook may start a host of its own, which then has another prompt.
        self.prompt = f"Hello {int.from_bytes(os.urandom(3)):08}"
        self.request: Request | None = None
        self._is_main = is_main
        self._closed = threading.Event()

    def receive(self, body: bytes) -> None:
        if body.startswith(_GZIP_MAGIC):
            body = gzip.decompress(body)
        request = Request(json_object(body))
        if self._is_main(request, self.prompt):
            self.request = self.request or request
            self._closed.wait()

    def server_close(self) -> None:
        self._closed.set()
        super().server_close()

    def handle_error(self, request: object, client_address: object) -> None:
        """The host is stopped while it waits, so a broken connection is no news."""


class _Handler(BaseHTTPRequestHandler):
    server: StandIn

    def do_POST(self) -> None:
        self.server.receive(self.rfile.read(int(self.headers.get("Content-Length", 0))))
        # No host tries again after this status.
        self.send_response(400)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(_REFUSAL)))
        self.end_headers()
        self.wfile.write(_REFUSAL)

    def do_GET(self) -> None:
        self.send_error(404)

    def log_message(self, format: str, *args: object) -> None:
        """A request's line may hold a key."""


@contextmanager
def stand_in(is_main: IsMain = has_prompt_and_tools) -> Iterator[StandIn]:
    with StandIn(is_main) as server:
        threading.Thread(target=server.serve_forever, args=[_POLL_SECONDS], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def past_proxies(variables: Mapping[str, str]) -> dict[str, str]:
    """Variables that keep a proxy away from the stand-in. Remote MCP servers may still need it."""
    listed = variables.get("no_proxy") or variables.get("NO_PROXY")
    exempt = listed if listed == "*" else ",".join(filter(None, [listed, _ADDRESS]))
    return {"NO_PROXY": exempt, "no_proxy": exempt}
