"""Gets items from a source of any type, each with the lock entry that pins it."""

import os
import posixpath
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import cached_property
from itertools import count
from typing import TYPE_CHECKING, NamedTuple

from skillyard.core.lockfile import Entry
from skillyard.errors import Diagnostic, NotFoundError, SkillyardError
from skillyard.features.share.discovery import Item, require_offered
from skillyard.features.share.git import scratch_repository
from skillyard.features.share.sources import Origin
from skillyard.features.share.trees import Tree, folder_tree, require_total
from skillyard.formats.bundle import (
    Bundle,
    File,
    digest_of,
    hashes,
    require_names,
    unpack,
    version_of,
)
from skillyard.formats.index import FOLDERS, Listed, parse_index
from skillyard.formats.urls import is_url, require_encrypted, without_credentials, without_secrets
from skillyard.records.progress import Progress
from skillyard.records.skills import SKILL_FILE
from skillyard.system.bundles import read_file
from skillyard.system.environment import Environment

if TYPE_CHECKING:
    from skillyard.system.download import Downloader


class Version(NamedTuple):
    entry: Entry
    files: Bundle


class Opened(NamedTuple):
    """A source that is a tree of files, or else an index. `commit` is set for git."""

    origin: Origin
    tree: Tree | None
    commit: str | None = None
    listed: Sequence[Listed] = ()


