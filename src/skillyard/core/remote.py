"""The skills and instructions that a config names by URL."""

import json
import os
import re
import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from skillyard import limits
from skillyard.core.skills.policy import SkillIndex
from skillyard.core.trust.consent import HOW_TO_TRUST
from skillyard.core.url_cache import Fetched, UrlCache
from skillyard.errors import Diagnostic, FileError, SkillyardError
from skillyard.formats.bundle import Bundle, File, require_size, short_version
from skillyard.formats.index import LOOSE, Listed, parse_index
from skillyard.formats.tree import shown
from skillyard.formats.urls import without_secrets
from skillyard.records.instructions import Source
from skillyard.records.skills import SKILL_FILE, Root
from skillyard.system.bundles import read_file, write_new
from skillyard.system.download import concurrently
from skillyard.system.environment import Environment
from skillyard.system.files import DISK
from skillyard.system.locking import locked
from skillyard.system.writing import PRIVATE, replace_file

_NOTHING = "the host would find nothing there"
# A URL in a message, without the colon that may follow it.
_URL = r"\w+://\S+(?<!:)"


class Remote:
    """`is_trusted` is asked only if the project names a URL. Problems are added to `notes`."""

    def __init__(
        self, environment: Environment, is_trusted: Callable[[], bool], notes: list[Diagnostic]
    ) -> None:
        self._cache = UrlCache(environment)
        self._is_trusted = is_trusted
        self._notes = notes

    def texts(self, sources: Sequence[Source]) -> dict[str, str]:
        """The text of each instruction URL that can be had."""
        allowed = self._allowed(sources)
        answers = concurrently(lambda s: self._cache.get(s.location, limits.URL_SECONDS), allowed)
        texts = {}
        for source, fetched in zip(allowed, answers, strict=True):
            self._report(source, fetched)
            if fetched.data is not None:
                texts[source.location] = fetched.data.decode("utf-8-sig", "replace")
        return texts

    def roots(self, indexes: Sequence[SkillIndex]) -> list[Root]:
        """A root for each skill in each index."""
        allowed = self._allowed([index.source for index in indexes])
        wanted = [index for index in indexes if index.source in allowed]
        return [root for roots in concurrently(self._index_roots, wanted) for root in roots]

    def _allowed(self, sources: Sequence[Source]) -> list[Source]:
        projects = [source for source in sources if source.project_folder]
        if not projects or self._is_trusted():
            return list(sources)
        for source in projects:
            problem = f"{without_secrets(source.location)} was not read: the project is not trusted"
            self._warn("untrusted", problem, source, HOW_TO_TRUST)
        return [source for source in sources if not source.project_folder]

    def _index_roots(self, index: SkillIndex) -> list[Root]:
        parse = partial(parse_index, entry=LOOSE)
        fetched = self._cache.get(_address(index), limits.URL_SECONDS, require_good=parse)
        self._report(index.source, fetched)
        if fetched.data is None:
            return []
        last_of_each_name = {listed.name: listed for listed in parse(fetched.data)}
        root_of = partial(self._skill_root, index, is_up=fetched.failure is None)
        with locked(f"{self._cache.path(_address(index))}.lock"):
            return list(filter(None, concurrently(root_of, last_of_each_name.values())))

    def _skill_root(self, index: SkillIndex, listed: Listed, *, is_up: bool) -> Root | None:
        source = index.source
        try:
            if reason := index.refusal(listed.name, listed.as_written):
                raise SkillyardError(reason)
            listed.require_safe()
            main = _main_file(index, listed)
            folder = self._refreshed(index, listed, main, is_up=is_up)
        except (SkillyardError, OSError) as error:
            self._warn("url_entry_skipped", f"`{listed.name}` is skipped: {error}", source)
            return None
        kept = index.kept_copy(listed.name, listed.version)
        theirs = read_file(os.path.join(kept, main)) if kept else None
        if kept and theirs and theirs != read_file(os.path.join(folder, main)):
            problem = f"the host keeps its stale copy of `{listed.name}`, which is the one shown"
            help = f"give the entry a new `version`, or delete {kept}"
            self._warn("url_host_stale", problem, source, help)
            folder = kept
        return Root(folder, index.scan, source.project_folder, source.named_by, is_download=True)

    def _refreshed(self, index: SkillIndex, listed: Listed, main: str, *, is_up: bool) -> str:
        """The folder of our copy of one skill."""
        copy = _Copy(self._cache.path(f"{_address(index)} {listed.name}"), listed)
        if copy.exists and (not is_up or copy.has_listed_version):
            return copy.folder
        try:
            files = self._download(index, listed, main)
        except _IncompleteError as error:
            if not copy.exists:
                raise
            self._warn("url_failed", f"{error}; using the last good copy", index.source)
            return copy.folder
        copy.replace(files)
        return copy.folder

    def _download(self, index: SkillIndex, listed: Listed, main: str) -> Bundle:
        files: Bundle = {}
        for name in listed.files:
            data, failure = self._cache.get(listed.address(_address(index), name))
            # Without a version, the host makes do with the main file.
            if failure and (listed.version or name == main):
                raise _IncompleteError(str(failure))
            if failure:
                self._warn("url_failed", str(failure), index.source)
            if data is not None:
                files[name] = File(data)
            require_size(f"`{listed.name}`", 0, sum(file.size for file in files.values()))
        return files

    def _report(self, source: Source, fetched: Fetched) -> None:
        failure = fetched.failure
        if failure is None:
            return
        problem = str(failure)
        if failure.code == "index_invalid":  # The other failures name their URL.
            problem = f"{without_secrets(source.location)}: {problem}"
        outcome = (
            _NOTHING if fetched.data is None else f"using the last good copy, though {_NOTHING}"
        )
        self._warn("url_failed", f"{problem}; {outcome}", source, failure.help)

    def _warn(self, code: str, problem: str, source: Source, help: str | None = None) -> None:
        # A secret may have been substituted into the URL, which the source alone can tell.
        if shown(source.location) != source.location:
            problem = re.sub(_URL, lambda _: without_secrets(source.location), problem)
        self._notes.append(Diagnostic(code, "warning", problem, *source.named_by, help))


