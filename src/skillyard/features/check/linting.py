"""Runs every check over the whole set-up, or over the given paths."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from skillyard.core.host import Scan
from skillyard.core.skills.scanning import find_skill_files, walk_problem
from skillyard.core.view import View
from skillyard.errors import Diagnostic, FileError, Place
from skillyard.features.check.commands import check_command
from skillyard.features.check.fixes import FIXABLE, Fix, plan_fix
from skillyard.features.check.rules import check_rules
from skillyard.features.check.skill import check_skill
from skillyard.features.compare import every_host
from skillyard.features.rulebook import SPECIFICATION, unsilenced
from skillyard.formats import frontmatter
from skillyard.hosts import get_host
from skillyard.records.commands import Command
from skillyard.system.files import read_text
from skillyard.system.paths import is_within
from skillyard.system.walk import CLUTTER, Walk, files_below
from skillyard.workspace import Workspace

_COMMAND_FOLDERS = {"command", "commands"}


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
        _in_any_host(workspace, targets) if all_hosts else _findings(workspace.view, targets)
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


def _in_any_host(workspace: Workspace, targets: Sequence[str]) -> tuple[list[Diagnostic], int]:
    """Each finding once, with the hosts that it holds for unless it holds for all."""
    workspaces, count = every_host(workspace), 0
    hosts: dict[Diagnostic, list[str]] = {}
    for other in workspaces:
        found, skills = _findings(other.view, targets)
        count = max(count, skills)
        for finding in dict.fromkeys(found):
            hosts.setdefault(finding, []).append(other.host.title)
    return [
        f._replace(message=f"{', '.join(titles)}: {f.message}")
        if len(titles) < len(workspaces)
        else f
        for f, titles in hosts.items()
    ], count


def _findings(view: View, targets: Sequence[str]) -> tuple[list[Diagnostic], int]:
    found = list(_in_set_up(view))
    skills = [file.location for file in view.registry.files if not file.root.scan.every_file]
    if targets:
        found = [f for f in found if any(is_within(f.path or "", target) for target in targets)]
        skills = [path for target in targets for path in _skills_at(target, view, found)]
        known = {command.place.path for command in view.unchecked_setup.commands.values()}
        known |= {finding.path for finding in found}
        found += (
            f
            for target in targets
            for path in _commands_at(target)
            if path not in known
            for f in _command_file(path)
        )
    found += (finding for path in skills for finding in check_skill(path, view.host))
    return found, len(skills)


def _in_set_up(view: View) -> Iterator[Diagnostic]:
    yield from [
        *view.reader.fatal,
        *view.config_diagnostics,
        *view.registry.diagnostics,
    ]
    for note in view.instructions[1]:
        if note.code != "instruction_skipped":
            yield note._replace(severity="warning") if note.severity == "info" else note
    yield from check_rules(view)
    yield from _over_budget(view)
    for command in view.unchecked_setup.commands.values():
        yield from check_command(command)
    for other in view.host.shares_config_with:
        stops = View(get_host(other), view.environment).reader.fatal
        yield from (
            fault._replace(severity="warning") for fault in stops if fault.code == "v2_permissions"
        )


def _over_budget(view: View) -> Iterator[Diagnostic]:
    if view.reader.fatal or not view.setup.fit:
        return
    files = {file.location: file for file in view.registry.files}
    for skill in view.listing(view.setup.default_agent).all():
        is_dropped = skill.location in files and skill.hidden != files[skill.location].hidden
        if not skill.builtin and (reason := skill.hidden if is_dropped else skill.cut):
            help = "shorten descriptions, or disable what `skillyard cost` finds unused"
            yield Diagnostic("catalog_cut", "warning", reason, skill.location, help=help)


def _skills_at(target: str, view: View, found: list[Diagnostic]) -> list[str]:
    """Every skill at or below a path, wherever it is. Near misses are added to `found`."""
    folder, name = (target, None) if os.path.isdir(target) else os.path.split(target)
    is_root = any(
        root.path == folder and root.scan.flat_files for root in view.unchecked_setup.roots
    )
    walk = Walk(folder)
    paths, misses = find_skill_files(
        walk, Scan(depth=0 if name else 1_000, skipped=tuple(CLUTTER), flat_files=is_root)
    )
    elsewhere = {*_COMMAND_FOLDERS, "agent", "agents", "mode", "modes"}
    misses = [
        m
        for m in misses
        if m.severity == "error"
        or (m.code == "file_name" and elsewhere.isdisjoint((m.path or "").split(os.sep)))
    ]
    found += (
        f for f in [*misses, *map(walk_problem, walk.problems)] if is_within(f.path or "", target)
    )
    return [path for path in paths if is_within(path, target)]


def _commands_at(target: str) -> list[str]:
    def is_command(path: str) -> bool:
        folders = path.split(os.sep)[:-1]
        return (
            path.endswith(".md")
            and not _COMMAND_FOLDERS.isdisjoint(folders[-2:])
            and not {"skill", "skills"} & set(folders[-5:])
        )

    return list(filter(is_command, files_below(target) if os.path.isdir(target) else [target]))


def _command_file(path: str) -> list[Diagnostic]:
    try:
        body = frontmatter.parse(read_text(path), path).body.strip()
    except FileError as error:
        return [error.diagnostic(path)]
    return list(check_command(Command(body, Place(path, 1), None)))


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
                yield from filter(None, [plan_fix(path, workspace.host)])
