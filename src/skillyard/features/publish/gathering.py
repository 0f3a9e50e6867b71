"""What `publish` takes from a folder, and what it leaves out."""

import os
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from skillyard.errors import Diagnostic, NotFoundError
from skillyard.features.publish.licences import Licence, licence_of
from skillyard.features.share.discovery import Found, Item, Source, fields_of, find_skills
from skillyard.features.share.needs import Needs, Siblings
from skillyard.features.share.originals import public_tree
from skillyard.features.share.parts import Parts, plugin_parts
from skillyard.features.share.records import Left
from skillyard.formats.bundle import Bundle
from skillyard.hosts.folders import shelves_by_host
from skillyard.records.skills import SKILL_FILE
from skillyard.system.environment import Environment

_ONLY_SKILLS = "a site carries only skills"
_FROM_GIT = "share it in a git repository, from which `skillyard add` takes a whole set-up"
_ALONE = "publish its own folder as another site"


class Skill(NamedTuple):
    """`needs` are the site's other skills that it uses, and `lacks` what is not on the site."""

    name: str
    folder: str
    files: Bundle
    description: str
    licence: Licence
    needs: tuple[str, ...]
    lacks: tuple[str, ...]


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
    skills = [_skill(root, items[name], siblings, items) for name in sorted(items)]
    notes += (_lack(skill, what) for skill in skills for what in skill.lacks)
    return Gathered(skills, left, list(dict.fromkeys(notes)))


def _skill(root: str, item: Item, siblings: Siblings, published: Mapping[str, Item]) -> Skill:
    fields = fields_of(item.files)
    description = fields.get("description")
    needs = Needs(siblings, item.key, item.path, item.files)
    unpublished = [f"the skill `{name}`" for name in needs.skills if name not in published]
    outside = [f"`{path}`" for path in (*needs.shared.values(), *needs.unmet)]
    return Skill(
        name=item.key,
        folder=os.path.normpath(os.path.join(root, item.path)),
        files=item.files,
        description=description.strip() if isinstance(description, str) else "",
        licence=licence_of(item, fields, siblings.source.tree),
        needs=tuple(sorted(name for name in needs.skills if name in published)),
        lacks=(*unpublished, *outside[:1]),
    )


def _lack(skill: Skill, what: str) -> Diagnostic:
    problem = f"this skill uses {what}, which is not on the site"
    help = "copy that into the skill's folder, or share the skill from git"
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
    paths = {key.without_host: path for key, path in parts.all if key.sort != "packages"}
    paths |= {each.name: each.path for each in parts.unread}
    for folder in source.plugin_folders:
        paths |= {path: path for path in plugin_parts(source.tree, folder).values()}
    return [Left(name, path, _ONLY_SKILLS, _FROM_GIT) for name, path in sorted(paths.items())]
