"""`sync`: real copies of the shared skills, in the folder of a host that does not read them."""

from skillyard.core.changes.apply import apply
from skillyard.core.changes.change import Change
from skillyard.core.changes.preview import preview
from skillyard.core.lockfile import read_lock
from skillyard.features.share.mirror import Mirror
from skillyard.features.share.records import Options, Review, Shared
from skillyard.features.switch.ledger import Ledger
from skillyard.features.writing import changing, hosts_to_protect
from skillyard.hosts.folders import copy_folders
from skillyard.records.progress import Progress, no_progress
from skillyard.workspace import Workspace


def sync(
    workspace: Workspace,
    *,
    check: bool = False,
    globally: bool = False,
    dry_run: bool = False,
    yes: bool = False,
    review: Review | None = None,
    on_progress: Progress = no_progress,
) -> Shared:
    """Bring the copies up to date. One that was edited is reported and left alone.

    It brings no new text into the project, so it never asks for a review.
    """
    options = Options(
        globally=globally,
        dry_run=dry_run or check,
        is_check=check,
        yes=yes,
        review=review,
        on_progress=on_progress,
    )

    def sync_all(change: Change) -> Shared:
        environment = workspace.environment
        ledger = Ledger(change)
        locked = read_lock(environment.lock_path(globally))
        mirrors = [
            Mirror(workspace, ledger, copies, locked, options)
            for copies in copy_folders(environment, globally=globally)
        ]
        steps = [step for mirror in mirrors for step in mirror.sync()]
        previewed = preview(change, hosts_to_protect(workspace))
        if change.edits and not options.dry_run:
            apply(previewed)
        if not options.dry_run:
            for mirror in mirrors:
                mirror.restrict()
        is_change = any(step.action in ("copied", "removed") for step in steps)
        return Shared(is_change and not options.dry_run, tuple(steps), tuple(change.notes))

    return changing(workspace, sync_all, globally=globally, dry_run=options.dry_run)
