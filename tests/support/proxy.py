"""An HTTP proxy that asks for a login, and leads every tunnel to one port on loopback."""

import socket
import threading
from base64 import b64encode
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextmanager
def serving_proxy(port, login):
    """Its `tunnels` are the servers that it was asked for."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as proxy:
        proxy.target = ("127.0.0.1", port)
        proxy.login = f"Basic {b64encode(login.encode()).decode()}"
        proxy.tunnels = []
        threading.Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield proxy
        finally:
            proxy.shutdown()


class _Handler(BaseHTTPRequestHandler):
    def do_CONNECT(self):
        self.server.tunnels.append(self.path)
        if self.headers["Proxy-Authorization"] != self.server.login:
            self.send_error(407)
            return
        self.send_response(200)
        self.end_headers()
        with socket.create_connection(self.server.target) as target:
            threading.Thread(target=_pass_on, args=(self.connection, target), daemon=True).start()
            _pass_on(target, self.connection)

    def log_message(self, *_):
        pass


def _pass_on(sender, receiver):
    with suppress(OSError):
        while data := sender.recv(2**16):
            receiver.sendall(data)
