"""Turning items off and on: plan the edit, judge it, write it, and ask the host."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Literal, NamedTuple

from skillyard.core.changes.apply import apply
from skillyard.core.changes.change import Change
from skillyard.core.changes.preview import preview
from skillyard.core.host import Host
from skillyard.core.lookup import kinds_named
from skillyard.errors import ConfigError, Diagnostic, SkillyardError, UsageError
from skillyard.features.switch.host_plan import HostPlan
from skillyard.features.switch.ledger import Ledger
from skillyard.features.switch.outcomes import ItemOutcome, Skipped
from skillyard.features.switch.planning import Outcome
from skillyard.features.switch.targets import Finder, Target, in_every_host
from skillyard.features.switch.verifying import verify_plan
from skillyard.features.writing import changing
from skillyard.hosts import get_host
from skillyard.hosts.installed import installed_hosts
from skillyard.records.items import Kind
from skillyard.records.rules import Effect
from skillyard.workspace import Workspace


class Switched(NamedTuple):
    """`changed` is False after a dry run, and `planned` says that a real one would write.

    `items` has every kind, and `skills` has the skills with their rules. `hosts` are those that
    the edit is for, and `confirmed_by` those whose real program confirmed all of it.
    """

    changed: bool
    planned: bool
    diff: str
    verified_by: Literal["host", "files"]
    skills: tuple[Outcome, ...]
    files: tuple[str, ...]
    diagnostics: tuple[Diagnostic, ...]
    items: tuple[ItemOutcome, ...]
    skipped: tuple[Skipped, ...]
    hosts: tuple[str, ...]
    confirmed_by: tuple[str, ...]


def disable(
    workspace: Workspace,
    *ids: str,
    kind: str | Iterable[str] | None = None,
    effect: Literal["deny", "ask"] = "deny",
    dry_run: bool = False,
    verify: bool = True,
    project: bool = False,
    all_hosts: bool = False,
) -> Switched:
    """Turn skills, plugins, subagents or MCP servers off, by id or by pattern.

    Each gets one exact switch, in the global config or with `project` the project's. Nothing is
    written unless every switch would take effect and change no other verdict. `kind` is needed
    only where an id is ambiguous.
    """
    if effect not in ("deny", "ask"):
        raise UsageError(f"the effect must be `deny` or `ask`, not `{effect}`")
    request = _Request(ids, _kinds(kind), effect, dry_run, verify, project, all_hosts)
    return _switch(workspace, request)


def enable(
    workspace: Workspace,
    *ids: str,
    kind: str | Iterable[str] | None = None,
    dry_run: bool = False,
    verify: bool = True,
    project: bool = False,
    all_hosts: bool = False,
) -> Switched:
    """Undo what `disable` wrote for each item, or else turn the host's own switch on."""
    request = _Request(ids, _kinds(kind), "allow", dry_run, verify, project, all_hosts)
    return _switch(workspace, request)


class _Request(NamedTuple):
    words: Sequence[str]
    kinds: Sequence[Kind]
    effect: Effect
    dry_run: bool
    verify: bool
    project: bool
    all_hosts: bool


def _kinds(kind: str | Iterable[str] | None) -> Sequence[Kind]:
    return kinds_named([kind] if isinstance(kind, str) else kind or ())


def _switch(workspace: Workspace, request: _Request) -> Switched:
    work = partial(_carry_out, workspace, request)
    return changing(workspace, work, globally=not request.project, dry_run=request.dry_run)


def _carry_out(workspace: Workspace, request: _Request, change: Change) -> Switched:
    ledger = Ledger(change)
    plans = _plans(workspace, request, ledger)
    # Hosts may share a file, so the outcomes are known only once all have had their turn.
    items = tuple(outcome for plan in plans for outcome in plan.outcomes())
    skills = tuple(outcome for plan in plans for outcome in plan.skill_outcomes)
    skipped = tuple(each for plan in plans for each in plan.skipped)
    touched = [plan for plan in plans if plan.has_edits]
    _report_skipped(skipped, change, is_everything=not items)
    previewed = preview(change, (host for plan in plans for host in _readers(plan)))
    files = tuple(ledger.edited)
    confirmed: list[str] = []

    def confirm() -> None:
        for plan in touched:
            if verify_plan(plan, change, ask_host=request.verify):
                confirmed.append(plan.workspace.host.id)

    changed = bool(files) and not request.dry_run
    if changed:
        apply(previewed, confirm)
    return Switched(
        changed=changed,
        planned=bool(files),
        diff=ledger.diff(),
        verified_by="host" if confirmed and len(confirmed) == len(touched) else "files",
        skills=skills,
        files=files,
        diagnostics=tuple(dict.fromkeys(change.notes)),
        items=items,
        skipped=skipped,
        hosts=tuple(plan.workspace.host.id for plan in touched),
        confirmed_by=tuple(confirmed),
    )


def _plans(workspace: Workspace, request: _Request, ledger: Ledger) -> list[HostPlan]:
    workspaces = _installed(workspace) if request.all_hosts else [workspace]
    finders = [Finder(each, ledger, request.kinds, project=request.project) for each in workspaces]
    targets: dict[Finder, list[Target]] = {finder: [] for finder in finders}
    is_enabling = request.effect == "allow"
    for word in request.words:
        if request.all_hosts:
            by_host = in_every_host(finders, word, with_gone=is_enabling)
        else:
            by_host = [finders[0].require(word, with_gone=is_enabling)]
        _require_switch([target for found in by_host for target in found], request.effect)
        for finder, found in zip(finders, by_host, strict=True):
            targets[finder] += found
    plans = []
    for finder in filter(targets.get, finders):
        plan = HostPlan(finder.workspace, ledger, request.effect, project=request.project)
        plan.switch(targets[finder])
        plans.append(plan)
    return plans


def _installed(workspace: Workspace) -> list[Workspace]:
    """Raises if a host's config has a fault, since what that host loads is then unknown."""
    hosts = installed_hosts(workspace.environment)
    if not hosts:
        raise SkillyardError("no host is on PATH", code="host_missing", help="name one with --host")
    workspaces = [workspace if id == workspace.host.id else workspace.as_host(id) for id in hosts]
    for each in workspaces:
        found = [*each.view.reader.fatal, *each.view.config_diagnostics]
        if faults := [fault for fault in found if fault.severity == "error"]:
            message = f"{faults[0].place}: {each.host.title}: {faults[0].message}"
            raise ConfigError(message, help=faults[0].help, diagnostics=faults)
    return workspaces


def _require_switch(targets: Sequence[Target], effect: Effect) -> None:
    """Each word must stand for something that can be switched, in at least one host."""
    refusals = [target.refusal_for(effect) for target in targets]
    if all(refusals):
        first, *others = filter(None, refusals)
        first.diagnostics += (_warning(each.code, each.message, each.help) for each in others)
        raise first


def _report_skipped(skipped: Sequence[Skipped], change: Change, *, is_everything: bool) -> None:
    warnings = [_warning(each.code, each.reason, each.help) for each in skipped]
    if skipped and is_everything:
        first = skipped[0]
        raise SkillyardError(first.reason, code=first.code, help=first.help, diagnostics=warnings)
    change.notes += warnings


def _warning(code: str, problem: str, help: str | None) -> Diagnostic:
    return Diagnostic(code, "warning", problem, help=help)


def _readers(plan: HostPlan) -> list[Host]:
    """A skill's rule has already been judged for the other hosts that read its file."""
    other_readers = plan.others.switches.editor.other_readers if plan.others else ()
    return [plan.workspace.host, *map(get_host, other_readers)]
