"""Finds a site's index of skills, and downloads what it lists."""

from collections.abc import Sequence
from functools import partial
from threading import Lock
from typing import NamedTuple

from skillyard.errors import NotFoundError, SkillyardError
from skillyard.features.share.trees import require_total
from skillyard.formats.bundle import Bundle, File, digest_of, require_safe, require_size, unpack
from skillyard.formats.index import FOLDERS, Listed, parse_index
from skillyard.formats.urls import without_secrets
from skillyard.records.progress import Progress
from skillyard.records.skills import SKILL_FILE
from skillyard.system.download import Downloader, DownloadError, concurrently, each_in_turn
from skillyard.system.spool import Spool

# Where an index may lie below an address, the preferred place first.
_PLACES = (*(f"/{folder}/index.json" for folder in FOLDERS), "/index.json")


class _Request(NamedTuple):
    """`name` is one of the skill's files. It is empty where the skill is a single download."""

    listed: Listed
    name: str


class Index(NamedTuple):
    """`url` is as it was asked for, with any credentials, and `address` is where that led."""

    url: str
    address: str
    listed: Sequence[Listed]


def find_index(downloader: Downloader, location: str) -> Index:
    """The index that `location` is, holds, or is the site of."""
    base, mark, query = location.partition("?")
    if base.endswith(".json"):
        download = downloader.get(location)
        return Index(location, download.address, parse_index(download.data or b""))
    urls = [base.rstrip("/") + place + mark + query for place in _PLACES]
    failures = []
    for answer in each_in_turn(partial(_index_at, downloader), urls):
        if isinstance(answer, Index):
            return answer
        if answer:
            failures.append(answer)
    if failures:
        raise failures[0]
    message = f"there is no skill index at {without_secrets(location)}"
    raise NotFoundError(message, code="index_missing", help=f"it would be at {_PLACES[0]}")


def _index_at(downloader: Downloader, url: str) -> Index | SkillyardError | None:
    """A failure is returned, since it counts only if no other place has an index."""
    try:
        data, _, address = downloader.get(url)
        # Some sites answer every address with their front page.
        if not data or data.lstrip().startswith(b"<"):
            return None
        return Index(url, address, parse_index(data))
    except SkillyardError as error:
        is_absent = isinstance(error, DownloadError) and error.status in (403, 404)
        return None if is_absent else error


def download_skills(
    downloader: Downloader, index: Index, skills: Sequence[Listed], on_progress: Progress
) -> dict[str, Bundle]:
    """The files of each skill, by its name. It stops as soon as the total is over the limit."""
    requests = [_Request(listed, name) for listed in skills for name in listed.files or [""]]
    spool = Spool()
    count = 0
    total = 0
    counting = Lock()

    def download(request: _Request) -> Bundle:
        nonlocal count, total
        files = _download(downloader, index, request)
        with counting:
            count += 1
            total += _size(files)
            require_total(total)
            on_progress(count, len(requests))
        return spool.keep_all(files)

    bundles: dict[str, Bundle] = {listed.name: {} for listed in skills}
    for request, files in zip(requests, concurrently(download, requests), strict=True):
        bundles[request.listed.name].update(files)
    for name, files in bundles.items():
        require_size(f"`{name}`", len(files), _size(files))
        require_safe(files)
    return bundles


def _download(downloader: Downloader, index: Index, request: _Request) -> Bundle:
    listed = request.listed
    if not listed.url:
        data = downloader.read(listed.address(index.address, request.name, index.url))
        # This format has no modes.
        return {request.name: File(data, is_executable=data.startswith(b"#!"))}
    data = downloader.read(listed.address(index.address, given=index.url))
    if digest_of(data) != listed.digest:
        message = f"the download of `{listed.name}` does not have the digest in the index"
        raise SkillyardError(message, code="digest_mismatch", help="tell its publisher")
    if listed.type != "archive":
        return {SKILL_FILE: File(data)}
    files = unpack(data, f"`{listed.name}`")
    if SKILL_FILE not in files:
        message = f"`{listed.name}` has no {SKILL_FILE} at its top"
        raise SkillyardError(message, code="index_invalid")
    return files


def _size(files: Bundle) -> int:
    return sum(file.size for file in files.values())
