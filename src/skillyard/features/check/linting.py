"""Runs every check over the whole set-up, or over the given paths."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from skillyard.core.view import View
from skillyard.errors import Diagnostic, FileError
from skillyard.features.accepted import AcceptedHere
from skillyard.features.check.copies import stand_ins_for_copies
from skillyard.features.check.findings import Findings, Scope, findings_of, installed_folders, is_in
from skillyard.features.check.fixes import FIXABLE, Fix, plan_fix
from skillyard.features.check.references import References
from skillyard.features.rulebook import SPECIFICATION, unsilenced
from skillyard.features.subjects import Words, sorted_words, subjects_of, unknown_word
from skillyard.features.writing import as_seen_by, changing, hosts_to_protect
from skillyard.system.environment import Environment
from skillyard.system.paths import is_within
from skillyard.workspace import Workspace

if TYPE_CHECKING:
    from skillyard.core.changes.change import Change


class Checked(NamedTuple):
    """`fixed` are the files that were fixed or, in a dry run, would be.

    `accepted` counts the findings that `skillyard.toml` has taken out of `diagnostics`.
    """

    diagnostics: tuple[Diagnostic, ...]
    skills: int
    fixable: int
    fixed: tuple[str, ...] = ()
    diff: str = ""
    hosts: tuple[str, ...] = ()
    accepted: int = 0


def check(
    workspace: Workspace,
    *paths: str | os.PathLike[str],
    strict: bool = False,
    ignore: Iterable[str] = (),
    fix: bool = False,
    dry_run: bool = False,
    all_hosts: bool = False,
) -> Checked:
    """Lint the set-up, or these files, folders and ids, for each host in use.

    With `fix`, make the safe edits first.
    """
    words = sorted_words(paths, workspace.environment)
    is_wanted = unsilenced(ignore, workspace.environment)

    def lint(words: Words) -> tuple[Checked, list[Fix]]:
        workspaces = _for_each_host(workspace, all_hosts=all_hosts)
        findings, in_every_copy = _in_any_host(workspaces, words, strict=strict)
        wanted = _in_order(filter(is_wanted, findings.diagnostics), strict=strict)
        fixes = list(_fixes(workspace.view, filter(is_wanted, in_every_copy), words.paths))
        accepted = AcceptedHere(workspace)
        found = accepted.left_of(wanted)
        hosts = tuple(each.host.id for each in workspaces)
        return Checked(
            found, findings.skills, len(fixes), hosts=hosts, accepted=accepted.count
        ), fixes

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

    return changing(workspace, mend, globally=False, dry_run=dry_run)


def _for_each_host(workspace: Workspace, *, all_hosts: bool) -> list[Workspace]:
    in_use = [as_seen_by(workspace, host) for host in workspace.hosts()]
    if not all_hosts:
        return in_use
    from skillyard.features.compare import every_host

    return every_host(workspace)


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


def _in_any_host(
    workspaces: Sequence[Workspace], words: Words, *, strict: bool
) -> tuple[Findings, list[Diagnostic]]:
    """Each finding once, with the hosts that it holds for unless it holds for all.

    Also gives them as they were found, in every copy of a file.
    """
    subjects = [subjects_of(other.view, words.ids) for other in workspaces]
    for id in words.ids:
        if all(id in named.unknown for named in subjects):
            raise unknown_word(id, workspaces[0].view)
    by_host: dict[str, list[Diagnostic]] = {}
    most_skills = 0
    references = References(workspaces[0].environment)
    for other, named in zip(workspaces, subjects, strict=True):
        scope = Scope(words.paths, named if words.ids else None, is_strict=strict)
        found, skills = findings_of(other.view, scope, references)
        most_skills = max(most_skills, skills)
        by_host[other.host.title] = found
    every = list(dict.fromkeys(finding for found in by_host.values() for finding in found))
    stand_ins = stand_ins_for_copies(every, workspaces[0].environment)
    hosts: dict[Diagnostic, list[str]] = {}
    for title, found in by_host.items():
        for finding in dict.fromkeys(stand_ins[each] for each in found):
            hosts.setdefault(finding, []).append(title)
    # That one host drops the file says more than that another repairs it.
    dropped = {(each.path, each.line) for each in hosts if each.code == "yaml_invalid"}
    merged = []
    for finding, titles in hosts.items():
        if finding.code == "yaml_repaired" and (finding.path, finding.line) in dropped:
            continue
        is_named = len(titles) == 1 and titles[0] in finding.message
        if len(titles) < len(workspaces) and not is_named:
            finding = finding._replace(message=f"{', '.join(titles)}: {finding.message}")
        merged.append(finding)
    return Findings(merged, most_skills), every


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