class _IncompleteError(SkillyardError):
    """A file that the skill cannot do without was not to be had."""


class _Copy:
    """Our copy of one skill. Its folder is named after its content, so it is never half made."""

    def __init__(self, home: str, listed: Listed) -> None:
        self._home = home
        self._listed = listed
        self._wanted = [listed.version, *listed.files]
        self._state: dict[str, Any] = {"content": "none", "wanted": None}
        with suppress(FileError, ValueError, TypeError):
            self._state.update(json.loads(DISK.read(f"{home}.json")))

    @property
    def folder(self) -> str:
        return os.path.join(self._home, self._state["content"], self._listed.name)

    @property
    def exists(self) -> bool:
        return os.path.isdir(self.folder)

    @property
    def has_listed_version(self) -> bool:
        return bool(self._listed.version) and self._state["wanted"] == self._wanted

    def replace(self, files: Bundle) -> None:
        content = short_version(files)
        if not (self.exists and content == self._state["content"]):
            shutil.rmtree(os.path.join(self._home, content), ignore_errors=True)
            for name, file in files.items():
                write_new(os.path.join(self._home, content, self._listed.name, name), file)
        self._state = {"content": content, "wanted": self._wanted}
        replace_file(f"{self._home}.json", json.dumps(self._state).encode(), PRIVATE, durable=False)
        for old in set(os.listdir(self._home)) - {content}:
            shutil.rmtree(os.path.join(self._home, old), ignore_errors=True)


def _address(index: SkillIndex) -> str:
    return f"{index.source.location.rstrip('/')}/index.json"


def _main_file(index: SkillIndex, listed: Listed) -> str:
    if SKILL_FILE in listed.files:
        return SKILL_FILE
    if index.scan.flat_files and f"{listed.name}.md" in listed.files:
        return f"{listed.name}.md"
    raise SkillyardError(f"its `files` lack {SKILL_FILE}")
