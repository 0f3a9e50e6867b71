"""One change to what is installed: planned item by item, reviewed, then made all at once."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

from skillyard.core.lockfile import Entry, OwnSources, locate, lock_bytes, lock_path, read_lock
from skillyard.errors import Diagnostic, NotFoundError, SkillyardError, did_you_mean
from skillyard.features.share.archive import Archive
from skillyard.features.share.fetching import Fetcher, Opened, Version
from skillyard.features.share.records import Options, Shared, Step
from skillyard.features.share.review import agreed, audited, bundle_diff, merged_file, settle
from skillyard.features.share.slots import INSTRUCTIONS, Folder, Section, as_section, reconcile
from skillyard.features.share.sources import Origin
from skillyard.formats.bundle import Bundle, File, hashes
from skillyard.hosts.folders import locked_folder, mirror_folders
from skillyard.system.parallel import in_parallel
from skillyard.system.transaction import Transaction, transaction
from skillyard.workspace import Workspace


class Installation:
    def __init__(self, workspace: Workspace, options: Options, disk: Transaction) -> None:
        environment = workspace.environment
        self.workspace, self.options, self.disk = workspace, options, disk
        self.lock = lock_path(environment, options.globally)
        self.entries = read_lock(self._inside(self.lock))
        self.archive = Archive(environment.own_folder("STATE"), self.lock)
        self.own = OwnSources(environment)
        self.fetcher = Fetcher(environment, os.path.dirname(self.lock), options.on_progress)
        self.steps: list[Step] = []
        self.notes = self.fetcher.notes
        self._kept: list[Version] = []
        self._unaudited: list[tuple[int, Folder, Bundle, Bundle]] = []
        self._locked = dict(self.entries)

    def named(self, names: Iterable[str]) -> dict[str, Entry]:
        for name in set(names) - self.entries.keys():
            help = did_you_mean(name, self.entries) or f"{self.lock} lists what it did"
            raise NotFoundError(
                f"Skillyard did not install `{name}`", code="not_installed", help=help
            )
        return {name: self.entries[name] for name in names or self.entries}

    def slot(self, key: str) -> Folder:
        environment, globally = self.workspace.environment, self.options.globally
        kind, _, name = key.partition("/")
        if not name:
            skills = self._inside(environment.skills_folder(globally))
            return Folder(self.disk, os.path.join(skills, key))
        own = os.path.dirname(locked_folder("command", environment, globally=globally))
        if kind != "instructions":
            folder = self._inside(os.path.dirname(os.path.join(own, *key.split("/"))))
            return Folder(self.disk, os.path.realpath(folder))
        path = os.path.join(own if globally else environment.project, INSTRUCTIONS)
        return Section(self.disk, self._inside(path), name)

    def sources(
        self, entries: Mapping[str, Entry], *, as_locked: bool
    ) -> Iterator[tuple[Opened, dict[str, Entry]]]:
        """Open each source once: at the locked commit, or as it is now."""
        groups: dict[tuple[str, str, str | None], dict[str, Entry]] = {}
        for key, entry in entries.items():
            ref = entry.resolved if as_locked and entry.type == "git" else entry.ref
            groups.setdefault((entry.type, entry.source, ref), {})[key] = entry
        for (*_, ref), group in groups.items():
            entry = next(iter(group.values()))
            if not (self.options.globally or all(map(self.own.covers, group.values()))):
                self.workspace.trust.require(f"{self.lock} names a source to fetch")
            location = locate(entry, self.workspace.environment, self.lock)
            yield self.fetcher.open(Origin(entry.type, location, ref)), group

    def exact(self, entries: Mapping[str, Entry]) -> dict[str, Bundle]:
        """The very files that these entries pin: from this machine if it has them."""
        found = {key: files for key, e in entries.items() if (files := self._at_hand(key, e))}
        lacking = {key: entry for key, entry in entries.items() if key not in found}
        for opened, group in self.sources(lacking, as_locked=True):
            versions = self.fetcher.again(opened, group)
            for key, entry in group.items():
                found[key] = as_installed(key, versions[key]).files if key in versions else {}
                if hashes(found[key]) != entry.files:
                    message = f"`{key}` at {entry.source} is not what {self.lock} pins"
                    help = "the source or the lock was changed; `skillyard update` shows the source"
                    raise SkillyardError(message, code="lock_mismatch", help=help)
        return {
            key: {n: File(f.data, n in entries[key].executable) for n, f in files.items()}
            for key, files in found.items()
        }

    def put(self, key: str, version: Version, action: str, *, is_reviewed: bool = False) -> None:
        """Plan to have this version in place. A local edit is merged, or stops this item."""
        entry, files = version = as_installed(key, version)
        slot, old = self.slot(key), self.entries.get(key)
        entry = entry._replace(owner=entry.owner or (old and old.owner))
        base = self._base(key, old) if old else {}

        locked, placed = old.files if old else {}, (self.archive.now(key) or old or entry).files
        # After a `git pull` the lock may be ahead of the files, which are then no local edit.
        behind = {n: f.hash for n, f in slot.read(placed).items() if old and f.hash == placed[n]}

        def merge(name: str, ours: File, theirs: File) -> File | None:
            if placed.get(name) != locked.get(name):
                return None  # There is no telling which version the edit was made to.
            is_untouched = old and old.files.get(name) == theirs.hash
            return ours if is_untouched else merged_file(base.get(name), ours, theirs)

        changes, edited = reconcile(slot, {**locked, **behind}, files, merge)
        if old and old.files != entry.files:  # A file that you deleted or made runnable stays so.
            same = {n for n in files if locked.get(n) == placed.get(n) == entry.files[n]}
            same -= {*old.executable} ^ {*entry.executable}
            changes = {name: file for name, file in changes.items() if name not in same}
        for name in edited:
            problem = f"`{key}` is left as it is: your edit here conflicts with the other version"
            help = "undo the edit or move the file away, and try again"
            self.notes.append(
                Diagnostic("edit_conflict", "error", problem, slot.locate(name), help=help)
            )
        step = self.step(key, entry, "conflict" if edited else action)
        step = step._replace(diff=bundle_diff(slot, base, files) if old else "")
        if not edited:
            self._kept += [Version(old, base)] if old and base else []
            self.place(key, version._replace(entry=entry), changes)
            self._unaudited += [] if is_reviewed else [(len(self.steps), slot, base, files)]
        self.steps.append(step)

    def place(self, key: str, version: Version, changes: Mapping[str, File | None]) -> None:
        self.slot(key).write(changes)
        old = self.entries.get(key)
        self.archive.note(
            key, self.archive.now(key) if old == version.entry else old, version.entry
        )
        self.entries[key] = version.entry
        self._kept.append(version)

    def step(self, key: str, entry: Entry, action: str) -> Step:
        slot = self.slot(key)
        path = slot.locate(next(iter(entry.files))) if "/" in key else slot.path
        return Step(
            key, action, path, tuple(entry.files), entry.source, entry.resolved, entry.owner
        )

    def finish(self) -> Shared:
        self._audit()
        if self.entries != self._locked:
            self.disk.write(os.path.realpath(self.lock), File(lock_bytes(self.entries)))
        is_change = bool(self.disk.writes) and agreed(self.steps, self.options, self.notes)
        if not self.options.dry_run and (is_change or self._kept):
            for entry, files in self._kept:
                self.archive.keep(entry, files)
            self.archive.save(self.disk)
            with settle(self.workspace, self.steps, self.options, self.notes) as verify:
                self.disk.commit(verify)
        mirror = mirror_folders(self.workspace.environment, globally=self.options.globally)[0]
        if is_change and any(os.path.isdir(os.path.join(mirror, step.name)) for step in self.steps):
            self.notes.append(
                Diagnostic(
                    "mirror_behind",
                    "warning",
                    "copies are out of date",
                    mirror,
                    help="run `skillyard sync`",
                )
            )
        return Shared(is_change, tuple(self.steps), tuple(self.notes))

    def _audit(self) -> None:
        def review(job: tuple[int, Folder, Bundle, Bundle]) -> tuple[int, Step]:
            step = self.steps[job[0]]
            return job[0], step._replace(audit=audited(self.workspace, step.name, *job[1:]))

        for done, (number, step) in enumerate(in_parallel(review, self._unaudited), start=1):
            self.steps[number] = step
            self.options.on_progress(done, len(self._unaudited))

    def _at_hand(self, key: str, entry: Entry) -> Bundle | None:
        present = self.slot(key).read(entry.files)
        return present if hashes(present) == entry.files else self.archive.files(entry)

    def _base(self, key: str, entry: Entry) -> Bundle:
        """The installed version as it came. Without it, only unedited files can be replaced."""
        try:
            return self.exact({key: entry})[key]
        except SkillyardError:
            return {}

    def _inside(self, path: str) -> str:
        return path if self.options.globally else self.workspace.require_inside(path)


def as_installed(key: str, version: Version) -> Version:
    if not key.startswith("instructions/"):
        return version
    files = as_section(version.files)
    return Version(version.entry._replace(files=hashes(files), executable=()), files)


@contextmanager
def changing(workspace: Workspace, options: Options) -> Iterator[Transaction]:
    environment = workspace.environment
    base = environment.home if options.globally else environment.project
    with transaction(base, environment.own_folder("STATE"), is_dry=options.dry_run) as disk:
        workspace.refresh()
        yield disk


@contextmanager
def installation(workspace: Workspace, options: Options) -> Iterator[Installation]:
    with changing(workspace, options) as disk:
        opened = Installation(workspace, options, disk)
        with opened.fetcher:
            yield opened
