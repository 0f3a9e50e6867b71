"""Turning skills off and on: plan the edit, judge it, write it, and ask the host."""

from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

from skillyard.errors import Diagnostic, SkillyardError, UsageError
from skillyard.switching.ledger import Ledger
from skillyard.switching.planning import Outcome, Plan
from skillyard.workspace import Workspace


class Switched(NamedTuple):
    """`changed` is False after a dry run, and `planned` says that a real one would write."""

    changed: bool
    planned: bool
    diff: str
    verified_by: Literal["host", "files"]
    skills: tuple[Outcome, ...]
    files: tuple[str, ...]
    diagnostics: tuple[Diagnostic, ...]


def disable(
    workspace: Workspace,
    *ids: str,
    effect: Literal["deny", "ask"] = "deny",
    dry_run: bool = False,
    verify: bool = True,
    project: bool = False,
) -> Switched:
    """Add one exact rule for each skill, to the global config or with `project` the project's.

    Nothing is written unless every rule would take effect and change no other verdict.
    """
    if effect not in ("deny", "ask"):
        raise UsageError(f"the effect must be `deny` or `ask`, not `{effect}`")
    return _switch(
        workspace, ids, lambda plan, id: plan.disable(id, effect), dry_run, verify, project
    )


def enable(
    workspace: Workspace,
    *ids: str,
    dry_run: bool = False,
    verify: bool = True,
    project: bool = False,
) -> Switched:
    """Remove the rule that `disable` added for each skill, and put back what it displaced."""
    return _switch(workspace, ids, Plan.enable, dry_run, verify, project)


def _switch(
    workspace: Workspace,
    ids: Iterable[str],
    step: Callable[[Plan, str], None],
    dry_run: bool,
    verify: bool,
    project: bool,
) -> Switched:
    ledger = Ledger(workspace.environment)
    with ledger.reading() if dry_run else ledger.writing():
        workspace.refresh()
        plan = Plan(workspace, ledger, project)
        for id in dict.fromkeys(ids):
            step(plan, id)
        outcomes, diff, by_host = plan.outcomes(), plan.diff(), False
        if plan.changes and not dry_run:
            by_host = _carry_out(plan, ledger, workspace, verify)
    return Switched(
        bool(plan.changes) and not dry_run,
        bool(plan.changes),
        diff,
        "host" if by_host else "files",
        outcomes,
        tuple(new.path for _, new in plan.changes),
        tuple(plan.notes),
    )


def _carry_out(plan: Plan, ledger: Ledger, workspace: Workspace, verify: bool) -> bool:
    from skillyard.switching.verifying import verify_plan

    try:
        ledger.write(plan.changes)
        by_host = verify_plan(plan, workspace, ask_host=verify)
    except BaseException as error:
        undone = ledger.roll_back()
        if isinstance(error, SkillyardError) and undone:
            error.message += f"; {undone}"
            error.args = (error.message,)
        raise
    finally:
        workspace.refresh()
    ledger.settle()
    return by_host
