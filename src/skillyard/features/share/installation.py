"""One change to what is installed: planned item by item, reviewed, then made all at once."""

import os
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

from skillyard.core.changes.apply import apply
from skillyard.core.changes.change import Change
from skillyard.core.changes.preview import Preview, preview
from skillyard.core.lockfile import Entry, kind_of, main_file
from skillyard.errors import ConfigError, Diagnostic, SkillyardError
from skillyard.features.rulebook import unsilenced
from skillyard.features.share import review
from skillyard.features.share.fetching import Fetcher, Version
from skillyard.features.share.installed import Installed
from skillyard.features.share.loading import LoadCheck
from skillyard.features.share.pins import Pins, as_installed
from skillyard.features.share.records import Options, Shared, Step
from skillyard.features.share.three_way import (
    Reconciled,
    merged_file,
    reconcile,
    with_new_line_ends,
)
from skillyard.features.switch.guards import drop_guards, follow_renames, guard
from skillyard.features.switch.ledger import Ledger
from skillyard.features.writing import changing, hosts_to_protect
from skillyard.formats.bundle import Bundle, File, hashes
from skillyard.hosts.folders import mirror_folders
from skillyard.records.skills import SKILL_FILE
from skillyard.system.parallel import in_parallel
from skillyard.workspace import Workspace

if TYPE_CHECKING:
    from skillyard.features.audit.auditing import Audited


class _Unaudited(NamedTuple):
    key: str
    old: Bundle
    new: Bundle


