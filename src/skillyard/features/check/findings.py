"""Runs every check for one host, over the whole set-up or over the given paths."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from skillyard.core.census import Census
from skillyard.core.inventory import Inventory
from skillyard.core.later import Nested, lower_cased, read_later
from skillyard.core.skills.search import SkillSearch, walk_problem
from skillyard.core.view import View
from skillyard.errors import Diagnostic, FileError, Place
from skillyard.features.check.commands import check_command, check_commands
from skillyard.features.check.items import check_items
from skillyard.features.check.references import IsSettled, References
from skillyard.features.check.rules import check_rules
from skillyard.features.check.skill import check_skill
from skillyard.features.subjects import Subjects, plugin_folders
from skillyard.formats import frontmatter
from skillyard.records.commands import Command
from skillyard.records.items import Item
from skillyard.records.skills import SKILL_FILE, Scan, SkillFile
from skillyard.system.paths import ancestors, is_within
from skillyard.system.walk import CLUTTER, Walk, files_below

_SKILL_FOLDERS = {"skill", "skills"}
_COMMAND_FOLDERS = {"command", "commands"}
# A file with a description in one of these is no misnamed skill.
_DEFINITION_FOLDERS = {*_COMMAND_FOLDERS, "agent", "agents", "mode", "modes"}
# What concerns the user even in a plugin's files, since switching the plugin off mends it.
_NOT_STYLE = ("catalog_cut", "collision", "item_dropped")


class Scope(NamedTuple):
    """What to check: these paths and subjects or, with neither, the whole set-up.

    A caller that knows the `nested` folders which may hold instructions spares a walk for them.
    It may also do without the lint of the `unlinted` skills, and the references of settled texts.
    """

    paths: Sequence[str] = ()
    subjects: Subjects | None = None
    nested: Nested | None = None
    unlinted: Collection[str] = ()
    is_settled: IsSettled | None = None
    is_strict: bool = False


class Findings(NamedTuple):
    diagnostics: list[Diagnostic]
    skills: int


def findings_of(view: View, scope: Scope, references: References | None = None) -> Findings:
    references = references or References(view.environment)
    if scope.paths or scope.subjects:
        if _has_only_skills(view, scope):
            scope = scope._replace(nested={})
        found, skills = _in_scope(view, scope)
        linted = skills
        is_wanted = _inside([*scope.paths, *linted])
    else:
        installed = installed_folders(view)
        is_wanted = _anywhere
        every = _in_set_up(view, scope.nested, is_wanted)
        found = [f for f in every if not _is_style(f) or not is_in(f.path, installed)]
        skills = _skills(view)
        linted = linted_skills(view)
    for path in linted:
        if path not in scope.unlinted:
            found += check_skill(path, view, is_strict=scope.is_strict)
    documents = references.documents(view, linted, scope.nested)
    found += references.check(documents, is_wanted, scope.is_settled)
    return Findings(view.quoting.findings(found), len(skills))


def linted_skills(view: View) -> list[str]:
    """The skill files that a check of the whole set-up lints."""
    if installed := installed_folders(view):
        return [path for path in _skills(view) if not is_in(path, installed)]
    return _skills(view)


def _skills(view: View) -> list[str]:
    return [file.location for file in view.registry.files if file.root.kind == "skill"]


def installed_folders(view: View) -> list[str]:
    """The folders of the plugins that are someone else's work, and that an update replaces."""
    folders = plugin_folders(Inventory(view).beside_catalog("plugin")).values()
    return [folder for folder in folders if not view.environment.project_folder_of(folder)]


def is_in(path: str | None, folders: Iterable[str]) -> bool:
    return any(is_within(path or "", folder) for folder in folders)


def _anywhere(path: str) -> bool:
    return True


def _inside(places: Iterable[str]) -> Callable[[str], bool]:
    """As `is_in`, for asking thousands of times."""
    starts = tuple(os.path.join(os.path.normcase(place), "") for place in places)
    return lambda path: (os.path.normcase(path) + os.sep).startswith(starts)


def _has_only_skills(view: View, scope: Scope) -> bool:
    """Whether the scope is some skills that hold no instructions, so that none need be sought."""
    items = scope.subjects.items if scope.subjects else []
    if any(item.kind != "skill" for item in items):
        return False
    files = view.environment.files
    # `NAME.local.md` goes with `NAME.md`, and a hidden folder may be a host's own, with rules.
    names = view.unchecked_setup.instructions.nested_names
    signs = (".", *(name.lower().partition(".")[0] + "." for name in names))
    for path in (*scope.paths, *(home for item in items for home in item.files)):
        folder = path.removesuffix(os.sep + SKILL_FILE)
        if not files.is_file(os.path.join(folder, SKILL_FILE)):
            return False
        below = (file.removeprefix(folder + os.sep) for file in files_below(folder, files))
        if any(part.lower().startswith(signs) for file in below for part in file.split(os.sep)):
            return False
    return True


def _is_style(found: Diagnostic) -> bool:
    return found.severity != "error" and found.code not in _NOT_STYLE


