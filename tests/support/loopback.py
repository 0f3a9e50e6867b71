"""A loopback server: GET serves a folder, and POST is a scripted chat model."""

import json
import threading
import time
import zlib
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tests.support.model_apis import EVENTS, as_stream


class Loopback(ThreadingHTTPServer):
    """`script` holds the model's next replies: text, a list of tool calls, an HTTP status, or
    the bytes of a whole HTTP answer.
    """

    request_queue_size = 128

    def __init__(self, www, tls=None):
        super().__init__(("127.0.0.1", 0), partial(_Handler, directory=str(www)))
        if tls:
            # A handshake within `accept` would let one silent client hold up all the others.
            options = {"server_side": True, "do_handshake_on_connect": False}
            self.socket = tls.wrap_socket(self.socket, **options)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.script = []
        self.requests = []
        self.fetched = []
        self.posted = []
        self.arrivals = []
        self.statuses = []
        self.raw = {}
        # Raw answers that each path gets once, before its usual one.
        self.first = {}
        self.logins = []
        self.latency = 0

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    @property
    def provider(self):
        """A config that makes this the default model."""
        options = {"baseURL": f"{self.url}/v1", "apiKey": "a-secret-key"}
        local = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"m": {}}}
        return {"model": "local/m", "provider": {"local": local}}

    def reply(self, request):
        self.requests.append(request)
        self.arrivals.append(time.perf_counter())
        return self.script.pop(0) if self.script else "done"

    def sent(self, role, request=-1):
        """The text of each message with this role, in one request."""
        return [text_of(m) for m in self.requests[request]["messages"] if m["role"] == role]


def text_of(message):
    content = message.get("content") or ""
    return content if isinstance(content, str) else "\n".join(p.get("text", "") for p in content)


class _Handler(SimpleHTTPRequestHandler):
    etag = None

    def do_GET(self):
        self.server.fetched.append(self.path)
        self.server.headers = self.headers
        time.sleep(self.server.latency)
        path = Path(self.translate_path(self.path))
        self.etag = f'"{zlib.crc32(path.read_bytes())}"' if path.is_file() else None
        self.server.logins.append(self.headers["Authorization"])
        if self.server.first.get(self.path):
            self.wfile.write(self.server.first[self.path].pop(0))
        elif self.path in self.server.raw:
            self.wfile.write(self.server.raw[self.path])
        elif self.etag and self.headers["If-None-Match"] == self.etag:
            self._send(304, "text/plain", "")
        else:
            super().do_GET()

    def send_response(self, status, message=None):
        self.server.statuses.append(status)
        super().send_response(status, message)
        if self.etag:
            self.send_header("ETag", self.etag)

    def do_POST(self):
        self.server.posted.append(self.path)
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.headers = self.headers
        route = self.path.partition("?")[0]
        events = next((events for end, events in EVENTS.items() if route.endswith(end)), None)
        reply = self.server.reply(request) if events else 404
        if isinstance(reply, int):
            self._send(reply, "application/json", '{"error": {"message": "bad: a-secret-key"}}')
        elif isinstance(reply, bytes):
            self.wfile.write(reply)
        else:
            stream = as_stream(events(reply, len(self.server.requests)))
            self._send(200, "text/event-stream", stream)

    def _send(self, status, content_type, text):
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass
