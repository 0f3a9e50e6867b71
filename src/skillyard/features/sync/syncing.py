"""`sync`: gives each host in use the skills and other items that were written for another."""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from skillyard.core.changes.apply import apply
from skillyard.core.changes.change import Change
from skillyard.core.changes.preview import Preview, preview
from skillyard.core.lockfile import read_lock
from skillyard.core.lookup import kinds_named
from skillyard.core.project_settings import SyncSettings, sync_settings
from skillyard.errors import Diagnostic, UsageError
from skillyard.features.share.mirror import Mirror
from skillyard.features.share.records import Options, Review, Step
from skillyard.features.switch.ledger import Ledger
from skillyard.features.sync.record import Record
from skillyard.features.sync.world import World, hosts_with_files
from skillyard.features.writing import changing, hosts_to_protect
from skillyard.formats import wildcard
from skillyard.hosts import CHECKED_HOSTS, HOSTS
from skillyard.hosts.folders import copy_folders
from skillyard.records.items import NOUNS, Kind
from skillyard.records.progress import Progress, no_progress
from skillyard.system.paths import ancestors, is_within, relative
from skillyard.workspace import Workspace

if TYPE_CHECKING:
    from skillyard.features.sync.table import Row


class Synced(NamedTuple):
    """`table` is what each host in use now has. `confirmed` are the real hosts that were asked.

    A diagnostic at error level names a copy that was left as it is.
    """

    changed: bool
    items: tuple[Step, ...]
    diagnostics: tuple[Diagnostic, ...]
    table: "tuple[Row, ...]"
    confirmed: tuple[str, ...]


def sync(
    workspace: Workspace,
    *,
    kinds: Iterable[str] = (),
    check: bool = False,
    verify: bool = True,
    globally: bool = False,
    dry_run: bool = False,
    yes: bool = False,
    review: Review | None = None,
    on_progress: Progress = no_progress,
) -> Synced:
    """Bring the copies up to date. One that was edited is reported and left alone.

    Without `kinds`, here or in `skillyard.toml`, it copies the shared skills for the hosts that do
    not read them. It brings no new text into the project, so it never asks for a review.
    """
    options = Options(
        globally=globally,
        dry_run=dry_run or check,
        is_check=check,
        yes=yes,
        review=review,
        on_progress=on_progress,
    )
    environment = workspace.environment
    settings = SyncSettings() if globally else sync_settings(environment, ["all", *NOUNS])
    named = kinds_named([kinds] if isinstance(kinds, str) else kinds) or kinds_named(settings.kinds)
    if named and not globally and is_within(environment.real_home, environment.project):
        raise UsageError(
            "this folder holds your own set-up, and is no project", help="add --global"
        )

    def sync_all(change: Change) -> Synced:
        return _Sync(workspace, change, options, named, settings.skipped).run(verify=verify)

    return changing(workspace, sync_all, globally=globally, dry_run=options.dry_run)