def _in_scope(view: View, scope: Scope) -> tuple[list[Diagnostic], list[str]]:
    """The set-up's findings there, and the skills to lint."""
    subjects = scope.subjects or Subjects([], [], [])
    files = [*subjects.dropped, *(path for item in subjects.items for path in item.files)]
    records = (item.record for item in subjects.items if item.kind == "skill")
    skills = [record.location for record in records if isinstance(record, SkillFile)]
    # An item in a config shares its file with others, so its findings are known by their line.
    places = {place for item in subjects.items for place in _places(item)}
    is_wanted = _inside([*scope.paths, *files, *(place.path or "" for place in places)])
    found = list(_in_set_up(view, scope.nested, is_wanted))
    for target in scope.paths:
        paths, near_misses = _skills_at(target, view)
        skills += paths
        found += near_misses
    found = [f for f in found if is_in(f.path, (*scope.paths, *files)) or f.place in places]
    found += _in_other_commands(view, scope.paths, {finding.path for finding in found})
    return found, list(dict.fromkeys(skills))


def _places(item: Item) -> list[Place]:
    cause = item.offer.cause if item.offer.lost == "dropped" else None
    return [place for place in (item.place, cause and cause.place) if place and place.path]


def _in_set_up(
    view: View, nested: Nested | None, is_wanted: Callable[[str], bool]
) -> Iterator[Diagnostic]:
    """The slow checks pass over the files that are not wanted. The others still report on them."""
    yield from view.reader.fatal
    yield from view.config_diagnostics
    yield from view.registry.diagnostics
    for note in view.instructions.notes:
        if note.code != "instruction_skipped":
            yield note._replace(severity="warning") if note.severity == "info" else note
    yield from check_rules(view, is_wanted)
    yield from _over_budget(view)
    yield from check_commands(view)
    yield from view.unchecked_setup.warnings()
    if not view.reader.fatal:
        yield from check_items(view, is_wanted)
        yield from _losses(view)
        folders = None if nested is None else lower_cased(nested)
        _, notes = read_later(view.setup.instructions, view.environment, view.instructions, folders)
        yield from (note for note in notes if note.severity != "info")


def _losses(view: View) -> Iterator[Diagnostic]:
    """A plugin that is merely not installed on this machine, as in CI, is no fault of the files."""
    census = Census(view, view.default_agent)
    installed = plugin_folders(item for item, _ in census.plugins)
    absent = {
        census.loss(item, offer).place
        for item, offer in census.plugins
        if offer.lost == "dropped" and item.id not in installed
    }
    for found in census.diagnostics():
        if found.severity != "info":
            yield found._replace(severity="warning") if found.place in absent else found


def _over_budget(view: View) -> Iterator[Diagnostic]:
    if view.reader.fatal or not view.setup.catalog.fit:
        return
    hidden_anyway = {file.location: file.hidden for file in view.registry.files}
    for skill in view.listing(view.default_agent).all():
        if skill.builtin:
            continue
        is_dropped = skill.hidden != hidden_anyway[skill.location]
        if reason := skill.hidden if is_dropped else skill.cut:
            help = "shorten descriptions, or disable what `skillyard cost` finds unused"
            yield Diagnostic("catalog_cut", "warning", reason, skill.location, help=help)


def _skills_at(target: str, view: View) -> tuple[list[str], list[Diagnostic]]:
    """Every skill at or below a path, wherever it is, and the near misses there."""
    files = view.environment.files
    is_folder = files.is_folder(target)
    folder = target if is_folder else os.path.dirname(target)
    roots = view.unchecked_setup.skills.roots
    takes_flat_files = any(root.path == folder and root.scan.flat_files for root in roots)
    scan = Scan(skipped=tuple(CLUTTER), flat_files=takes_flat_files)
    walk = Walk(folder, files)
    search = SkillSearch(walk, scan if is_folder else scan._replace(depth=0))
    misses = (miss for miss in search.near_misses if _is_real_miss(miss, target, view))
    problems = [*misses, *map(walk_problem, walk.problems)]
    return [path for path in search.paths if is_within(path, target)], problems


def _is_real_miss(miss: Diagnostic, target: str, view: View) -> bool:
    """Any folder may be named, and most documents outside a skills folder are just that."""
    if miss.code != "file_name":
        return miss.severity == "error"
    path = miss.path or ""
    steps = os.path.dirname(path).lower().split(os.sep)
    is_near = target in (path, *ancestors(os.path.dirname(path))[:2])
    is_among_skills = not _SKILL_FOLDERS.isdisjoint(steps[-3:])
    if miss.severity == "warning":
        return _DEFINITION_FOLDERS.isdisjoint(steps) and (is_among_skills or is_near)
    with suppress(FileError):
        return (
            is_among_skills or target == path or view.environment.files.text(path).startswith("---")
        )
    return True


def _in_other_commands(
    view: View, targets: Sequence[str], reported: set[str | None]
) -> Iterator[Diagnostic]:
    """Command files at these paths that are no part of the host's set-up."""
    files = view.environment.files
    known = reported | {command.place.path for command in view.commands.values()}
    for target in targets:
        paths = files_below(target, files) if files.is_folder(target) else [target]
        for path in paths:
            if path not in known and _is_command(path):
                yield from _in_command_file(path, view)


def _is_command(path: str) -> bool:
    *folders, name = path.split(os.sep)
    is_in_commands = not _COMMAND_FOLDERS.isdisjoint(folders[-2:])
    is_in_a_skill = not _SKILL_FOLDERS.isdisjoint(folders[-5:])
    return name.endswith(".md") and is_in_commands and not is_in_a_skill


def _in_command_file(path: str, view: View) -> Iterable[Diagnostic]:
    try:
        body = frontmatter.parse(view.environment.files.text(path), path).body.strip()
    except FileError as error:
        return [error.diagnostic(path)]
    return check_command(Command(body, Place(path, 1), None), view)
