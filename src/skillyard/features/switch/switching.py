"""Turning skills off and on: plan the edit, judge it, write it, and ask the host."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Literal, NamedTuple

from skillyard.core.changes.apply import apply
from skillyard.core.changes.change import Change
from skillyard.core.changes.preview import preview
from skillyard.errors import ConfigError, Diagnostic, NotFoundError, SkillyardError, UsageError
from skillyard.features.switch.ledger import Ledger
from skillyard.features.switch.planning import Outcome, Plan
from skillyard.features.switch.verifying import verify_plan
from skillyard.features.writing import changing
from skillyard.hosts.installed import installed_hosts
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
    all_hosts: bool = False,
) -> Switched:
    """Add one exact rule for each skill, to the global config or with `project` the project's.

    Nothing is written unless every rule would take effect and change no other verdict.
    """
    if effect not in ("deny", "ask"):
        raise UsageError(f"the effect must be `deny` or `ask`, not `{effect}`")
    request = _Request(
        ids, partial(Plan.disable, effect=effect), dry_run, verify, project, all_hosts
    )
    return _switch(workspace, request)


def enable(
    workspace: Workspace,
    *ids: str,
    dry_run: bool = False,
    verify: bool = True,
    project: bool = False,
    all_hosts: bool = False,
) -> Switched:
    """Remove the rule that `disable` added for each skill, and put back what it displaced."""
    return _switch(workspace, _Request(ids, Plan.enable, dry_run, verify, project, all_hosts))


class _Request(NamedTuple):
    ids: Sequence[str]
    step: Callable[[Plan, str], None]
    dry_run: bool
    verify: bool
    project: bool
    all_hosts: bool


def _switch(workspace: Workspace, request: _Request) -> Switched:
    work = partial(_carry_out, workspace, request)
    return changing(workspace, work, globally=not request.project, dry_run=request.dry_run)


def _carry_out(workspace: Workspace, request: _Request, change: Change) -> Switched:
    ledger = Ledger(change)
    targets = (
        _in_each_host(workspace, request.ids) if request.all_hosts else [(workspace, request.ids)]
    )
    plans = []
    for host_workspace, ids in targets:
        plan = Plan(host_workspace, ledger, project=request.project)
        for id in dict.fromkeys(ids):
            request.step(plan, id)
        plans.append(plan)
    # Hosts may share a file, so the outcomes are known only once all have had their turn.
    outcomes = tuple(outcome for plan in plans for outcome in plan.outcomes())
    previewed = preview(change, (plan.workspace.host for plan in plans))
    files = tuple(ledger.edited)
    confirmations: list[bool] = []

    def confirm() -> None:
        touched = (plan for plan in plans if plan.has_edits)
        confirmations.extend(verify_plan(plan, ask_host=request.verify) for plan in touched)

    changed = bool(files) and not request.dry_run
    if changed:
        apply(previewed, confirm)
    return Switched(
        changed=changed,
        planned=bool(files),
        diff=ledger.diff(),
        verified_by="host" if confirmations and all(confirmations) else "files",
        skills=outcomes,
        files=files,
        diagnostics=tuple(dict.fromkeys(change.notes)),
    )


def _in_each_host(
    workspace: Workspace, ids: Sequence[str]
) -> list[tuple[Workspace, Sequence[str]]]:
    """Each installed host, with those of the skills that it loads, under its own ids for them."""
    from skillyard.features.compare import compare_hosts

    if not installed_hosts(workspace.environment):
        raise SkillyardError("no host is on PATH", code="host_missing", help="name one with --host")
    compared = compare_hosts(workspace)
    if faults := [fault for fault in compared.diagnostics if fault.severity == "error"]:
        first = faults[0]
        raise ConfigError(f"{first.place}: {first.message}", help=first.help, diagnostics=faults)
    own_ids: dict[str, list[str]] = {}
    for id in ids:
        rows = [row for row in compared.skills if id in (cell.id for cell in row.hosts.values())]
        if not rows:
            raise NotFoundError(f"no installed host loads a skill `{id}`")
        for host, cell in rows[0].hosts.items():
            if cell.id:
                own_ids.setdefault(host, []).append(cell.id)
    return [(workspace.as_host(host), ids) for host, ids in own_ids.items()]
