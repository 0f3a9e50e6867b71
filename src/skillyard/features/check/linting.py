"""Runs every check over the whole set-up, or over the given paths."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from skillyard.core.view import View
from skillyard.errors import Diagnostic, FileError
from skillyard.features.check.findings import Findings, findings_of
from skillyard.features.check.fixes import FIXABLE, Fix, plan_fix
from skillyard.features.compare import every_host
from skillyard.features.rulebook import SPECIFICATION, unsilenced
from skillyard.system.environment import Environment
from skillyard.system.paths import is_within
from skillyard.workspace import Workspace

if TYPE_CHECKING:
    from skillyard.core.changes.change import Change


class Checked(NamedTuple):
    """`fixed` are the files that were fixed or, in a dry run, would be."""

    diagnostics: tuple[Diagnostic, ...]
    skills: int
    fixable: int
    fixed: tuple[str, ...] = ()
    diff: str = ""


def check(
    workspace: Workspace,
    *paths: str | os.PathLike[str],
    strict: bool = False,
    ignore: Iterable[str] = (),
    fix: bool = False,
    dry_run: bool = False,
    all_hosts: bool = False,
) -> Checked:
    """Lint the set-up, or these files and folders. With `fix`, make the safe edits first."""
    targets = workspace.environment.existing(paths)
    is_wanted = unsilenced(ignore, workspace.environment)

    def lint(targets: Sequence[str]) -> tuple[Checked, list[Fix]]:
        findings = (
            _in_any_host(workspace, targets) if all_hosts else findings_of(workspace.view, targets)
        )
        found = _in_order(filter(is_wanted, findings.diagnostics), strict=strict)
        fixes = list(_fixes(workspace.view, found, targets))
        return Checked(found, findings.skills, len(fixes)), fixes

    if not fix:
        result, _ = lint(targets)
        return result

    def mend(change: "Change") -> Checked:
        result, fixes = lint(targets)
        rules_diff = _carry_out(workspace, change, fixes, dry_run=dry_run)
        if fixes and not dry_run:
            workspace.refresh()
            moved = {fix.path: fix.new_path for fix in fixes}
            result, _ = lint([moved.get(target, target) for target in targets])
        return result._replace(
            diagnostics=(*change.notes, *result.diagnostics),
            fixed=tuple(fix.new_path for fix in fixes),
            diff="".join(fix.diff for fix in fixes) + rules_diff,
        )

    from skillyard.features.writing import changing

    return changing(workspace, mend, globally=False, dry_run=dry_run)


def _in_order(found: Iterable[Diagnostic], *, strict: bool) -> tuple[Diagnostic, ...]:
    ordered = sorted(
        dict.fromkeys(found), key=lambda finding: (finding.path or "", finding.line or 0)
    )
    if strict:
        return tuple(
            f._replace(severity="error") if f.code in SPECIFICATION else f for f in ordered
        )
    return tuple(ordered)


def _carry_out(workspace: Workspace, change: "Change", fixes: list[Fix], *, dry_run: bool) -> str:
    """Make the fixes as one change. Gives the diff of the rules that had to follow them."""
    from skillyard.core.changes.apply import apply
    from skillyard.core.changes.preview import preview
    from skillyard.features.switch.guards import follow_renames
    from skillyard.features.switch.ledger import Ledger
    from skillyard.features.writing import hosts_to_protect

    if not fixes:
        return ""
    for fix in fixes:
        fix.add_to(change)
    ledger = Ledger(change)
    follow_renames(ledger)
    previewed = preview(change, hosts_to_protect(workspace))
    if not dry_run:
        apply(previewed)
    return ledger.diff()


def _in_any_host(workspace: Workspace, targets: Sequence[str]) -> Findings:
    """Each finding once, with the hosts that it holds for unless it holds for all."""
    workspaces = every_host(workspace)
    hosts: dict[Diagnostic, list[str]] = {}
    most_skills = 0
    for other in workspaces:
        found, skills = findings_of(other.view, targets)
        most_skills = max(most_skills, skills)
        for finding in dict.fromkeys(found):
            hosts.setdefault(finding, []).append(other.host.title)
    merged = []
    for finding, titles in hosts.items():
        if len(titles) < len(workspaces):
            finding = finding._replace(message=f"{', '.join(titles)}: {finding.message}")
        merged.append(finding)
    return Findings(merged, most_skills)


def _fixes(view: View, found: Iterable[Diagnostic], targets: Sequence[str]) -> Iterator[Fix]:
    for path in dict.fromkeys(f.path for f in found if f.path and f.code in FIXABLE):
        if _is_pointed_at(path, targets, view.environment) and not view.quoting.withholds(path):
            with suppress(FileError):
                if fix := plan_fix(path, view):
                    yield fix


def _is_pointed_at(path: str, targets: Sequence[str], environment: Environment) -> bool:
    """A link must not turn a fix into a write somewhere that the user did not point at."""
    realpath = environment.files.realpath
    if any(is_within(realpath(path), realpath(target)) for target in targets):
        return True
    around = next((target for target in targets if is_within(path, target)), None)
    return not environment.leaves(around or environment.project_folder_of(path, "."), path)
