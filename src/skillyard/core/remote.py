"""The skills and instructions that a config names by URL, through a cache keyed by that URL."""

import json
import os
import re
import shutil
from collections.abc import Callable, Sequence
from hashlib import sha256
from typing import Any, NamedTuple

from skillyard import limits
from skillyard.core.host import Catalog, Root, Source
from skillyard.core.trust.consent import HOW_TO_TRUST
from skillyard.errors import Diagnostic, SkillyardError
from skillyard.formats.bundle import File, require_size, short_version
from skillyard.formats.index import LOOSE, Listed, parse_index
from skillyard.formats.tree import shown
from skillyard.formats.urls import without_secrets
from skillyard.records.skills import SKILL_FILE
from skillyard.system.download import Downloader, concurrently
from skillyard.system.environment import Environment
from skillyard.system.locking import locked
from skillyard.system.transaction import read_file, write_new
from skillyard.system.writing import PRIVATE, replace_file

_NOTHING = "the host would find nothing there"


class _Fetched(NamedTuple):
    """`failure` says why `data` is only the last good copy, or None."""

    data: bytes | None
    failure: SkillyardError | None = None


class Remote:
    """`is_trusted` is asked only if the project names a URL. Problems are added to `notes`."""

    def __init__(
        self, environment: Environment, is_trusted: Callable[[], bool], notes: list[Diagnostic]
    ) -> None:
        self._downloader = Downloader(environment.variables, is_offline=environment.is_offline)
        self._folder = os.path.join(environment.own_folder("CACHE"), "urls")
        self._is_trusted, self._notes = is_trusted, notes

    def texts(self, sources: Sequence[Source]) -> dict[str, str]:
        """The text of each instruction URL that can be had."""
        allowed, texts = self._allowed(sources), dict[str, str]()
        answers = concurrently(lambda s: self._get(s.location, limits.URL_SECONDS), allowed)
        for source, (data, failure) in zip(allowed, answers, strict=True):
            self._report(source, failure, has_copy=data is not None)
            texts |= {} if data is None else {source.location: data.decode("utf-8-sig", "replace")}
        return texts

    def roots(self, catalogs: Sequence[Catalog]) -> list[Root]:
        """A root for each skill in each index."""
        allowed = self._allowed([catalog.source for catalog in catalogs])
        wanted = [catalog for catalog in catalogs if catalog.source in allowed]
        return [root for roots in concurrently(self._catalog_roots, wanted) for root in roots]

    def _allowed(self, sources: Sequence[Source]) -> list[Source]:
        if not any(source.project_folder for source in sources) or self._is_trusted():
            return list(sources)
        for source in (source for source in sources if source.project_folder):
            problem = f"{without_secrets(source.location)} was not read: the project is not trusted"
            self._warn("untrusted", problem, source, HOW_TO_TRUST)
        return [source for source in sources if not source.project_folder]

    def _catalog_roots(self, catalog: Catalog) -> list[Root]:
        index = f"{catalog.source.location.rstrip('/')}/index.json"
        data, failure = self._get(index, limits.URL_SECONDS, lambda data: parse_index(data, LOOSE))
        self._report(catalog.source, failure, has_copy=data is not None)
        if data is None:
            return []
        with locked(f"{self._path(index)}.lock"):
            roots = concurrently(
                lambda listed: self._skill_root(catalog, index, listed, is_up=not failure),
                {listed.name: listed for listed in parse_index(data, LOOSE)}.values(),
            )
        return list(filter(None, roots))

    def _skill_root(
        self, catalog: Catalog, index: str, listed: Listed, *, is_up: bool
    ) -> Root | None:
        mains = (SKILL_FILE, f"{listed.name}.md")[: 1 + catalog.scan.flat_files]
        try:
            listed.require_safe()
            if not (main := next((name for name in mains if name in listed.files), None)):
                raise SkillyardError(f"its `files` lack {SKILL_FILE}")
            folder = self._refreshed(catalog.source, index, listed, main, is_up=is_up)
        except (SkillyardError, OSError) as error:
            self._warn("url_entry_skipped", f"`{listed.name}` is skipped: {error}", catalog.source)
            return None
        kept = catalog.kept_copy(listed.name, listed.version)
        theirs = read_file(os.path.join(kept, main)) if kept else None
        if kept and theirs and theirs != read_file(os.path.join(folder, main)):
            problem = f"the host keeps its stale copy of `{listed.name}`, which is the one shown"
            help = f"give the entry a new `version`, or delete {kept}"
            self._warn("url_host_stale", problem, catalog.source, help)
            folder = kept
        return Root(folder, catalog.scan, *catalog.source[1:3], is_download=True)

    def _refreshed(
        self, source: Source, index: str, listed: Listed, main: str, *, is_up: bool
    ) -> str:
        """The folder of our copy. It is named after its content, so it is never seen half made."""
        home = self._path(f"{index} {listed.name}")
        state = _read_state(f"{home}.json")
        folder = os.path.join(home, state.get("content", "none"), listed.name)
        is_kept, wanted = os.path.isdir(folder), [listed.version, *listed.files]
        if is_kept and (not is_up or (listed.version and state["wanted"] == wanted)):
            return folder
        files: dict[str, File] = {}
        for name in listed.files:
            data, failure = self._get(listed.address(index, name))
            if failure and (listed.version or name == main):
                if not is_kept:
                    raise failure
                self._warn("url_failed", f"{failure}; using the last good copy", source)
                return folder
            if failure:
                self._warn("url_failed", str(failure), source)
            files |= {} if data is None else {name: File(data)}
            require_size(f"`{listed.name}`", 0, sum(len(file.data) for file in files.values()))
        content = short_version(files)
        if not (is_kept and content == state["content"]):
            shutil.rmtree(os.path.join(home, content), ignore_errors=True)
            for name, file in files.items():
                write_new(os.path.join(home, content, listed.name, name), file)
        _write(f"{home}.json", json.dumps({"content": content, "wanted": wanted}).encode())
        for old in set(os.listdir(home)) - {content}:
            shutil.rmtree(os.path.join(home, old), ignore_errors=True)
        return os.path.join(home, content, listed.name)

    def _get(
        self,
        url: str,
        seconds: float = limits.DOWNLOAD_SECONDS,
        require_good: Callable[[bytes], object] = bytes,
    ) -> _Fetched:
        """The cache file holds the ETag on its first line, and then the body."""
        cached = read_file(path := self._path(url))
        etag, _, body = cached.data.partition(b"\n") if cached else (b"", b"", None)
        try:
            data, new_etag = self._downloader.get(url, etag.decode() or None, seconds)
            if data is not None and (data != body or (new_etag or "") != etag.decode()):
                require_good(data)
                _write(path, f"{new_etag or ''}\n".encode() + data)
        except SkillyardError as error:
            return _Fetched(body, error)
        return _Fetched(body if data is None else data)

    def _path(self, key: str) -> str:
        return os.path.join(self._folder, sha256(key.encode(errors="replace")).hexdigest()[:24])

    def _report(self, source: Source, failure: SkillyardError | None, *, has_copy: bool) -> None:
        if failure:
            outcome = f"using the last good copy, though {_NOTHING}" if has_copy else _NOTHING
            where = f"{without_secrets(source.location)}: " * (failure.code == "index_invalid")
            self._warn("url_failed", f"{where}{failure}; {outcome}", source, failure.help)

    def _warn(self, code: str, problem: str, source: Source, help: str | None = None) -> None:
        # A secret may have been substituted into the URL, which the source alone can tell.
        if (written := shown(source.location)) != source.location:
            problem = re.sub(r"\w+://\S+(?<!:)", lambda _: without_secrets(written), problem)
        self._notes.append(Diagnostic(code, "warning", problem, *source.named_by, help))


def _read_state(path: str) -> dict[str, Any]:
    try:
        return dict(json.loads((read_file(path) or File(b"{}")).data))
    except ValueError:
        return {}


def _write(path: str, data: bytes) -> None:
    replace_file(path, data, PRIVATE, durable=False)
