"""One HTTP request, through the user's proxy and with the certificates that the system trusts."""

import os
import ssl
from collections.abc import Callable, Mapping
from functools import cached_property
from threading import Lock
from typing import Any

import truststore
from requests import Request, Response
from requests.adapters import HTTPAdapter
from requests.utils import should_bypass_proxies
from urllib3 import BaseHTTPResponse
from urllib3.util import Retry

from skillyard import limits
from skillyard.errors import SkillyardError
from skillyard.formats.urls import is_loopback
from skillyard.version import __version__

MAX_CONNECTIONS = 32
# Each names certificates to trust besides the system's. Companies set one for each sort of tool.
_CA_VARIABLES = (
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "REQUESTS_CA_BUNDLE",
    "CURL_CA_BUNDLE",
    "NODE_EXTRA_CA_CERTS",
)
# While it decides, `should_bypass_proxies` changes a variable of the process.
_DECIDING = Lock()


def patience(notify: Callable[[str], None] | None) -> Retry:
    """Tries again after a failure that may pass. `notify` is told once of a long wait."""
    told = Lock()

    class Patience(Retry):
        def get_retry_after(self, response: BaseHTTPResponse) -> float | None:
            seconds = super().get_retry_after(response) or 0
            if seconds > limits.RETRY_AFTER_SECONDS:
                message = f"the server is busy, and asks for a wait of {seconds:,.0f} seconds"
                raise SkillyardError(message, code="download_failed", help="try again then")
            if notify and seconds > 1 and told.acquire(blocking=False):
                notify(f"The server is busy. Waiting {seconds:.0f} seconds, as it asks.")
            return seconds

    return Patience(
        total=limits.RETRIES,
        connect=1,
        read=1,
        other=0,
        status_forcelist=(429, 500, 502, 503, 504),
        backoff_factor=0.25,
        backoff_jitter=0.25,  # Or all that were turned away would come back together.
        raise_on_status=False,
    )


class Client(HTTPAdapter):
    """Unlike a session, it follows no redirect, keeps no cookie and reads only `variables`."""

    def __init__(self, variables: Mapping[str, str], retry: Retry | int) -> None:
        super().__init__(pool_maxsize=MAX_CONNECTIONS, max_retries=retry)
        self._variables = variables

    def get(self, url: str, headers: Mapping[str, str], silence: float) -> Response:
        """The body is yet to be read. A login in `url` is sent as a header."""
        headers = {"User-Agent": f"skillyard/{__version__}", **headers}
        request = Request("GET", url, headers).prepare()
        return self.send(request, stream=True, timeout=silence, proxies=self._proxies(url))

    def build_connection_pool_key_attributes(self, *arguments: Any, **named: Any) -> Any:
        server, options = super().build_connection_pool_key_attributes(*arguments, **named)
        if server["scheme"] == "https":
            options["ssl_context"] = self._context
        return server, options

    def cert_verify(self, *arguments: Any, **named: Any) -> None:
        """The context verifies. This would add requests' own list, again for each connection."""

    @cached_property
    def _context(self) -> ssl.SSLContext:
        context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        for name in _CA_VARIABLES:
            for path in filter(None, self._variables.get(name, "").split(os.pathsep)):
                _trust(context, path, name)
        return context

    def _proxies(self, url: str) -> dict[str, str]:
        named = {scheme: self._variable(f"{scheme}_proxy") for scheme in ("http", "https", "all")}
        proxies = {scheme: proxy for scheme, proxy in named.items() if proxy}
        if not proxies or is_loopback(url):
            return {}
        # requests knows `.example.com`, and many people write `*.example.com`.
        exempt = self._variable("no_proxy").replace("*.", ".").replace(",", " ").split()
        with _DECIDING:
            if "*" in exempt or should_bypass_proxies(url, ",".join(exempt)):
                return {}
        # requests would take the user in `user:password@host` for a scheme.
        return {
            key: proxy if "://" in proxy else f"http://{proxy}" for key, proxy in proxies.items()
        }

    def _variable(self, name: str) -> str:
        return self._variables.get(name) or self._variables.get(name.upper(), "")


def _trust(context: ssl.SSLContext, path: str, variable: str) -> None:
    try:
        if os.path.isdir(path):
            context.load_verify_locations(capath=path)
        else:
            context.load_verify_locations(cafile=path)
    except OSError:
        message = f"{variable} names {path}, which holds no certificate that can be read"
        raise SkillyardError(message, code="download_failed", help="correct or unset it") from None