class Installation:
    def __init__(self, workspace: Workspace, options: Options, change: Change) -> None:
        self.workspace = workspace
        self.options = options
        self.change = change
        self.installed = Installed(workspace, change, globally=options.globally)
        lock_folder = os.path.dirname(self.installed.lock)
        self.fetcher = Fetcher(
            workspace.environment, lock_folder, options.on_progress, change.notes
        )
        self.pins = Pins(workspace, self.installed, self.fetcher, globally=options.globally)
        self.steps: dict[str, Step] = {}
        # The items that must start behind a rule, besides those that the audit and --ask name.
        self.guarded: set[str] = set()
        self._ledger = Ledger(change)
        self._to_keep: list[Version] = []
        self._unaudited: list[_Unaudited] = []

    def report(self, key: str, entry: Entry, action: str, diff: str = "") -> None:
        path = self.installed.path(key)
        files = tuple(entry.files)
        self.steps[key] = Step(
            key, action, path, files, entry.source, entry.resolved, entry.owner, diff
        )

    def put(self, key: str, version: Version, action: str, *, is_reviewed: bool = False) -> None:
        """Plan to have this version in place. A local edit is merged, or stops this item."""
        old = self.installed.entries.get(key)
        entry, files = as_installed(key, version)
        if old and not entry.owner:
            entry = entry._replace(owner=old.owner)
        base = self.pins.base(key, old) if old else {}
        changes, edited = self._reconcile(key, base, Version(entry, files))
        diff = review.bundle_diff(self.installed.slot(key), base, files) if old else ""
        if obstacles := self._obstacles(key, changes, edited):
            self.change.notes += obstacles
            self.report(key, entry, "conflict", diff)
            return
        if old and base:
            self._to_keep.append(Version(old, base))
        if old and base == files:
            self.installed.placements.repin(key, old, entry)
            old = entry
        self._place(key, old, Version(entry, files), changes)
        self.report(key, entry, action, diff)
        if not is_reviewed:
            self._unaudited.append(_Unaudited(key, base, files))

    def place(self, key: str, version: Version, changes: Mapping[str, File | None]) -> None:
        """Plan these writes, and note that with them this version is in place."""
        self._place(key, self.installed.entries.get(key), version, changes)

    def take_out(self, key: str, entry: Entry) -> None:
        """Plan to delete an item's own files. One that was edited goes to the trash."""
        slot = self.installed.slot(key)
        placed = self.installed.placed_hashes(key)
        present = slot.read(placed)
        edited = {name: file for name, file in present.items() if file.hash != placed[name]}
        if hashes(present) == entry.files and not self.pins.archive.files(entry):
            self._to_keep.append(Version(entry, present))
        had_guard = kind_of(key) == "skill" and drop_guards(
            self._ledger, slot.locate(SKILL_FILE), globally=self.options.globally
        )
        slot.keep_in_trash(key, edited, f"what you edited of `{key}`")
        slot.write(dict.fromkeys(present))
        locked = self.installed.entries.pop(key, None)
        self.installed.placements.note(key, locked, None, had_guard=had_guard)
        self.report(key, entry, "removed")

    def finish(self) -> Shared:
        change = self.change
        options = self.options
        self._audit()
        self.installed.save_lock()
        is_change = bool(change.edits)
        if is_change:
            review.require_clean_audit(list(self.steps.values()), options, change)
            self._add_rules()
        self.installed.placements.save()
        previewed = self._preview()
        if is_change:
            self._note_what_is_not_loaded(previewed)
            self._note_stale_copies()
        if not options.dry_run:
            if is_change:
                review.require_agreement(list(self.steps.values()), options, change)
            self._apply(previewed)
        return Shared(
            is_change and not options.dry_run, tuple(self.steps.values()), tuple(change.notes)
        )

    def _place(
        self, key: str, old: Entry | None, version: Version, changes: Mapping[str, File | None]
    ) -> None:
        self.installed.slot(key).write(changes)
        self.installed.placements.note(key, old, version.entry)
        self.installed.entries[key] = version.entry
        self._to_keep.append(version)

    def _reconcile(self, key: str, base: Bundle, version: Version) -> Reconciled:
        slot = self.installed.slot(key)
        old = self.installed.entries.get(key)
        locked = old.files if old else {}
        placed = (self.installed.placements.get(key).now or old or version.entry).files
        new_line_ends = with_new_line_ends(base, version.files)

        def merge(name: str, ours: File, theirs: File) -> File | None:
            if placed.get(name) != locked.get(name):
                return None  # There is no telling which version the edit was made to.
            if locked.get(name) == theirs.hash and name not in new_line_ends:
                return ours
            return merged_file(base.get(name), ours, theirs)

        hashes_there = self.installed.placed_hashes(key) if old else {}
        result = reconcile(slot, hashes_there, version.files, exact=new_line_ends, merge=merge)
        # A file that the user deleted or made runnable stays so, unless the whole item is missing.
        if old and base != version.files and slot.read([main_file(key)]):
            for name, hash in version.entry.files.items():
                has_same_run_bit = (name in old.executable) == (name in version.entry.executable)
                is_same = locked.get(name) == placed.get(name) == hash and name not in new_line_ends
                is_behind = hashes_there.get(name) != hash
                if is_same and has_same_run_bit and not is_behind:
                    result.changes.pop(name, None)
        return result

    def _obstacles(
        self, key: str, changes: Mapping[str, File | None], edited: list[str]
    ) -> list[Diagnostic]:
        slot = self.installed.slot(key)
        problem = f"`{key}` is left as it is: your edit here conflicts with the other version"
        help = "undo the edit or move the file away, and try again"
        found = [
            Diagnostic("edit_conflict", "error", problem, slot.locate(n), help=help) for n in edited
        ]
        if kind_of(key) == "skill" and (present := slot.read([SKILL_FILE]).get(SKILL_FILE)):
            path = slot.locate(SKILL_FILE)
            if breakage := self._load_check.breakage(key, path, present, changes.get(SKILL_FILE)):
                found.append(breakage)
        return found

    @cached_property
    def _load_check(self) -> LoadCheck:
        return LoadCheck(hosts_to_protect(self.workspace), self.workspace.environment)

    def _audit(self) -> None:
        is_wanted = unsilenced((), self.workspace.environment)

        def audit(job: _Unaudited) -> "Audited":
            return review.audited(
                job.key, self.installed.slot(job.key), job.old, job.new, is_wanted
            )

        for done, result in enumerate(in_parallel(audit, self._unaudited), start=1):
            self.steps[result.name] = self.steps[result.name]._replace(audit=result)
            self.options.on_progress(done, len(self._unaudited))

    def _add_rules(self) -> None:
        """Keep renamed skills held back, and hold back those that nobody has looked at."""
        follow_renames(self._ledger)
        options = self.options
        for key, step in self.steps.items():
            if step.audit and (options.ask or (options.yes and step.audit.findings)):
                self.guarded.add(key)
        if paths := self._skill_files(self.guarded):
            guard(self.workspace, self._ledger, paths, globally=options.globally)
        if rules_diff := self._ledger.diff():
            # The rules of all items share one file, so its diff is shown once.
            *_, step = (s for s in self.steps.values() if s.action not in ("unchanged", "pinned"))
            self.steps[step.name] = step._replace(diff=step.diff + rules_diff)

    def _skill_files(self, keys: Iterable[str]) -> list[str]:
        skills = (key for key in sorted(keys) if kind_of(key) == "skill")
        return [self.installed.slot(key).locate(SKILL_FILE) for key in skills]

    def _preview(self) -> Preview:
        try:
            return preview(self.change, hosts_to_protect(self.workspace))
        except SkillyardError as error:
            is_from_parts = isinstance(error, ConfigError) or error.code == "instructions_hidden"
            if is_from_parts and any(step.action == "added" for step in self.steps.values()):
                leave_out = "--skills-only leaves out commands, agents, plugins and instructions"
                error.help = f"{error.help}; or {leave_out}" if error.help else leave_out
            raise

    def _note_what_is_not_loaded(self, previewed: Preview) -> None:
        if paths := set(self._skill_files(job.key for job in self._unaudited)):
            found = previewed.impacts[self.workspace.host.id].after.local_registry.diagnostics
            self.change.notes += (f._replace(severity="warning") for f in found if f.path in paths)

    def _note_stale_copies(self) -> None:
        for mirror in mirror_folders(self.workspace.environment, globally=self.options.globally):
            copies = (os.path.join(mirror, key) for key in self.steps)
            if any(os.path.isdir(copy) and os.path.realpath(copy) == copy for copy in copies):
                problem = "copies are out of date"
                found = Diagnostic(
                    "mirror_behind", "warning", problem, mirror, help="run `skillyard sync`"
                )
                self.change.notes.append(found)

    def _apply(self, previewed: Preview) -> None:
        for entry, files in self._to_keep:
            self.pins.archive.keep(entry, files)
        if self.change.edits:
            apply(previewed)
            self.pins.archive.trim(self.installed.placements.dropped())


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