class _Sync:
    def __init__(
        self,
        workspace: Workspace,
        change: Change,
        options: Options,
        kinds: Sequence[Kind],
        skipped: Sequence[str],
    ) -> None:
        self._workspace = workspace
        self._change = change
        self._options = options
        self._kinds = kinds
        self._skipped = skipped
        in_use = workspace.hosts(globally=options.globally) if kinds else []
        self._in_use = sorted(in_use, key=lambda host: list(HOSTS).index(host.id))
        self._world = World(change, globally=options.globally)
        workspace.require_inside(
            os.path.dirname(workspace.environment.skills_folder(options.globally))
        )
        self._record = Record(self._world)
        self._mirrors = list(self._open_mirrors())

    def run(self, *, verify: bool) -> Synced:
        change = self._change
        options = self._options
        if self._record.copies:
            from skillyard.features.sync.doubts import release_adopted

            change.notes += release_adopted(self._world, self._record)
        steps = self._mirror_skills()
        table: list[Row] = []
        if self._kinds or any(each.key.kind == "skill" for each in self._record.copies.values()):
            carried, table = self._carry()
            steps += carried
        self._record.save()
        previewed = preview(change, [*self._in_use, *hosts_to_protect(self._workspace)])
        confirmed: list[str] = []
        if change.edits and not options.dry_run:
            confirmed = self._apply(previewed, table if verify else [])
        if not options.dry_run:
            for mirror in self._mirrors:
                mirror.restrict()
        is_change = any(step.action in ("copied", "removed") for step in steps)
        notes = tuple(dict.fromkeys(change.notes))
        return Synced(
            is_change and not options.dry_run, tuple(steps), notes, tuple(table), tuple(confirmed)
        )

    def _apply(self, previewed: Preview, to_prove: "list[Row]") -> list[str]:
        """Gives the hosts that confirmed it."""
        if not to_prove:
            apply(previewed)
            return []
        from skillyard.features.sync.proving import Proof

        proof = Proof(self._workspace, self._world, to_prove)
        apply(previewed, proof.obtain)
        return proof.confirmed

    def _open_mirrors(self) -> Iterator[Mirror]:
        environment = self._workspace.environment
        globally = self._options.globally
        ledger = Ledger(self._change)
        locked = read_lock(environment.lock_path(globally))
        ids = [host.id for host in self._in_use]
        among = dict.fromkeys([*ids, *hosts_with_files(self._world)] if ids else CHECKED_HOSTS)
        for copies in copy_folders(environment, globally=globally, among=among):
            if not self._kinds or copies.host in ids or Mirror.is_kept(copies):
                yield Mirror(self._workspace, ledger, copies, locked, self._options)

    def _mirror_skills(self) -> list[Step]:
        if self._kinds and "skill" not in self._kinds:
            return []
        shared = os.path.realpath(self._workspace.environment.skills_folder(self._options.globally))
        paths = (self._change.disk.realpath(spot.path) for spot in self._record.copies)
        ours = {
            path.removeprefix(shared).split(os.sep)[1] for path in paths if is_within(path, shared)
        }
        if self._skipped:
            names = self._world.start.files.names(shared)
            ours.update(
                name for name in names if self._is_skipped(os.path.join(shared, name), name)
            )
        return [step for mirror in self._mirrors for step in mirror.sync(apart_from=ours)]

    def _is_skipped(self, path: str, name: str) -> bool:
        if not self._skipped:
            return False
        top = self._change.top
        # A folder's name stands for all that is in it.
        paths = [relative(step, top) for step in ancestors(path, top)[:-1]]
        patterns = (pattern.removeprefix("./").rstrip("/") for pattern in self._skipped)
        return any(wildcard.matches(each, text) for each in patterns for text in (name, *paths))

    def _is_mirrored(self, path: str) -> bool:
        return any(mirror.holds(path) for mirror in self._mirrors)

    def _carry(self) -> "tuple[list[Step], list[Row]]":
        from skillyard.features.sync.carrying import Carrying, Request
        from skillyard.features.sync.table import Table

        options = self._options
        needs_trust = not (options.globally or options.is_check)
        kinds = self._kinds or ["skill"]
        request = Request(kinds, self._in_use, self._is_skipped, self._is_mirrored, needs_trust)
        carried = Carrying(self._workspace, self._world, self._record, request).carry()
        if options.is_check:
            self._change.notes += filter(None, map(_drift, carried.steps))
        if len(self._in_use) == 1:
            problem = f"only {self._in_use[0].title} is in use"
            help = "name others with --host, or under `hosts` in skillyard.toml"
            self._change.notes.append(Diagnostic("one_host", "info", problem, help=help))
        return carried.steps, Table(carried, self._world, request).rows() if self._kinds else []


def _drift(step: Step) -> Diagnostic | None:
    problems = {"copied": "is missing or out of date", "removed": "is no longer wanted"}
    if step.action not in problems:
        return None
    problem = f"this copy {problems[step.action]}"
    return Diagnostic("drift", "error", problem, step.path, help="run `sync` without --check")
