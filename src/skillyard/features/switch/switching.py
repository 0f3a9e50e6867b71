"""Turning skills off and on: plan the edit, judge it, write it, and ask the host."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Literal, NamedTuple

from skillyard.errors import ConfigError, Diagnostic, NotFoundError, SkillyardError, UsageError
from skillyard.features.switch.ledger import Ledger
from skillyard.features.switch.planning import Outcome, Plan
from skillyard.hosts.installed import installed_hosts
from skillyard.workspace import Workspace

Targets = Sequence[tuple[Workspace, Sequence[str]]]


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
    hosts = _hosts_with(workspace, ids) if all_hosts else [(workspace, ids)]
    return _switch(hosts, lambda plan, id: plan.disable(id, effect), dry_run, verify, project)


def enable(
    workspace: Workspace,
    *ids: str,
    dry_run: bool = False,
    verify: bool = True,
    project: bool = False,
    all_hosts: bool = False,
) -> Switched:
    """Remove the rule that `disable` added for each skill, and put back what it displaced."""
    hosts = _hosts_with(workspace, ids) if all_hosts else [(workspace, ids)]
    return _switch(hosts, Plan.enable, dry_run, verify, project)


def _hosts_with(workspace: Workspace, ids: Sequence[str]) -> Targets:
    """Each installed host, with those of the skills that it loads, under its own ids for them."""
    from skillyard.features.compare import compare_hosts

    if not installed_hosts(workspace.environment):
        raise SkillyardError("no host is on PATH", code="host_missing", help="name one with --host")
    workspace.refresh()
    compared, own = compare_hosts(workspace), dict[str, list[str]]()
    if stops := [fault for fault in compared.diagnostics if fault.severity == "error"]:
        raise ConfigError(
            f"{stops[0].place}: {stops[0].message}", help=stops[0].help, diagnostics=stops
        )
    for id in ids:
        rows = [row for row in compared.skills if id in (cell.id for cell in row.hosts.values())]
        if not rows:
            raise NotFoundError(f"no installed host loads a skill `{id}`")
        for host, cell in rows[0].hosts.items():
            own.setdefault(host, []).extend(filter(None, [cell.id]))
    return [(workspace.as_host(host), ids) for host, ids in own.items() if ids]


def _switch(
    hosts: Targets, step: Callable[[Plan, str], None], dry_run: bool, verify: bool, project: bool
) -> Switched:
    ledger = Ledger(hosts[0][0].environment)

    def planned(workspace: Workspace, ids: Sequence[str]) -> Plan:
        workspace.refresh()
        plan = Plan(workspace, ledger, project)
        for id in dict.fromkeys(ids):
            step(plan, id)
        return plan

    with ledger.reading() if dry_run else ledger.writing():
        plans, confirmed = [planned(*host) for host in hosts], []
        outcomes = tuple(outcome for plan in plans for outcome in plan.outcomes())
        with _all_or_none(ledger):
            for number, (workspace, ids) in enumerate([] if dry_run else hosts):
                # An earlier host may share this one's files, and have changed them.
                plan = plans[number] = planned(workspace, ids) if number else plans[0]
                if plan.changes:
                    confirmed.append(_carry_out(plan, ledger, workspace, verify))
    files = tuple(dict.fromkeys(new.path for plan in plans for _, new in plan.changes))
    return Switched(
        bool(confirmed),
        bool(files),
        "".join(dict.fromkeys(plan.diff() for plan in plans)),
        "host" if confirmed and all(confirmed) else "files",
        outcomes,
        files,
        tuple(dict.fromkeys(note for plan in plans for note in plan.notes)),
    )


def _carry_out(plan: Plan, ledger: Ledger, workspace: Workspace, verify: bool) -> bool:
    from skillyard.features.switch.verifying import verify_plan

    try:
        ledger.write(plan.changes)
        return verify_plan(plan, workspace, ask_host=verify)
    finally:
        workspace.refresh()


@contextmanager
def _all_or_none(ledger: Ledger) -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        undone = ledger.roll_back()
        if isinstance(error, SkillyardError) and undone:
            error.message += f"; {undone}"
            error.args = (error.message,)
        raise
    ledger.settle()
