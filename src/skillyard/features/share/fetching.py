"""Gets items from a source of any type, each with the lock entry that pins it."""

import os
import posixpath
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

from skillyard.core.lockfile import Entry
from skillyard.errors import Diagnostic, SkillyardError
from skillyard.features.share.building import renamed
from skillyard.features.share.discovery import Item, require_offered
from skillyard.features.share.folders import submodule_paths
from skillyard.features.share.git import Repository, scratch_repository
from skillyard.features.share.originals import public_tree
from skillyard.features.share.sources import Origin, is_local, named_by, with_known_ref
from skillyard.features.share.trees import Tree, is_inside
from skillyard.formats.bundle import (
    Bundle,
    File,
    digest_of,
    hashes,
    require_names,
    require_size,
    unpack,
    version_of,
)
from skillyard.formats.index import TYPES, Listed
from skillyard.formats.lfs import pointer_in
from skillyard.formats.urls import is_url, require_encrypted, without_credentials, without_secrets
from skillyard.records.progress import Progress
from skillyard.records.skills import SKILL_FILE
from skillyard.system.bundles import read_file
from skillyard.system.environment import Environment
from skillyard.system.paths import relative

if TYPE_CHECKING:
    from skillyard.features.share.indexes import Index
    from skillyard.system.download import Downloader

_FILE_ENDINGS = (".md", ".zip", ".skill", ".tgz", ".tar.gz")


class Version(NamedTuple):
    entry: Entry
    files: Bundle


class Opened(NamedTuple):
    """A source that is a tree of files, or else an index. `commit` is set for git."""

    origin: Origin
    tree: Tree | None
    commit: str | None = None
    site: "Index | None" = None

    @property
    def listed(self) -> Sequence[Listed]:
        return self.site.listed if self.site else ()


