"""Takes a planned installation through the audit, its rules and the review, and onto the disk."""

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

from skillyard.core.changes.apply import apply
from skillyard.core.changes.preview import Preview, preview
from skillyard.core.lockfile import kind_of
from skillyard.errors import ConfigError, Diagnostic, SkillyardError
from skillyard.features.rulebook import unsilenced
from skillyard.features.share import review
from skillyard.features.share.installation import Installation, Unaudited
from skillyard.features.share.placements import forget_vanished
from skillyard.features.share.records import Shared
from skillyard.features.switch.guards import follow_renames, guard, restore_guards
from skillyard.features.writing import hosts_to_protect
from skillyard.hosts.folders import mirror_folders
from skillyard.records.skills import SKILL_FILE
from skillyard.system.parallel import in_parallel

if TYPE_CHECKING:
    from skillyard.features.audit.auditing import Audited


def finish(work: Installation) -> Shared:
    change = work.change
    options = work.options
    _audit(work)
    work.installed.save_lock()
    if change.edits or work.guarded:
        review.require_clean_audit(list(work.steps.values()), options, change)
        _add_rules(work)
    is_change = bool(change.edits)
    work.installed.placements.save()
    previewed = _preview(work)
    if is_change:
        _note_what_is_not_loaded(work, previewed)
        _note_stale_copies(work)
        _note_missing_copies(work)
    if not options.dry_run:
        if is_change:
            review.require_agreement(list(work.steps.values()), options, change)
        _apply(work, previewed)
    return Shared(
        is_change and not options.dry_run,
        tuple(work.steps.values()),
        tuple(change.notes),
        tuple(work.left),
    )


def _audit(work: Installation) -> None:
    is_wanted = unsilenced((), work.workspace.environment)

    def audit(job: Unaudited) -> "Audited":
        return review.audited(job.key, work.installed.slot(job.key), job.old, job.new, is_wanted)

    for done, result in enumerate(in_parallel(audit, work.unaudited), start=1):
        work.steps[result.name] = work.steps[result.name]._replace(audit=result)
        work.options.on_progress(done, len(work.unaudited))


def _add_rules(work: Installation) -> None:
    """Keep renamed skills held back, and hold back those that nobody has looked at."""
    follow_renames(work.ledger)
    options = work.options
    for key, step in work.steps.items():
        is_new = bool(step.audit) or step.action == "installed"
        has_findings = bool(step.audit and step.audit.findings)
        if (options.ask and is_new) or (options.yes and has_findings):
            work.guarded.add(key)
    if paths := _skill_files(work, work.guarded):
        guard(work.workspace, work.ledger, paths, globally=options.globally)
    for key, hosts in work.earlier_guards.items():
        path = work.installed.slot(key).locate(SKILL_FILE)
        restore_guards(work.workspace, work.ledger, path, hosts, globally=options.globally)
    if rules_diff := work.ledger.diff():
        # The rules of all items share one file, so its diff is shown once.
        moved = [s for s in work.steps.values() if s.action not in ("unchanged", "pinned")]
        *_, step = moved or work.steps.values()
        work.steps[step.name] = step._replace(diff=step.diff + rules_diff)


def _skill_files(work: Installation, keys: Iterable[str]) -> list[str]:
    skills = (key for key in sorted(keys) if kind_of(key) == "skill")
    return [work.installed.slot(key).locate(SKILL_FILE) for key in skills]


def _preview(work: Installation) -> Preview:
    try:
        return preview(work.change, hosts_to_protect(work.workspace))
    except SkillyardError as error:
        is_from_parts = isinstance(error, ConfigError) or error.code == "instructions_hidden"
        if is_from_parts and any(step.action == "added" for step in work.steps.values()):
            leave_out = "--skills-only leaves out commands, agents, plugins and instructions"
            error.help = f"{error.help}; or {leave_out}" if error.help else leave_out
        raise


def _note_what_is_not_loaded(work: Installation, previewed: Preview) -> None:
    if paths := set(_skill_files(work, [job.key for job in work.unaudited])):
        found = previewed.impacts[work.workspace.host.id].after.local_registry.diagnostics
        work.change.notes += (f._replace(severity="warning") for f in found if f.path in paths)


def _note_stale_copies(work: Installation) -> None:
    for mirror in mirror_folders(work.workspace.environment, globally=work.options.globally):
        copies = (os.path.join(mirror, key) for key in work.steps)
        if any(os.path.isdir(copy) and os.path.realpath(copy) == copy for copy in copies):
            problem = "copies are out of date"
            _suggest_sync(work, mirror, problem)


def _note_missing_copies(work: Installation) -> None:
    """For a chosen host that gets a skill only by `sync`."""
    host = work.workspace.host
    environment = work.workspace.environment
    globally = work.options.globally
    mirror = host.editor(environment).folder("skill", globally=globally)
    if mirror is None or mirror not in mirror_folders(environment, globally=globally):
        return
    skills = (
        key for key in work.steps if kind_of(key) == "skill" and key in work.installed.entries
    )
    if any(_lacks_copy(work, key, mirror) for key in skills):
        _suggest_sync(work, mirror, f"{host.title} reads skills from here, and has no copy yet")


def _suggest_sync(work: Installation, mirror: str, problem: str) -> None:
    help = "run `skillyard sync --global`" if work.options.globally else "run `skillyard sync`"
    work.change.notes.append(Diagnostic("mirror_behind", "warning", problem, mirror, help=help))


def _lacks_copy(work: Installation, key: str, mirror: str) -> bool:
    copy = os.path.join(mirror, key)
    is_linked = os.path.realpath(copy) == os.path.realpath(work.installed.path(key))
    return not is_linked and not os.path.exists(copy)


def _apply(work: Installation, previewed: Preview) -> None:
    for entry, files in work.to_keep:
        work.pins.archive.keep(entry, files)
    if work.change.edits:
        apply(previewed)
        forgotten = forget_vanished(work.workspace.environment)
        work.pins.archive.trim(work.installed.placements.dropped() | forgotten)
