"""What `publish` takes from a folder, and what it leaves out."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from skillyard.core.lockfile import read_lock
from skillyard.errors import Diagnostic, FileError, NotFoundError
from skillyard.features.publish.licences import Licence, Licences
from skillyard.features.share.discovery import Found, Item, Source, fields_of, find_skills
from skillyard.features.share.needs import Needs, Siblings
from skillyard.features.share.originals import public_tree
from skillyard.features.share.parts import Parts, plugin_parts
from skillyard.features.share.records import Left
from skillyard.features.share.references import plugin_variables_in
from skillyard.formats.bundle import Bundle
from skillyard.formats.printable import first_few
from skillyard.hosts.folders import shelves_by_host
from skillyard.records.skills import SKILL_FILE
from skillyard.system.environment import Environment
from skillyard.system.files import DISK
from skillyard.system.worktree import find_worktree

_ONLY_SKILLS = "a site carries only skills"
_FROM_GIT = "share it in a git repository, from which `skillyard add` takes a whole set-up"
_PATHS_NAMED = 5
_ALONE = "publish its own folder as another site"


class Skill(NamedTuple):
    """`related` are the other skills that it names. `lacks` is what it reads outside its folder."""

    name: str
    folder: str
    files: Bundle
    description: str
    licence: Licence
    related: tuple[str, ...]
    lacks: str | None


class Gathered(NamedTuple):
    skills: list[Skill]
    left: list[Left]
    notes: list[Diagnostic]


def gather(root: str, site: str, environment: Environment) -> Gathered:
    """The skills in `root`, without their private files and their links to the outside."""
    notes: list[Diagnostic] = []

    def leave_out(link: str) -> None:
        problem = "left out: this link leads outside"
        notes.append(Diagnostic("link_escapes", "warning", problem, os.path.join(root, link)))

    tree = public_tree(root, environment, notes, skipped={site})
    tree.on_escape = leave_out
    source = Source(tree, "", os.path.basename(root))
    items = {item.key: item for item in find_skills(source) if SKILL_FILE in item.files}
    left = [*_other_skills(source, items), *_other_kinds(source, items, environment)]
    if not items:
        message = f"{root} holds no skill, apart from any that git ignores"
        help = f"{_ONLY_SKILLS}; {_FROM_GIT}" if left else None
        raise NotFoundError(message, code="source_empty", help=help, diagnostics=notes)
    siblings = Siblings(source, source.builds, {})
    licences = Licences(find_worktree(root, DISK) or root)
    installed = set(_installed_folders(environment))
    skills = []
    for name, item in sorted(items.items()):
        folder = os.path.normpath(os.path.join(root, item.path))
        fields = fields_of(item.files)
        description = fields.get("description")
        needs = Needs(siblings, name, item.path, item.files)
        skill = Skill(
            name=name,
            folder=folder,
            files=item.files,
            description=description.strip() if isinstance(description, str) else "",
            licence=licences.of(folder, item.files, fields, is_own=folder not in installed),
            related=tuple(sorted(other for other in needs.skills if other in items)),
            lacks=_lacks(item, needs),
        )
        skills.append(skill)
    notes += (_lack(skill) for skill in skills if skill.lacks)
    return Gathered(skills, left, list(dict.fromkeys(notes)))


def _installed_folders(environment: Environment) -> Iterator[str]:
    for globally in (False, True):
        folder = os.path.realpath(environment.skills_folder(globally))
        with suppress(FileError):  # The commands that use a broken lock say what is wrong with it.
            keys = read_lock(environment.lock_path(globally))
            yield from (os.path.join(folder, key) for key in keys)


def _lacks(item: Item, needs: Needs) -> str | None:
    text = item.files[SKILL_FILE].data.decode(errors="replace")
    paths = list(dict.fromkeys([*needs.shared.values(), *needs.unmet, *plugin_variables_in(text)]))
    return first_few([f"`{path}`" for path in paths], _PATHS_NAMED) or None


def _lack(skill: Skill) -> Diagnostic:
    problem = f"this skill reads outside its folder, which the site cannot give it: {skill.lacks}"
    help = "copy those files into the skill's folder, or share the skill from git"
    path = os.path.join(skill.folder, SKILL_FILE)
    return Diagnostic("need_unmet", "warning", problem, path, help=help)


def _other_skills(source: Source, published: Mapping[str, Item]) -> Iterator[Left]:
    """One inside another is published with that one's files, and a second build is no loss."""
    tops = {item.path for item in published.values()}
    if "" in tops:
        return
    taken = {build.name: build for build in source.builds if build.top in tops}
    for build in source.builds:
        if build.top not in tops and not build.is_inner:
            yield from _why_left(build, taken.get(build.name))


def _why_left(build: Found, namesake: Found | None) -> Iterator[Left]:
    if build.is_internal:
        yield Left(build.name, build.top, "it is marked `internal`")
    elif namesake and not namesake.is_build_of(build):
        yield Left(build.top, build.top, "another skill has its name", f"rename it, or {_ALONE}")


def _other_kinds(
    source: Source, published: Mapping[str, Item], environment: Environment
) -> list[Left]:
    if any(item.path == "" for item in published.values()):
        return []
    parts = Parts(source, shelves_by_host(environment, globally=False))
    # A value, such as a server, has no path of its own to go by.
    paths = {
        key.without_host if key.is_value else path: path
        for key, path in parts.all
        if key.sort != "packages"
    }
    paths |= {each.name: each.path for each in parts.unread}
    for folder in source.plugin_folders:
        paths |= {path: path for path in plugin_parts(source.tree, folder).values()}
    return [Left(name, path, _ONLY_SKILLS, _FROM_GIT) for name, path in sorted(paths.items())]
