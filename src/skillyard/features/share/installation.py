"""One change to what is installed: planned item by item. `finishing` then makes it."""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

from skillyard.core.changes.change import Change
from skillyard.core.lock_keys import kind_of
from skillyard.core.lockfile import Entry
from skillyard.errors import Diagnostic
from skillyard.features.rulebook import unsilenced
from skillyard.features.share import review
from skillyard.features.share.fetching import Fetcher, Version
from skillyard.features.share.installed import Installed
from skillyard.features.share.loading import LoadCheck
from skillyard.features.share.merging import Merger
from skillyard.features.share.needs import Needs
from skillyard.features.share.patches import Carried
from skillyard.features.share.pins import Pins, as_installed
from skillyard.features.share.records import Left, Options, Shared, Step
from skillyard.features.share.trees import is_inside
from skillyard.features.switch.guards import drop_guards
from skillyard.features.switch.ledger import Ledger
from skillyard.features.writing import changing, hosts_to_protect
from skillyard.formats.bundle import Bundle, File, hashes
from skillyard.formats.lfs import pointer_in
from skillyard.records.skills import SKILL_FILE
from skillyard.system.parallel import in_parallel
from skillyard.workspace import Workspace

if TYPE_CHECKING:
    from skillyard.features.audit.auditing import Audited


class Unaudited(NamedTuple):
    key: str
    old: Bundle
    new: Bundle


