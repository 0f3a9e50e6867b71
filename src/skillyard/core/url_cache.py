"""Downloads by URL, with the last good copy kept for when the server is down."""

import os
from collections.abc import Callable
from hashlib import sha256
from typing import NamedTuple

from skillyard import limits
from skillyard.errors import FileError, SkillyardError
from skillyard.system.download import Downloader
from skillyard.system.environment import Environment
from skillyard.system.files import DISK
from skillyard.system.writing import PRIVATE, replace_file

_ETAG_BYTES = 2**16


class Fetched(NamedTuple):
    """`failure` says why `data` is only the last good copy, or None."""

    data: bytes | None
    failure: SkillyardError | None = None


class UrlCache:
    """Each of its files holds the ETag on the first line, and then the body."""

    def __init__(self, environment: Environment) -> None:
        self._downloader = Downloader(environment)
        self._folder = os.path.join(environment.own_folder("CACHE"), "urls")

    def get(
        self,
        url: str,
        seconds: float = limits.DOWNLOAD_SECONDS,
        require_good: Callable[[bytes], object] | None = None,
    ) -> Fetched:
        """An answer for which `require_good` raises does not replace the last good copy."""
        etag, kept = self._kept(url)
        try:
            download = self._downloader.get(url, etag, seconds)
            if download.data is None:
                return Fetched(kept)
            if download.data != kept or download.etag != etag:
                if require_good:
                    require_good(download.data)
                content = f"{download.etag or ''}\n".encode() + download.data
                replace_file(self.path(url), content, PRIVATE, durable=False)
        except SkillyardError as error:
            return Fetched(kept, error)
        return Fetched(download.data)

    def path(self, key: str) -> str:
        return os.path.join(self._folder, sha256(key.encode(errors="replace")).hexdigest()[:24])

    def _kept(self, url: str) -> tuple[str | None, bytes | None]:
        try:
            content = DISK.read(self.path(url), limits.SKILL_BYTES + _ETAG_BYTES)
        except FileError:
            return None, None
        etag, _, body = content.partition(b"\n")
        return etag.decode(errors="replace") or None, body
