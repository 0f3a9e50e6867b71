"""Takes a planned installation through the audit, its rules and the review, and onto the disk."""

from skillyard.core.changes.apply import apply
from skillyard.core.changes.preview import Preview, preview
from skillyard.errors import ConfigError, SkillyardError
from skillyard.features.accepting import forget_outdated, record_accepted
from skillyard.features.share import review
from skillyard.features.share.installation import Installation
from skillyard.features.share.placements import forget_vanished
from skillyard.features.share.records import Shared
from skillyard.features.share.serving import Serving
from skillyard.features.share.unmet import unmet_needs
from skillyard.features.switch.guards import follow_renames, restore_guards
from skillyard.features.writing import hosts_to_protect
from skillyard.formats.urls import without_secrets
from skillyard.records.skills import SKILL_FILE


def finish(work: Installation) -> Shared:
    change = work.change
    options = work.options
    serving = Serving(work)
    for key, audited in work.audit(work.unaudited).items():
        work.steps[key] = work.steps[key]._replace(audit=audited)
    work.installed.save_lock()
    serving.plan_copies()
    change.notes += unmet_needs(work)
    if change.edits or work.guarded:
        review.require_clean_audit(list(work.steps.values()), options, change)
        _add_rules(work, serving)
    if change.edits and not options.globally:
        _keep_accepted_findings(work)
    is_change = bool(change.edits)
    work.installed.placements.save()
    previewed = _preview(work, serving)
    effects = serving.effects(previewed) if is_change and not options.is_check else ()
    if not options.dry_run:
        if is_change:
            review.require_agreement(list(work.steps.values()), options, change)
        _apply(work, previewed)
        serving.restrict_copies()
    return Shared(
        is_change and not options.dry_run,
        tuple(work.steps.values()),
        tuple(change.notes),
        tuple(work.left),
        effects,
    )


def _keep_accepted_findings(work: Installation) -> None:
    """`audit` then passes what the user has agreed to, until that changes."""
    forget_outdated(work.change)
    for step in work.steps.values():
        errors = [f for f in step.audit.findings if f.severity == "error"] if step.audit else []
        if errors and work.options.accept_risk:
            reason = (
                f"Installed with --accept-risk from {without_secrets(step.source or step.name)}"
            )
            record_accepted(work.change, errors, reason)


def _add_rules(work: Installation, serving: Serving) -> None:
    """Keep renamed skills held back, and hold back those that nobody has looked at."""
    follow_renames(work.ledger)
    options = work.options
    for key, step in work.steps.items():
        is_new = bool(step.audit) or step.action == "installed"
        has_findings = bool(step.audit and step.audit.findings)
        if (options.ask and is_new) or (options.yes and has_findings):
            work.guarded.add(key)
    serving.guard(work.guarded)
    for key, hosts in work.earlier_guards.items():
        path = work.installed.slot(key).locate(SKILL_FILE)
        restore_guards(work.workspace, work.ledger, path, hosts, globally=options.globally)
    if rules_diff := work.ledger.diff():
        # The rules of all items share one file, so its diff is shown once.
        moved = [s for s in work.steps.values() if s.action not in ("unchanged", "pinned")]
        *_, step = moved or work.steps.values()
        work.steps[step.name] = step._replace(diff=step.diff + rules_diff)


def _preview(work: Installation, serving: Serving) -> Preview:
    try:
        return preview(work.change, [*serving.hosts, *hosts_to_protect(work.workspace)])
    except SkillyardError as error:
        is_from_parts = isinstance(error, ConfigError) or error.code == "instructions_hidden"
        if is_from_parts and any(step.action == "added" for step in work.steps.values()):
            leave_out = "--skills-only leaves out commands, agents, plugins and instructions"
            error.help = f"{error.help}; or {leave_out}" if error.help else leave_out
        raise


def _apply(work: Installation, previewed: Preview) -> None:
    for entry, files in work.to_keep:
        work.pins.archive.keep(entry, files)
    if work.change.edits:
        apply(previewed)
        forgotten = forget_vanished(work.workspace.environment)
        work.pins.archive.trim(work.installed.placements.dropped() | forgotten)
