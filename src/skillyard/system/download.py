"""The one download: bounded in size and time, and never plain HTTP unless that is safe or asked."""

import time
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, TypeVar
from urllib.parse import unquote, urljoin

import urllib3

from skillyard import limits
from skillyard.errors import SkillyardError
from skillyard.formats.urls import is_loopback, require_encrypted, without_secrets

_AT_ONCE = 32
_MOST_REDIRECTS = 5
Given = TypeVar("Given")
Result = TypeVar("Result")


class DownloadError(SkillyardError):
    def __init__(self, url: str, reason: str, status: int = 0) -> None:
        super().__init__(f"{without_secrets(url)}: {reason}", code="download_failed")
        self.status = status


class Download(NamedTuple):
    """`data` is None if the server says that the copy with this `etag` still holds."""

    data: bytes | None
    etag: str | None


def concurrently(action: Callable[[Given], Result], inputs: Iterable[Given]) -> list[Result]:
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        return list(pool.map(action, inputs))


class Downloader:
    def __init__(self, variables: Mapping[str, str], *, is_offline: bool) -> None:
        self._variables = {name.upper(): value for name, value in variables.items()}
        self._is_offline = is_offline
        self._pools: dict[str | None, urllib3.PoolManager] = {}
        self._silent: set[str | None] = set()

    def read(self, url: str) -> bytes:
        return self.get(url).data or b""

    def get(
        self, url: str, etag: str | None = None, seconds: float = limits.DOWNLOAD_SECONDS
    ) -> Download:
        deadline, address = time.monotonic() + seconds, url
        try:
            for _ in range(_MOST_REDIRECTS):
                with self._request(address, etag) as response:
                    if not (location := response.get_redirect_location()):
                        return self._download(url, response, etag, deadline)
                address = urljoin(address, location)
                if address.partition(":")[0].lower() != url.partition(":")[0].lower():
                    reason = f"it redirects to another scheme, {without_secrets(address)}"
                    raise DownloadError(url, reason)
        except urllib3.exceptions.TimeoutError:
            self._silent.add(urllib3.util.parse_url(address).netloc)
            raise DownloadError(url, "the server does not answer") from None
        except urllib3.exceptions.ProtocolError:
            raise DownloadError(url, "the download was cut off") from None
        except urllib3.exceptions.SSLError as error:
            raise DownloadError(url, f"TLS failed: {error}") from None
        except (urllib3.exceptions.HTTPError, ValueError, OSError) as error:
            # The library's own message may quote a password.
            raise DownloadError(url, f"it cannot be fetched ({type(error).__name__})") from None
        raise DownloadError(url, "it redirects too often")

    def _request(self, url: str, etag: str | None) -> urllib3.BaseHTTPResponse:
        if self._is_offline:
            raise DownloadError(url, "not fetched, because --offline is set")
        require_encrypted(url, self._variables)
        parts = urllib3.util.parse_url(url)
        if parts.netloc in self._silent:
            raise DownloadError(url, "the server does not answer")
        headers = urllib3.make_headers(
            user_agent="skillyard", basic_auth=parts.auth and unquote(parts.auth)
        )
        return self._pool(url, parts).request(
            "GET",
            parts._replace(auth=None).url,
            headers=headers | ({"If-None-Match": etag} if etag else {}),
            timeout=limits.SILENCE_SECONDS,
            retries=False,
            redirect=False,
            preload_content=False,
        )

    def _pool(self, url: str, parts: urllib3.util.Url) -> urllib3.PoolManager:
        exempt = (name.strip(" .") for name in self._variables.get("NO_PROXY", "").split(","))
        is_direct = is_loopback(url) or any(
            name == "*" or f".{parts.host}".endswith(f".{name}") for name in exempt
        )
        proxy = None if is_direct else self._variables.get(f"{parts.scheme}_proxy".upper())
        if proxy not in self._pools:
            self._pools[proxy] = (
                urllib3.ProxyManager(proxy, maxsize=_AT_ONCE)
                if proxy
                else urllib3.PoolManager(maxsize=_AT_ONCE)
            )
        return self._pools[proxy]

    def _download(
        self, url: str, response: urllib3.BaseHTTPResponse, etag: str | None, deadline: float
    ) -> Download:
        if response.status == 304 and etag:
            return Download(None, etag)
        if response.status != 200:
            raise DownloadError(url, f"HTTP {response.status}", status=response.status)
        data = bytearray()
        while chunk := response.read1(2**16):
            data += chunk
            if len(data) > limits.SKILL_BYTES:
                raise DownloadError(url, f"it is larger than {limits.SKILL_BYTES // 2**20} MiB")
            if time.monotonic() > deadline:
                raise DownloadError(url, "the download is too slow")
        return Download(bytes(data), response.headers.get("ETag"))