class Installation:
    def __init__(self, workspace: Workspace, options: Options, change: Change) -> None:
        self.workspace = workspace
        self.options = options
        self.change = change
        self.hosts = workspace.hosts(globally=options.globally)
        self.installed = Installed(workspace, change, globally=options.globally)
        lock_folder = os.path.dirname(self.installed.lock)
        self.fetcher = Fetcher(
            workspace.environment, lock_folder, options.on_progress, change.notes
        )
        self.pins = Pins(workspace, self.installed, self.fetcher, globally=options.globally)
        self.steps: dict[str, Step] = {}
        self.left: list[Left] = []
        # The items that must start behind a rule, besides those that the audit and --ask name.
        self.guarded: set[str] = set()
        # For a skill that comes back, the ids of the hosts whose guard left with it.
        self.earlier_guards: dict[str, tuple[str, ...]] = {}
        self.ledger = Ledger(change)
        # The versions to archive, and the new text that nobody has seen yet.
        self.to_keep: list[Version] = []
        self.unaudited: list[Unaudited] = []
        self.needs: dict[str, Needs] = {}
        self._audited: dict[str, Unaudited] = {}
        self._audits: dict[str, Audited] = {}

    def audit(self, jobs: Sequence[Unaudited]) -> "dict[str, Audited]":
        """By key. What was audited earlier in this change is not read again."""
        audited = partial(review.audited, unsilenced((), self.workspace.environment))
        fresh = [job for job in jobs if job != self._audited.get(job.key)]
        placed = [review.Placed.at(self.installed.slot(job.key), *job) for job in fresh]
        results = zip(fresh, in_parallel(audited, placed), strict=True)
        for done, (job, result) in enumerate(results, start=1):
            self._audited[job.key] = job
            self._audits[job.key] = result
            self.options.on_progress(done, len(fresh))
        return {job.key: self._audits[job.key] for job in jobs}

    def report(self, key: str, entry: Entry, action: str, diff: str = "") -> None:
        path = self.installed.path(key)
        files = tuple(entry.files)
        self.steps[key] = Step(
            key,
            action,
            path,
            files,
            entry.source,
            entry.resolved,
            entry.owner,
            diff,
            shared=tuple(entry.shared.values()),
            version=entry.version,
        )

    def put(self, key: str, version: Version, action: str, *, is_reviewed: bool = False) -> None:
        """Plan to have this version in place. A local edit is merged, or stops this item."""
        old = self.installed.entries.get(key)
        given = as_installed(key, version)
        if old and not given.entry.owner:
            given = given._replace(entry=given.entry._replace(owner=old.owner))
        base = self.pins.base(key, old) if old else {}
        # A version that was reviewed before is wanted exactly as it was.
        patched = old if old and old.patch and not is_reviewed else None
        files, faults = (
            self._with_patch(key, patched, given.files) if patched else (given.files, [])
        )
        if not is_reviewed:
            faults += self._unfetched(key, base)
        wanted = Version(given.entry._replace(files=hashes(files)), files)
        changes, edited = Merger(self.installed, self.pins, key, base, wanted).plan()
        diff = review.bundle_diff(self.installed.slot(key), base, files) if old else ""
        if obstacles := faults or self._obstacles(key, base, changes, edited):
            self.change.notes += obstacles
            self.report(key, wanted.entry, "conflict", diff)
            return
        if patched:
            entry = self.installed.patches.record(key, given.entry, given.files, files)
            self.to_keep.append(given)
        else:
            entry = self._with_its_own_patch(key, old, given)
        self._replace(key, base, Version(entry, files), changes)
        self.report(key, entry, "unchanged" if old == entry and not changes else action, diff)
        if not is_reviewed:
            self.unaudited.append(Unaudited(key, base, files))

    def _replace(
        self, key: str, base: Bundle, new: Version, changes: Mapping[str, File | None]
    ) -> None:
        old = self.installed.entries.get(key)
        if old and base:
            self._keep(key, Version(old, base))
        if old and base == new.files and old != new.entry:
            self.installed.placements.repin(key, old, new.entry)
            old = new.entry
        self._place(key, old, new, changes)

    def _unfetched(self, key: str, base: Bundle) -> list[Diagnostic]:
        """A file that cannot be fetched now must not take the one that is installed away."""
        real = [name for name, file in base.items() if not pointer_in(file.data)]
        found = []
        for name, error in self.fetcher.lacking.get(key, {}).items():
            if any(is_inside(other, name) for other in real):
                problem = f"`{key}` is left as it is, because of `{name}`: {error.message}"
                found.append(Diagnostic("need_unmet", "error", problem, help=error.help))
        return found

    def _with_patch(self, key: str, old: Entry, files: Bundle) -> Carried:
        published = self.pins.exact({key: old.as_published})[key]
        patched = self.pins.exact({key: old})[key]
        return self.installed.patches.carried(key, published, patched, files)

    def _with_its_own_patch(self, key: str, old: Entry | None, version: Version) -> Entry:
        """An earlier version comes back with the patch that it had, or with none."""
        entry, files = version
        patches = self.installed.patches
        if entry.patch and not patches.is_current(key, entry):
            published = self.pins.exact({key: entry.as_published})[key]
            return patches.record(key, entry, published, files)
        if old and old.patch and not entry.patch:
            patches.discard(key)
        return entry

    def place(self, key: str, version: Version, changes: Mapping[str, File | None]) -> None:
        """Plan these writes, and note that with them this version is in place."""
        self._place(key, self.installed.entries.get(key), version, changes)

    def take_out(self, key: str, entry: Entry) -> None:
        """Plan to delete an item's own files. One that was edited goes to the trash."""
        slot = self.installed.slot(key)
        placed = {**entry.files, **self.installed.placed_hashes(key)}
        present = slot.read(placed)
        edited = {name: file for name, file in present.items() if file.hash != placed[name]}
        if hashes(present) == entry.files and not self.pins.archive.files(entry):
            self.to_keep.append(Version(entry, present))
        guards: tuple[str, ...] = ()
        if kind_of(key) == "skill":
            main = slot.locate(SKILL_FILE)
            guards = drop_guards(self.ledger, main, globally=self.options.globally)
        slot.keep_in_trash(key, edited, f"what you edited of `{key}`")
        slot.write(dict.fromkeys(present))
        locked = self.installed.entries.pop(key, None)
        if locked and locked.patch:
            self.installed.patches.discard(key)
        self.installed.placements.note(key, locked, None, guards=guards)
        self.report(key, entry, "removed")

    def _place(
        self, key: str, old: Entry | None, version: Version, changes: Mapping[str, File | None]
    ) -> None:
        self.installed.slot(key).write(changes)
        self.installed.placements.note(key, old, version.entry)
        self.installed.entries[key] = version.entry
        self._keep(key, version)

    def _keep(self, key: str, version: Version) -> None:
        if not self.pins.may_have_checkouts_line_ends(key, version.entry):
            self.to_keep.append(version)

    def _obstacles(
        self, key: str, base: Bundle, changes: Mapping[str, File | None], edited: list[str]
    ) -> list[Diagnostic]:
        slot = self.installed.slot(key)
        problem = f"`{key}` is left as it is: your edit here conflicts with the other version"
        help = "undo the edit or move the file away, and try again"
        found = [
            Diagnostic("edit_conflict", "error", problem, slot.locate(n), help=help) for n in edited
        ]
        if kind_of(key) == "skill":
            # A fresh clone may have no file yet, and then the lock's version is the one to lose.
            present = slot.read([SKILL_FILE]).get(SKILL_FILE, base.get(SKILL_FILE))
            path = slot.locate(SKILL_FILE)
            if breakage := self._load_check.breakage(key, path, present, changes.get(SKILL_FILE)):
                found.append(breakage)
        return found

    @cached_property
    def _load_check(self) -> LoadCheck:
        return LoadCheck(hosts_to_protect(self.workspace), self.workspace.environment)


def with_installation(
    workspace: Workspace, options: Options, work: Callable[[Installation], Shared]
) -> Shared:
    return changing(
        workspace,
        partial(_with_fetcher, workspace, options, work),
        globally=options.globally,
        dry_run=options.dry_run,
    )


def _with_fetcher(
    workspace: Workspace, options: Options, work: Callable[[Installation], Shared], change: Change
) -> Shared:
    installation = Installation(workspace, options, change)
    with installation.fetcher:
        return work(installation)