class Fetcher(ExitStack):
    """`base` is the lock's folder, from which a local source's path is stored."""

    def __init__(
        self, environment: Environment, base: str, on_progress: Progress, notes: list[Diagnostic]
    ) -> None:
        super().__init__()
        self.notes = notes
        # For each item, the files and folders that could not be fetched, with the reason.
        self.lacking: dict[str, dict[str, SkillyardError]] = {}
        # The hashes that a lock pins. A Git LFS pointer among them is installed as it is.
        self.pinned_hashes: set[str] = set()
        self._environment = environment
        self._base = base
        self._on_progress = on_progress

    def open(self, origin: Origin) -> Opened:
        if origin.type == "git":
            return next(self.history(origin, depth=1))
        if origin.type == "folder":
            return Opened(origin, self._folder_tree(origin.location))
        if origin.type == "index" and not _has_ending(origin.location, _FILE_ENDINGS):
            return self._site_or_repository(origin)
        return Opened(
            origin._replace(type="file", ref=None), Tree.of(self._single_file(origin.location))
        )

    def _site_or_repository(self, origin: Origin) -> Opened:
        from skillyard.features.share.indexes import find_index
        from skillyard.system.download import DownloadError

        try:
            index = find_index(self._downloader, origin.location)
        except SkillyardError as error:
            # A forge may answer for an index's address with a page, a refusal or its own JSON.
            is_refusal = isinstance(error, DownloadError) and error.status > 0
            is_answer = is_refusal or error.code.startswith("index_")
            if not (origin.may_be_git and is_answer):
                raise
            return self._repository_instead(origin, error)
        return Opened(origin._replace(location=index.url, ref=None), None, site=index)

    def _repository_instead(self, origin: Origin, no_index: SkillyardError) -> Opened:
        address, _, _ = origin.location.partition("?")
        try:
            return self.open(origin._replace(type="git", location=address))
        except SkillyardError as error:
            message = f"{no_index.message}; as a repository, {error.message}"
            raise SkillyardError(message, code=no_index.code, help=error.help) from None

    def history(self, origin: Origin, depth: int) -> Iterator[Opened]:
        """A git source at each of its last commits, newest first."""
        repository = self._repository_for(origin.location)
        if origin.is_ref_uncertain:
            origin = with_known_ref(origin, repository.refs())
        for commit in repository.fetch(origin.ref, depth):
            tree, submodules = repository.tree(commit)
            tree.large_file = partial(repository.large_file, commit)
            for path, pinned in submodules.items():
                url = partial(repository.submodule_url, commit, path)
                tree.submodules[path] = partial(self._submodule, origin, url, pinned)
            yield Opened(origin, tree, commit)

    def tags(self, url: str) -> dict[str, str]:
        return self._repository_for(url).tags()

    def _repository_for(self, url: str) -> Repository:
        if not is_local(url):
            require_encrypted(url, self._environment.variables)
            if self._environment.is_offline:
                message = f"{without_secrets(url)} is not fetched under --offline"
                raise SkillyardError(message, code="offline")
        return self.enter_context(scratch_repository(url, self._environment))

    def _submodule(self, outer: Origin, url: Callable[[], str], commit: str) -> Tree:
        tree = self.open(named_by(outer, url(), commit)).tree
        assert tree
        return tree

    def _folder_tree(self, folder: str) -> Tree:
        tree = public_tree(folder, self._environment, self.notes)
        for path in submodule_paths(folder):
            if not tree.exists(path):
                tree.submodules[path] = _not_checked_out
        return tree

    def pin(self, opened: Opened, item: Item, listed: Listed | None = None) -> Version:
        item = self._whole(opened.tree, item)
        digest = listed.digest if listed else None
        executable = sorted(name for name, file in item.files.items() if file.is_executable)
        entry = Entry(
            type=opened.origin.type,
            source=self.as_stored(opened.origin.location),
            path=item.path,
            resolved=opened.commit or digest or version_of(item.files),
            files=hashes(item.files),
            executable=tuple(executable),
            ref=opened.origin.ref,
            version=listed.version if listed else None,
            **item.recipe,
        )
        return Version(entry, item.files)

    def _whole(self, tree: Tree | None, item: Item) -> Item:
        """With the content of each Git LFS pointer or, failing that, without the pointer."""
        tree = tree or Tree.of({})
        lacking = {
            path.removeprefix(item.path).lstrip("/"): _unfetched("a git submodule", error)
            for path, error in tree.unfetched.items()
            if is_inside(path, item.path)
        }
        files = dict(item.files)
        for name, file in item.files.items():
            pointer = pointer_in(file.data)
            if pointer is None or file.hash in self.pinned_hashes:
                continue
            del files[name]
            try:
                require_size("it", len(files), pointer.size + sum(f.size for f in files.values()))
                data = tree.content_of(tree.layout(item.path).get(name, name), file.data)
                if digest_of(data) != pointer.digest:
                    raise SkillyardError("what arrived is not what the pointer names")
                files[name] = file._replace(content=data)
            except SkillyardError as error:
                lacking[name] = _unfetched("in Git LFS", error)
        self.lacking[item.key] = lacking
        return item._replace(files=files)

    def listed_again(self, opened: Opened, entries: Mapping[str, Entry]) -> dict[str, Version]:
        """Installed skills, as an index has them now. Those that it lacks are left out."""
        offered = {listed.name for listed in opened.listed}
        keys = {entry.name or key: key for key, entry in entries.items()}
        names = offered.intersection(keys)
        return self.from_index(opened, names, keys) if names else {}

    def from_index(
        self, opened: Opened, named: Collection[str], keys: Mapping[str, str] = {}
    ) -> dict[str, Version]:
        """The skills of these names or, if there are no names, all that the index lists.

        `keys` has the name under which each is installed, if that is not its own.
        """
        from skillyard.features.share.indexes import download_skills

        offered = {listed.name: listed for listed in opened.listed}
        require_offered(named, offered)
        wanted = [offered[name] for name in sorted(named or offered)]
        usable = list(filter(self._is_usable, wanted))
        require_names([listed.name for listed in usable])
        assert opened.site
        bundles = download_skills(self._downloader, opened.site, usable, self._on_progress)
        versions = {}
        for name, files in bundles.items():
            item = Item(keys.get(name, name), name, files)
            if item.key != name:
                item = item._replace(files=renamed(item.key, files), recipe={"name": name})
            versions[item.key] = self.pin(opened, item, offered[name])
        return versions

    @cached_property
    def _downloader(self) -> "Downloader":
        from skillyard.system.download import Downloader

        return Downloader(self._environment, is_patient=True)

    def as_stored(self, location: str) -> str:
        """A URL loses its credentials, and a path starts at the lock, so that clones share it."""
        source = without_credentials(location)
        source_drive, _ = os.path.splitdrive(source)
        lock_drive, _ = os.path.splitdrive(self._base)
        if not os.path.isabs(source) or source_drive != lock_drive:
            return source
        path = relative(source, self._base)
        return path if path.startswith(".") else f"./{path}"

    def _is_usable(self, listed: Listed) -> bool:
        try:
            listed.require_safe()
        except SkillyardError as error:
            reason = error.message
        else:
            if listed.type in TYPES or SKILL_FILE in listed.files:
                return True
            lacking = f"its `files` lack {SKILL_FILE}"
            reason = f"its type is `{listed.type}`" if listed.type else lacking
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


def _unfetched(what: str, cause: SkillyardError) -> SkillyardError:
    message = f"it is {what}, and could not be fetched: {cause.message}"
    return SkillyardError(message, help=cause.help)


def _not_checked_out() -> Tree:
    help = "run `git submodule update --init` there, or add the source with `#HEAD`"
    raise SkillyardError("it is not checked out", help=help)


def _has_ending(location: str, endings: tuple[str, ...]) -> bool:
    without_query, _, _ = location.partition("?")
    return without_query.lower().endswith(endings)
