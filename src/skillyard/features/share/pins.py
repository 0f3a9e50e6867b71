"""Gets the very files that a lock's entries pin: from this machine, or else from their sources."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress

from skillyard.core.lock_keys import kind_of
from skillyard.core.lockfile import Entry, locate
from skillyard.core.trust.sources import OwnSources
from skillyard.errors import SkillyardError
from skillyard.features.share.archive import Archive
from skillyard.features.share.building import Builder
from skillyard.features.share.discovery import Source
from skillyard.features.share.fetching import Fetcher, Opened, Version
from skillyard.features.share.installed import Installed
from skillyard.features.share.slots import as_section
from skillyard.features.share.sources import Origin
from skillyard.features.share.three_way import has_crlf
from skillyard.formats.bundle import Bundle, hashes
from skillyard.workspace import Workspace


class Pins:
    def __init__(
        self, workspace: Workspace, installed: Installed, fetcher: Fetcher, *, globally: bool
    ) -> None:
        self.archive = Archive(workspace.environment)
        self.own_sources = OwnSources(workspace.environment)
        self._workspace = workspace
        self._installed = installed
        self._fetcher = fetcher
        self._globally = globally
        # The versions that were read from the project's own files, and have CRLF there.
        self._from_checkout: dict[str, Entry] = {}

    def sources(
        self, entries: Mapping[str, Entry], *, as_locked: bool
    ) -> Iterator[tuple[Opened, dict[str, Entry]]]:
        """Open each source once: at the locked commit, or as it is now."""
        lock = self._installed.lock
        groups: dict[Origin, dict[str, Entry]] = {}
        for key, entry in entries.items():
            ref = entry.resolved if as_locked and entry.type == "git" else entry.ref
            origin = Origin(entry.type, locate(entry, self._workspace.environment, lock), ref)
            groups.setdefault(origin, {})[key] = entry
        for origin, group in groups.items():
            self.require_leave(group.values())
            yield self._fetcher.open(origin), group

    def require_leave(self, entries: Iterable[Entry]) -> None:
        """A source that only the project names is reached only if the project is trusted."""
        if not (self._globally or all(map(self.own_sources.covers, entries))):
            self._workspace.trust.require(f"{self._installed.lock} names a source to fetch")

    def exact(self, entries: Mapping[str, Entry]) -> dict[str, Bundle]:
        found = {key: files for key, e in entries.items() if (files := self._at_hand(key, e))}
        lacking = {key: entry for key, entry in entries.items() if key not in found}
        return found | self._fetched(lacking)

    def _fetched(self, entries: Mapping[str, Entry]) -> dict[str, Bundle]:
        found = {}
        for opened, group in self.sources(entries, as_locked=True):
            versions = self._as_locked(opened, group)
            for key, entry in group.items():
                found[key] = as_installed(key, versions[key]).files if key in versions else {}
                if entry.patch and hashes(found[key]) == entry.unpatched:
                    self.archive.keep(
                        entry.as_published, _with_run_bits(found[key], entry.as_published)
                    )
                    found[key] = self._installed.patches.applied(key, entry, found[key])
                if hashes(found[key]) != entry.files:
                    self._require_fetched(key)
                    message = f"`{key}` at {entry.source} is not what {self._installed.lock} pins"
                    help = "the source or the lock was changed; `skillyard update` shows the source"
                    raise SkillyardError(message, code="lock_mismatch", help=help)
        return {key: _with_run_bits(files, entries[key]) for key, files in found.items()}

    def _as_locked(self, opened: Opened, entries: Mapping[str, Entry]) -> dict[str, Version]:
        pinned = (entry.as_published.files.values() for entry in entries.values())
        self._fetcher.pinned_hashes = {hash for hashes in pinned for hash in hashes}
        try:
            if opened.tree is None:
                return self._fetcher.listed_again(opened, entries)
            builder = Builder(Source(opened.tree, "", ""), self._installed.shelves)
            items = (item for item in builder.as_locked(entries) if item.files)
            return {item.key: self._fetcher.pin(opened, item) for item in items}
        finally:
            self._fetcher.pinned_hashes = set()

    def _require_fetched(self, key: str) -> None:
        if lacking := self._fetcher.lacking.get(key):
            name, error = next(iter(lacking.items()))
            message = f"`{key}` needs `{name or '.'}`: {error.message}"
            raise SkillyardError(message, code="need_unmet", help=error.help)

    def base(self, key: str, entry: Entry) -> Bundle:
        """The installed version as it came. Without it, only unedited files can be replaced."""
        # What is there may have a checkout's line ends, so for those the source is asked first.
        present = self._installed.slot(key).read(entry.files)
        if has_crlf(present) and not self.archive.files(entry):
            with suppress(SkillyardError):
                return self._fetched({key: entry})[key]
        try:
            return self.exact({key: entry})[key]
        except SkillyardError:
            return {}

    def as_placed(self, key: str) -> Bundle:
        """The version that was last put in place here, as it came. Empty if we do not have it."""
        placed = self._installed.placements.get(key).now
        return (placed and self.archive.files(placed)) or {}

    def may_have_checkouts_line_ends(self, key: str, entry: Entry) -> bool:
        """Such files must stay out of the archive, from which other projects are served too."""
        return self._from_checkout.get(key) == entry

    def _at_hand(self, key: str, entry: Entry) -> Bundle | None:
        # The archive comes first, since a checkout may have changed the line ends of what is there.
        if files := self.archive.files(entry):
            return files
        present = self._installed.slot(key).read(entry.files)
        if hashes(present) != entry.files:
            return None
        # Hashes pass over line ends, so only the source can tell whether it has mended its own.
        earlier = self.as_placed(key).items()
        may_be_mended = any(b"\r\n" in file.data and present.get(n) == file for n, file in earlier)
        if may_be_mended:
            return None
        if has_crlf(present):
            self._from_checkout[key] = entry
        return _with_run_bits(present, entry)


def as_installed(key: str, version: Version) -> Version:
    if kind_of(key) != "instruction" or version.entry.patch:
        return version
    files = as_section(version.files)
    return Version(version.entry._replace(files=hashes(files), executable=()), files)


def with_run_bits_of(entry: Entry, version: Version) -> Version:
    runnable = tuple(name for name in entry.executable if name in version.files)
    files = _with_run_bits(version.files, entry)
    return Version(version.entry._replace(executable=runnable), files)


def _with_run_bits(files: Bundle, entry: Entry) -> Bundle:
    runnable = entry.executable
    return {name: file._replace(is_executable=name in runnable) for name, file in files.items()}
