"""Gets items from a source of any type, each with the lock entry that pins it."""

import os
import posixpath
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from skillyard.core.lockfile import Entry
from skillyard.errors import Diagnostic, SkillyardError
from skillyard.features.share.discovery import Item, require_offered
from skillyard.features.share.git import scratch_repository
from skillyard.features.share.originals import public_tree
from skillyard.features.share.sources import Origin, with_known_ref
from skillyard.features.share.trees import Tree
from skillyard.formats.bundle import Bundle, File, hashes, require_names, unpack, version_of
from skillyard.formats.index import Listed
from skillyard.formats.urls import is_url, require_encrypted, without_credentials, without_secrets
from skillyard.records.progress import Progress
from skillyard.records.skills import SKILL_FILE
from skillyard.system.bundles import read_file
from skillyard.system.environment import Environment

if TYPE_CHECKING:
    from skillyard.system.download import Downloader

_FILE_ENDINGS = (".md", ".zip", ".tgz", ".tar.gz")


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
        self._environment = environment
        self._base = base
        self._on_progress = on_progress

    def open(self, origin: Origin) -> Opened:
        if origin.type == "git":
            return next(self.history(origin, depth=1))
        if origin.type == "folder":
            return Opened(origin, public_tree(origin.location, self._environment, self.notes))
        if origin.type == "index" and not _has_ending(origin.location, _FILE_ENDINGS):
            from skillyard.features.share.indexes import find_index

            url, listed = find_index(self._downloader, origin.location)
            return Opened(origin._replace(location=url), None, listed=listed)
        return Opened(origin._replace(type="file"), Tree.of(self._single_file(origin.location)))

    def history(self, origin: Origin, depth: int) -> Iterator[Opened]:
        """A git source at each of its last commits, newest first."""
        is_local = origin.location.startswith("file:") or os.path.isabs(origin.location)
        if not is_local:
            require_encrypted(origin.location, self._environment.variables)
            if self._environment.is_offline:
                message = f"{without_secrets(origin.location)} is not fetched under --offline"
                raise SkillyardError(message, code="offline")
        repository = self.enter_context(scratch_repository(self._environment))
        if origin.is_ref_uncertain:
            origin = with_known_ref(origin, repository.refs(origin.location))
        for commit in repository.fetch(origin.location, origin.ref, depth):
            yield Opened(origin, repository.tree(commit), commit)

    def pin(self, opened: Opened, item: Item, listed: Listed | None = None) -> Version:
        digest = listed.digest if listed else None
        executable = sorted(name for name, file in item.files.items() if file.is_executable)
        entry = Entry(
            type=opened.origin.type,
            source=self._as_stored(opened.origin.location),
            path=item.path,
            resolved=opened.commit or digest or version_of(item.files),
            files=hashes(item.files),
            executable=tuple(executable),
            ref=opened.origin.ref,
            version=listed.version if listed else None,
        )
        return Version(entry, item.files)

    def again(self, opened: Opened, entries: Mapping[str, Entry]) -> dict[str, Version]:
        """Installed items, as the opened source has them. Those that it lacks are left out."""
        if opened.tree is None:
            names = {listed.name for listed in opened.listed if listed.name in entries}
            return self.from_index(opened, names) if names else {}
        paths = [entry.path for entry in entries.values()]
        items = map(Item, entries, paths, opened.tree.bundles(paths))
        return {item.key: self.pin(opened, item) for item in items if item.files}

    def from_index(self, opened: Opened, named: Collection[str]) -> dict[str, Version]:
        """The skills of these names or, if there are no names, all that the index lists."""
        from skillyard.features.share.indexes import download_skills

        offered = {listed.name: listed for listed in opened.listed}
        require_offered(named, offered)
        wanted = [offered[name] for name in sorted(named or offered)]
        usable = list(filter(self._is_usable, wanted))
        require_names([listed.name for listed in usable])
        index = opened.origin.location
        bundles = download_skills(self._downloader, index, usable, self._on_progress)
        return {
            name: self.pin(opened, Item(name, name, files), offered[name])
            for name, files in bundles.items()
        }

    @cached_property
    def _downloader(self) -> "Downloader":
        from skillyard.system.download import Downloader

        return Downloader(self._environment.variables, is_offline=self._environment.is_offline)

    def _as_stored(self, location: str) -> str:
        """A URL loses its credentials, and a path starts at the lock, so that clones share it."""
        source = without_credentials(location)
        source_drive, _ = os.path.splitdrive(source)
        lock_drive, _ = os.path.splitdrive(self._base)
        if not os.path.isabs(source) or source_drive != lock_drive:
            return source
        relative = os.path.relpath(source, self._base).replace(os.sep, "/")
        return relative if relative.startswith(".") else f"./{relative}"

    def _is_usable(self, listed: Listed) -> bool:
        listed.require_safe()
        if listed.type in ("archive", "skill-md") or SKILL_FILE in listed.files:
            return True
        reason = f"its type is `{listed.type}`" if listed.type else f"its `files` lack {SKILL_FILE}"
        problem = f"`{listed.name}` is skipped: {reason}"
        self.notes.append(Diagnostic("url_entry_skipped", "warning", problem))
        return False

    def _single_file(self, location: str) -> Bundle:
        """What a lone skill file or an archive holds."""
        if is_url(location):
            file = File(self._downloader.read(location))
        else:
            file = read_file(location) or File(b"")
        if _has_ending(location, (".md",)):
            return {SKILL_FILE: file._replace(is_executable=False)}
        members = unpack(file.data, posixpath.basename(without_credentials(location)))
        return {
            name: member._replace(mask=member.mask & file.mask) for name, member in members.items()
        }


def _has_ending(location: str, endings: tuple[str, ...]) -> bool:
    without_query, _, _ = location.partition("?")
    return without_query.lower().endswith(endings)