class Fetcher(ExitStack):
    """`base` is the lock's folder, from which a local source's path is stored."""

    def __init__(
        self, environment: Environment, base: str, on_progress: Progress, notes: list[Diagnostic]
    ) -> None:
        super().__init__()
        self.notes = notes
        self._environment, self._base, self._on_progress = environment, base, on_progress

    def open(self, origin: Origin) -> Opened:
        if origin.type == "git":
            return next(self.history(origin, depth=1))
        if origin.type == "folder":
            return Opened(origin, folder_tree(origin.location))
        return self._probe(origin) if origin.type == "index" else self._single(origin)

    def history(self, origin: Origin, depth: int) -> Iterator[Opened]:
        """A git source at each of its last commits, newest first."""
        if not origin.location.startswith("file:") and not os.path.isabs(origin.location):
            require_encrypted(origin.location, self._environment.variables)
            if self._environment.is_offline:
                message = f"{without_secrets(origin.location)} is not fetched under --offline"
                raise SkillyardError(message, code="offline")
        repository = self.enter_context(scratch_repository(self._environment))
        for commit in repository.fetch(origin.location, origin.ref, depth):
            yield Opened(origin, repository.tree(commit), commit)

    def pin(self, opened: Opened, item: Item, listed: Listed | None = None) -> Version:
        origin, files = opened.origin, item.files
        source = without_credentials(origin.location)
        if (
            os.path.isabs(source)
            and os.path.splitdrive(source)[0] == os.path.splitdrive(self._base)[0]
        ):
            source = os.path.relpath(source, self._base).replace(os.sep, "/")
            source = source if source.startswith(".") else f"./{source}"
        resolved = opened.commit or (listed and listed.digest) or version_of(files)
        runnable = tuple(sorted(name for name, file in files.items() if file.is_executable))
        version = listed.version if listed else None
        entry = Entry(
            origin.type, source, item.path, resolved, hashes(files), runnable, origin.ref, version
        )
        return Version(entry, files)

    def again(self, opened: Opened, entries: Mapping[str, Entry]) -> dict[str, Version]:
        """Installed items, as the opened source has them. Those that it lacks are left out."""
        if not opened.tree:
            offered = {listed.name for listed in opened.listed}
            return (
                self.from_index(opened, offered & entries.keys())
                if offered & entries.keys()
                else {}
            )
        paths = [entry.path for entry in entries.values()]
        items = map(Item, entries, paths, opened.tree.bundles(paths))
        return {item.key: self.pin(opened, item) for item in items if item.files}

    def from_index(self, opened: Opened, named: Collection[str]) -> dict[str, Version]:
        from skillyard.system.download import concurrently

        offered = {listed.name: listed for listed in opened.listed}
        require_offered(named, offered)
        chosen = [
            offered[name] for name in sorted(named or offered) if self._is_usable(offered[name])
        ]
        require_names([listed.name for listed in chosen])
        index = opened.origin.location
        wanted = [(listed, name) for listed in chosen for name in listed.files or [""]]
        done, sizes = count(1), [0]

        def download(part: tuple[Listed, str]) -> Bundle:
            files = self._download(index, *part)
            sizes[0] += sum(len(file.data) for file in files.values())
            require_total(sizes[0])
            self._on_progress(next(done), len(wanted))
            return files

        bundles: dict[str, Bundle] = {listed.name: {} for listed in chosen}
        for (listed, _), files in zip(wanted, concurrently(download, wanted), strict=True):
            bundles[listed.name] |= files
        items = {
            name: Item(name, name, *Tree.of(files).bundles([""])) for name, files in bundles.items()
        }
        return {name: self.pin(opened, item, offered[name]) for name, item in items.items()}

    @cached_property
    def _downloader(self) -> "Downloader":
        from skillyard.system.download import Downloader

        return Downloader(self._environment.variables, is_offline=self._environment.is_offline)

    def _is_usable(self, listed: Listed) -> bool:
        listed.require_safe()
        if listed.type in ("archive", "skill-md") or SKILL_FILE in listed.files:
            return True
        reason = f"its type is `{listed.type}`" if listed.type else f"its `files` lack {SKILL_FILE}"
        problem = f"`{listed.name}` is skipped: {reason}"
        self.notes.append(Diagnostic("url_entry_skipped", "warning", problem))
        return False

    def _download(self, index: str, listed: Listed, name: str) -> Bundle:
        if not listed.url:
            data = self._downloader.read(listed.address(index, name))
            # This format has no modes.
            return {name: File(data, data.startswith(b"#!"))}
        data = self._downloader.read(listed.address(index))
        if digest_of(data) != listed.digest:
            message = f"the download of `{listed.name}` does not have the digest in the index"
            raise SkillyardError(message, code="digest_mismatch", help="tell its publisher")
        files = (
            unpack(data, f"`{listed.name}`")
            if listed.type == "archive"
            else {SKILL_FILE: File(data)}
        )
        if SKILL_FILE not in files:
            raise SkillyardError(
                f"`{listed.name}` has no {SKILL_FILE} at its top", code="index_invalid"
            )
        return files

    def _probe(self, origin: Origin) -> Opened:
        """The URL is an index, the folder of one, the site above one, or a single file."""
        from skillyard.system.download import DownloadError, concurrently

        def attempt(url: str) -> bytes | None:
            try:
                data = self._downloader.read(url)
            except DownloadError as error:
                if error.status in (403, 404) and len(urls) > 1:
                    return None
                raise
            # Some sites answer every address with their front page.
            return None if len(urls) > 1 and data.lstrip().startswith(b"<") else data

        base, mark, query = origin.location.partition("?")
        if re.search(r"(?i)\.(?:md|zip|tgz|tar\.gz)$", base):
            return self._single(origin._replace(type="file"))
        tails = [*(f"/{folder}/index.json" for folder in FOLDERS), "/index.json"]
        urls = [
            base.rstrip("/") + tail + mark + query
            for tail in ([""] if base.endswith(".json") else tails)
        ]
        for url, data in zip(urls, concurrently(attempt, urls), strict=True):
            if data is not None:
                return Opened(origin._replace(location=url), None, listed=parse_index(data))
        message = f"there is no skill index at {without_secrets(origin.location)}"
        raise NotFoundError(message, code="index_missing", help=f"it would be at {tails[0]}")

    def _single(self, origin: Origin) -> Opened:
        location = origin.location
        data = (
            self._downloader.read(location)
            if is_url(location)
            else (read_file(location) or File(b"")).data
        )
        is_text = location.partition("?")[0].lower().endswith(".md")
        name = posixpath.basename(without_credentials(location))
        return Opened(origin, Tree.of({SKILL_FILE: File(data)} if is_text else unpack(data, name)))
