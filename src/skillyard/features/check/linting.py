"""Runs every check over the whole set-up, or over the given paths."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from skillyard.core.view import View
from skillyard.errors import Diagnostic, FileError
from skillyard.features.check.findings import Findings, Scope, findings_of, installed_folders, is_in
from skillyard.features.check.fixes import FIXABLE, Fix, plan_fix
from skillyard.features.compare import every_host
from skillyard.features.rulebook import SPECIFICATION, unsilenced
from skillyard.features.subjects import Words, sorted_words, subjects_of, unknown_word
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
    """Lint the set-up, or these files, folders and ids. With `fix`, make the safe edits first."""
    words = sorted_words(paths, workspace.environment)
    is_wanted = unsilenced(ignore, workspace.environment)

    def lint(words: Words) -> tuple[Checked, list[Fix]]:
        findings = _in_any_host(every_host(workspace) if all_hosts else [workspace], words)
        found = _in_order(filter(is_wanted, findings.diagnostics), strict=strict)
        fixes = list(_fixes(workspace.view, found, words.paths))
        return Checked(found, findings.skills, len(fixes)), fixes

    if not fix:
        result, _ = lint(words)
        return result

    def mend(change: "Change") -> Checked:
        result, fixes = lint(words)
        rules_diff = _carry_out(workspace, change, fixes, dry_run=dry_run)
        if fixes and not dry_run:
            workspace.refresh()
            moved = {fix.path: fix.new_path for fix in fixes}
            paths = [moved.get(path, path) for path in words.paths]
            result, _ = lint(_after_fixes(workspace.view, Words(paths, words.ids), fixes))
        return result._replace(
            diagnostics=(*change.notes, *result.diagnostics),
            fixed=tuple(fix.new_path for fix in fixes),
            diff="".join(fix.diff for fix in fixes) + rules_diff,
        )

    from skillyard.features.writing import changing

    return changing(workspace, mend, globally=False, dry_run=dry_run)


def _after_fixes(view: View, words: Words, fixes: Sequence[Fix]) -> Words:
    """A dropped skill went by its folder's name, and may load under another once it is mended."""
    unknown = subjects_of(view, words.ids).unknown
    if not unknown:
        return words
    ids = [id for id in words.ids if id not in unknown]
    return Words([*words.paths, *(fix.new_path for fix in fixes)], ids)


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


def _in_any_host(workspaces: Sequence[Workspace], words: Words) -> Findings:
    """Each finding once, with the hosts that it holds for unless it holds for all."""
    subjects = [subjects_of(other.view, words.ids) for other in workspaces]
    for id in words.ids:
        if all(id in named.unknown for named in subjects):
            raise unknown_word(id, workspaces[0].view)
    hosts: dict[Diagnostic, list[str]] = {}
    most_skills = 0
    for other, named in zip(workspaces, subjects, strict=True):
        found, skills = findings_of(other.view, Scope(words.paths, named if words.ids else None))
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
    paths = dict.fromkeys(f.path for f in found if f.path and f.code in FIXABLE)
    installed = installed_folders(view) if paths else []
    for path in paths:
        if is_in(path, installed) and not is_in(path, targets):
            continue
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
