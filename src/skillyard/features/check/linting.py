"""Runs every check over the whole set-up, or over the given paths."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from skillyard.errors import Diagnostic, FileError
from skillyard.features.check.findings import Findings, findings_of
from skillyard.features.check.fixes import FIXABLE, Fix, plan_fix
from skillyard.features.compare import every_host
from skillyard.features.rulebook import SPECIFICATION, unsilenced
from skillyard.system.paths import is_within
from skillyard.workspace import Workspace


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
    targets, ignore = workspace.environment.existing(paths), list(ignore)
    found, count = (
        _in_any_host(workspace, targets) if all_hosts else findings_of(workspace.view, targets)
    )
    wanted = filter(unsilenced(ignore, workspace.environment), dict.fromkeys(found))
    found = sorted(wanted, key=lambda finding: (finding.path or "", finding.line or 0))
    if strict:
        found = [f._replace(severity="error") if f.code in SPECIFICATION else f for f in found]
    fixes = list(_fixes(workspace, found, targets))
    result = Checked(tuple(found), count, len(fixes))
    if fix and fixes and not dry_run:
        for edit in fixes:
            edit.apply()
        workspace.refresh()
        moved = {edit.path: edit.new_path for edit in fixes}
        result = check(
            workspace,
            *(moved.get(t, t) for t in targets),
            strict=strict,
            ignore=ignore,
            all_hosts=all_hosts,
        )
    return (
        result._replace(fixed=tuple(f.new_path for f in fixes), diff="".join(f.diff for f in fixes))
        if fix
        else result
    )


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


def _fixes(workspace: Workspace, found: list[Diagnostic], targets: Sequence[str]) -> Iterator[Fix]:
    environment = workspace.environment
    for path in dict.fromkeys(f.path for f in found if f.path and f.code in FIXABLE):
        # A link must not turn a fix into a write somewhere that the user did not point at.
        is_named = any(
            is_within(os.path.realpath(path), os.path.realpath(target)) for target in targets
        )
        project_folder = next(
            (t for t in targets if is_within(path, t)), None
        ) or environment.project_folder_of(path, ".")
        if is_named or not environment.leaves(project_folder, path):
            with suppress(FileError):
                yield from filter(None, [plan_fix(path, workspace.view.unchecked_setup.skills)])
