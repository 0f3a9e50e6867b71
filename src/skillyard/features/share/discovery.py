"""Finds the skills, commands, agents, plugins and instructions in a source."""

import posixpath
import re
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from skillyard import limits
from skillyard.errors import FileError, NotFoundError, SkillyardError, did_you_mean
from skillyard.features.share.trees import Tree
from skillyard.formats import frontmatter
from skillyard.formats.bundle import Bundle, require_names, require_safe
from skillyard.formats.tree import Map
from skillyard.records.skills import SKILL_FILE
from skillyard.system.walk import CLUTTER

_NOT_ON_OFFER = CLUTTER | {"test", "tests", "fixtures", "testdata", "examples", "template"}
_PART = re.compile(r"(\.\w+/)?(?:(command|agent)s?/(.+\.md)|(plugin)s?/([^/]+\.[jt]s|lib/.+))")


class Item(NamedTuple):
    """`key` is its name in the lock, and `path` its place in the source."""

    key: str
    path: str
    files: Bundle


def find_skills(tree: Tree, folder: str, fallback: str, named: Collection[str] = ()) -> list[Item]:
    """The skills below `folder`, or those `named`. `fallback` names a nameless top one."""
    tops = list(_skill_folders(tree, folder))
    if len(tops) > limits.SOURCE_ITEMS:
        message = f"the source holds more than {limits.SOURCE_ITEMS:,} skills"
        raise SkillyardError(message, code="limit_exceeded")
    mains = tree.bundles([posixpath.join(top, SKILL_FILE) for top in tops])
    offered: dict[str, list[str]] = {}
    seen = []
    for top, main in zip(tops, mains, strict=True):
        declared, is_internal = _declared(fields_of(main))
        seen.append(name := declared or posixpath.basename(top) or fallback)
        if name in named or not (named or is_internal):
            offered.setdefault(name, []).append(top)
    require_offered(named, seen)
    require_names(offered)
    # A repository often mirrors its skills for each host. The plainest place is the original.
    chosen = [min(tops, key=lambda top: (top.count("/"), top)) for tops in offered.values()]
    return list(map(Item, offered, chosen, tree.bundles(chosen)))


def require_offered(named: Collection[str], offered: Collection[str]) -> None:
    for name in (name for name in named if name not in offered):
        raise NotFoundError(f"the source has no skill `{name}`", help=did_you_mean(name, offered))


def find_parts(tree: Tree, folder: str, own_folder: str) -> list[Item]:
    """Commands, agents and plugins, at the top or in `own_folder`."""
    start = f"{folder}/" if folder else ""
    # In another host's plugin, those at the top are in that host's format.
    is_foreign = any(re.match(r"\.\w+-plugin/", path.removeprefix(start)) for path in tree.paths)
    places = [f"{own_folder}/"] if is_foreign else [f"{own_folder}/", None]
    parts = {
        f"{found[2] or found[4]}s/{found[3] or found[5]}": path
        for path in reversed(tree.paths)
        if path.startswith(start)
        and (found := _PART.fullmatch(path, len(start)))
        and found[1] in places
        and posixpath.basename(path).lower() != "readme.md"
    }
    require_safe(parts)
    return list(map(Item, parts, parts.values(), tree.bundles(list(parts.values()))))


def _skill_folders(tree: Tree, folder: str) -> Iterator[str]:
    start, found = f"{folder}/" if folder else "", set[str]()
    mains = [p for p in tree.paths if p.startswith(start) and posixpath.basename(p) == SKILL_FILE]
    for top in sorted(map(posixpath.dirname, mains), key=len):
        above = top[len(start) :].split("/")[:-1]
        if found.isdisjoint(_parents(top)) and _NOT_ON_OFFER.isdisjoint(above):
            found.add(top)
            yield top


def _parents(path: str) -> Iterable[str]:
    parts = path.split("/")
    return ("/".join(parts[:depth]) for depth in range(len(parts)))


def fields_of(files: Bundle) -> Map:
    """A skill's frontmatter. Empty if it is broken, which the host's own check then reports."""
    try:
        return frontmatter.parse(files[SKILL_FILE].data.decode("utf-8-sig", "replace")).fields
    except (FileError, KeyError):
        return Map()


def _declared(fields: Map) -> tuple[str | None, bool]:
    """The skill's own name, and whether it is marked as internal."""
    name, metadata = fields.get("name"), fields.get("metadata")
    is_internal = (metadata if isinstance(metadata, dict) else fields).get("internal") is True
    return re.sub(r"[\s:]+", "-", name.strip()) if isinstance(name, str) else None, is_internal
