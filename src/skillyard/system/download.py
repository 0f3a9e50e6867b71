"""Downloads, limited in size and time. Plain HTTP is refused unless it is local or allowed."""

import time
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, TypeVar
from urllib.parse import unquote, urljoin

import urllib3

from skillyard import limits
from skillyard.errors import SkillyardError
from skillyard.formats.urls import is_loopback, require_encrypted, without_secrets

_MAX_CONNECTIONS = 32
_MAX_REDIRECTS = 5
_CHUNK_BYTES = 2**16
Given = TypeVar("Given")
Result = TypeVar("Result")


class DownloadError(SkillyardError):
    def __init__(self, url: str, reason: str, status: int = 0) -> None:
        super().__init__(f"{without_secrets(url)}: {reason}", code="download_failed")
        self.status = status


class Download(NamedTuple):
    """`data` is None if the server says that the copy with this `etag` is still current."""

    data: bytes | None
    etag: str | None


def concurrently(action: Callable[[Given], Result], inputs: Iterable[Given]) -> list[Result]:
    """Run `action` on each input in threads, and return the results in order."""
    with ThreadPoolExecutor(_MAX_CONNECTIONS) as pool:
        return list(pool.map(action, inputs))


class Downloader:
    def __init__(self, variables: Mapping[str, str], *, is_offline: bool) -> None:
        self._variables = {name.upper(): value for name, value in variables.items()}
        self._is_offline = is_offline
        self._pools: dict[str | None, urllib3.PoolManager] = {}
        # A server that has timed out is not asked again, or each of its files would wait as long.
        self._unresponsive: set[str | None] = set()

    def read(self, url: str) -> bytes:
        return self.get(url).data or b""

    def get(
        self, url: str, etag: str | None = None, seconds: float = limits.DOWNLOAD_SECONDS
    ) -> Download:
        """Follow redirects within the URL's scheme, and download what is at their end."""
        deadline = time.monotonic() + seconds
        address = url
        try:
            for _ in range(_MAX_REDIRECTS):
                with self._request(address, etag) as response:
                    location = response.get_redirect_location()
                    if not location:
                        return _read_response(url, response, etag, deadline)
                address = urljoin(address, location)
                _require_same_scheme(url, address)
        except (urllib3.exceptions.HTTPError, ValueError, OSError) as error:
            if isinstance(error, urllib3.exceptions.TimeoutError):
                self._unresponsive.add(urllib3.util.parse_url(address).netloc)
            raise DownloadError(url, _reason_for(error)) from None
        raise DownloadError(url, "it redirects too often")

    def _request(self, url: str, etag: str | None) -> urllib3.BaseHTTPResponse:
        if self._is_offline:
            raise DownloadError(url, "not fetched, because --offline is set")
        require_encrypted(url, self._variables)
        parts = urllib3.util.parse_url(url)
        if parts.netloc in self._unresponsive:
            raise DownloadError(url, "the server does not answer")
        return self._pool(self._proxy_for(url, parts)).request(
            "GET",
            parts._replace(auth=None).url,
            headers=_headers(parts.auth, etag),
            timeout=limits.SILENCE_SECONDS,
            retries=False,
            redirect=False,
            preload_content=False,
        )

    def _proxy_for(self, url: str, parts: urllib3.util.Url) -> str | None:
        if is_loopback(url):
            return None
        for entry in self._variables.get("NO_PROXY", "").split(","):
            domain = entry.strip(" .")
            if domain == "*" or f".{parts.host}".endswith(f".{domain}"):
                return None
        return self._variables.get(f"{parts.scheme}_proxy".upper())

    def _pool(self, proxy: str | None) -> urllib3.PoolManager:
        if proxy not in self._pools:
            if proxy:
                self._pools[proxy] = urllib3.ProxyManager(proxy, maxsize=_MAX_CONNECTIONS)
            else:
                self._pools[proxy] = urllib3.PoolManager(maxsize=_MAX_CONNECTIONS)
        return self._pools[proxy]


def _headers(login: str | None, etag: str | None) -> dict[str, str]:
    basic_auth = unquote(login) if login else None
    headers = urllib3.make_headers(user_agent="skillyard", basic_auth=basic_auth)
    if etag:
        headers["If-None-Match"] = etag
    return headers


def _require_same_scheme(url: str, redirected: str) -> None:
    scheme, _, _ = url.lower().partition(":")
    if not redirected.lower().startswith(f"{scheme}:"):
        raise DownloadError(url, f"it redirects to another scheme, {without_secrets(redirected)}")


def _read_response(
    url: str, response: urllib3.BaseHTTPResponse, etag: str | None, deadline: float
) -> Download:
    if response.status == 304 and etag:
        return Download(None, etag)
    if response.status != 200:
        raise DownloadError(url, f"HTTP {response.status}", status=response.status)
    data = bytearray()
    while chunk := response.read1(_CHUNK_BYTES):
        data += chunk
        if len(data) > limits.SKILL_BYTES:
            raise DownloadError(url, f"it is larger than {limits.SKILL_BYTES // 2**20} MiB")
        if time.monotonic() > deadline:
            raise DownloadError(url, "the download is too slow")
    return Download(bytes(data), response.headers.get("ETag"))


def _reason_for(error: Exception) -> str:
    if isinstance(error, urllib3.exceptions.TimeoutError):
        return "the server does not answer"
    if isinstance(error, urllib3.exceptions.ProtocolError):
        return "the download was cut off"
    if isinstance(error, urllib3.exceptions.SSLError):
        return f"TLS failed: {error}"
    # The library's own message may quote a password.
    return f"it cannot be fetched ({type(error).__name__})"
