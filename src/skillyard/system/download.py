"""Downloads, limited in size and time. Plain HTTP is refused unless it is local or allowed."""

import time
from collections.abc import Callable, Iterable, Iterator
from http import HTTPStatus
from multiprocessing.pool import ThreadPool
from typing import NamedTuple, TypeVar
from urllib.parse import urljoin

import requests
import urllib3

from skillyard import limits
from skillyard.errors import SkillyardError, causes_of
from skillyard.formats.origins import origin_of, with_login
from skillyard.formats.urls import is_url, require_encrypted, without_secrets
from skillyard.system.environment import Environment
from skillyard.system.http_client import MAX_CONNECTIONS, Client, patience

_MAX_REDIRECTS = 10
_CHUNK_BYTES = 2**16
_HELP = {
    401: "put a login in the address, as in https://USER:TOKEN@HOST/PATH",
    407: "check the login in the proxy's variable, as in HTTPS_PROXY=http://USER:PASSWORD@HOST:PORT",
    429: "try again later",
    503: "try again later",
}
_BAD_PROXY = (requests.exceptions.InvalidProxyURL, requests.exceptions.InvalidSchema)
_CUT_OFF = "the download was cut off"
_NO_ANSWER = "the server does not answer"
Given = TypeVar("Given")
Result = TypeVar("Result")


class DownloadError(SkillyardError):
    def __init__(self, url: str, reason: str, status: int = 0, help: str | None = None) -> None:
        message = f"{without_secrets(url)}: {reason}"
        super().__init__(message, code="download_failed", help=help or _HELP.get(status))
        self.reason = reason
        self.status = status


class Download(NamedTuple):
    """`data` is None if the server says that the copy with this `etag` is still current.

    `address` is where the redirects led.
    """

    data: bytes | None
    etag: str | None
    address: str


def concurrently(action: Callable[[Given], Result], inputs: Iterable[Given]) -> list[Result]:
    """Run `action` on each input in threads, and return the results in order."""
    return list(each_in_turn(action, inputs))


def each_in_turn(action: Callable[[Given], Result], inputs: Iterable[Given]) -> Iterator[Result]:
    """As `concurrently`, for a caller that may not need every result."""
    inputs = list(inputs)
    if not inputs:
        return
    # Unlike an executor's, these threads let the process end while one waits for a server.
    with ThreadPool(min(len(inputs), MAX_CONNECTIONS)) as pool:
        yield from pool.imap(action, inputs)
        pool.close()
        pool.join()  # The audit forks only if no other thread is left.


class Downloader:
    """One that `is_patient` waits longer and tries again. A report would rather be quick."""

    def __init__(self, environment: Environment, *, is_patient: bool = False) -> None:
        self._variables = environment.variables
        self._is_offline = environment.is_offline
        self._is_patient = is_patient
        self._client = Client(self._variables, patience(environment.notify) if is_patient else 0)
        self._silence = limits.PATIENT_SECONDS if is_patient else limits.SILENCE_SECONDS
        # A server that has timed out is not asked again, or each of its files would wait as long.
        self._unresponsive: set[str] = set()

    def read(self, url: str) -> bytes:
        return self.get(url).data or b""

    def get(
        self, url: str, etag: str | None = None, seconds: float = limits.DOWNLOAD_SECONDS
    ) -> Download:
        """Follow redirects, and download what is at their end. A login stays in its origin."""
        try:
            return self._followed(url, etag, seconds)
        except DownloadError as error:
            # The client's own retries end once a body has begun to arrive.
            if not (self._is_patient and error.reason == _CUT_OFF):
                raise
        return self._followed(url, etag, seconds)

    def _followed(self, url: str, etag: str | None, seconds: float) -> Download:
        address = url
        try:
            for _ in range(_MAX_REDIRECTS):
                with self._request(address, etag) as response:
                    if not response.is_redirect:
                        return Download(*_body(url, response, etag, seconds), address)
                address = with_login(_redirected(url, address, response), url)
        except (urllib3.exceptions.HTTPError, ValueError, OSError) as error:
            reason, help = _explained(error)
            if reason == _NO_ANSWER:
                self._unresponsive.add(origin_of(address))
            raise DownloadError(url, reason, help=help) from None
        raise DownloadError(url, "it redirects too often")

    def _request(self, url: str, etag: str | None) -> requests.Response:
        if self._is_offline:
            raise DownloadError(url, "not fetched, because --offline is set")
        require_encrypted(url, self._variables)
        if origin_of(url) in self._unresponsive:
            raise DownloadError(url, _NO_ANSWER)
        return self._client.get(url, {"If-None-Match": etag} if etag else {}, self._silence)


def _redirected(url: str, address: str, response: requests.Response) -> str:
    target = urljoin(address, response.headers["Location"])
    is_downgrade = address.lower().startswith("https:") and target.lower().startswith("http:")
    if is_downgrade or not is_url(target):
        raise DownloadError(url, f"it redirects to another scheme, {without_secrets(target)}")
    return target


def _body(
    url: str, response: requests.Response, etag: str | None, seconds: float
) -> tuple[bytes | None, str | None]:
    status = response.status_code
    if status == HTTPStatus.NOT_MODIFIED and etag:
        return None, etag
    if status != HTTPStatus.OK:
        raise DownloadError(url, f"HTTP {status}", status)
    deadline = time.monotonic() + seconds
    data = bytearray()
    # Unlike `iter_content`, this returns with whatever has come, so a trickle meets the deadline.
    while chunk := response.raw.read1(_CHUNK_BYTES, decode_content=True):
        data += chunk
        if len(data) > limits.SKILL_BYTES:
            raise DownloadError(url, f"it is larger than {limits.SKILL_BYTES // 2**20} MiB")
        if time.monotonic() > deadline:
            raise DownloadError(url, "the download is too slow")
    return bytes(data), response.headers.get("ETag")


def _explained(error: BaseException) -> tuple[str, str | None]:
    """The reason and what to do. The libraries' own messages may quote a password or a token."""
    causes = list(causes_of(error))
    root = causes[-1]
    said = getattr(root, "strerror", None)
    if isinstance(error, requests.exceptions.SSLError):
        reasons = (getattr(cause, "verify_message", None) for cause in causes)
        help = "if your company signs its certificate, name its CA's file in SSL_CERT_FILE"
        return f"TLS failed: {next(filter(None, reasons), said or type(root).__name__)}", help
    if isinstance(error, _BAD_PROXY):
        help = "write it as http://USER:PASSWORD@HOST:PORT, with the password percent-encoded"
        return "the proxy's variable does not name an HTTP proxy", help
    if isinstance(error, requests.exceptions.ProxyError):
        if str(root).startswith("Tunnel connection failed: 407"):
            return "the proxy refuses the login", _HELP[407]
        return f"the proxy failed: {said or root}", "check HTTPS_PROXY and NO_PROXY"
    if isinstance(root, TimeoutError):
        return _NO_ANSWER, None
    if isinstance(error, urllib3.exceptions.ProtocolError):
        return _CUT_OFF, "try again"
    return f"it cannot be fetched: {said or type(root).__name__}", None
