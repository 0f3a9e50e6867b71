"""Finds the skills, commands, agents, plugins and instructions in a source."""

import posixpath
import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from skillyard import limits
from skillyard.errors import FileError, NotFoundError, SkillyardError, did_you_mean
from skillyard.features.share.trees import Tree
from skillyard.formats import frontmatter
from skillyard.formats.bundle import Bundle, require_names
from skillyard.formats.tree import Map
from skillyard.records.skills import SKILL_FILE
from skillyard.system.walk import CLUTTER

_NOT_ON_OFFER = CLUTTER | {"test", "tests", "fixtures", "testdata", "examples", "template"}
# A part lies at the top of its source, or in a host's folder such as `.host/`.
_HOST_FOLDER = r"(?P<host_folder>\.\w+/)?"
_PART_FORMS = {
    "commands": re.compile(rf"{_HOST_FOLDER}commands?/(?P<name>.+\.md)"),  # command/git/pr.md
    "agents": re.compile(rf"{_HOST_FOLDER}agents?/(?P<name>.+\.md)"),  # agents/review.md
    # plugin/notify.ts, plugins/lib/shared.js
    "plugins": re.compile(rf"{_HOST_FOLDER}plugins?/(?P<name>[^/]+\.[jt]s|lib/.+)"),
}
# .host-plugin/plugin.json, host-extension.json
_PLUGIN_MANIFEST = re.compile(r"\.\w+-plugin/|\w+-extension\.json$")


class Item(NamedTuple):
    """`key` is its name in the lock, and `path` its place in the source."""

    key: str
    path: str
    files: Bundle


def find_skills(tree: Tree, folder: str, fallback: str, named: Collection[str] = ()) -> list[Item]:
    """The skills below `folder`, or those `named`. `fallback` names a nameless top one."""
    return items_at(tree, locate_skills(tree, folder, fallback, named))


def locate_skills(
    tree: Tree, folder: str, fallback: str, named: Collection[str] = (), home: str | None = None
) -> dict[str, str]:
    """Each skill's folder, by its name. Of several builds, the one made for `home` is chosen.

    A skill inside another one is found only by its name.
    """
    candidates = skill_folders(tree, folder)
    inner = set(candidates).difference(outer_skill_folders(tree, folder))
    names = []
    copies: dict[str, list[str]] = {}
    tops = [top for top in candidates if named or top not in inner]
    for top, name, is_internal in named_skills(tree, tops, fallback):
        names.append(name)
        is_wanted = name in named if named else not is_internal
        if is_wanted:
            copies.setdefault(name, []).append(top)
    require_offered(named, names)
    require_names(copies)
    build = posixpath.join(folder, home) if home else None

    def rank(top: str) -> tuple[bool, bool, int, str]:
        # A repository often mirrors its skills for each host. The plainest place is the original.
        return top in inner, posixpath.dirname(top) != build, top.count("/"), top

    return {name: min(places, key=rank) for name, places in copies.items()}


def named_skills(tree: Tree, tops: Sequence[str], fallback: str) -> Iterator[tuple[str, str, bool]]:
    """Each of these folders with its skill's name, and whether that is marked as internal."""
    mains = tree.sound_bundles([posixpath.join(top, SKILL_FILE) for top in tops])
    for top, main in zip(tops, mains, strict=True):
        fields = fields_of(main)
        yield (
            top,
            _declared_name(fields) or posixpath.basename(top) or fallback,
            _is_internal(fields),
        )


def require_offered(named: Collection[str], offered: Collection[str]) -> None:
    for name in named:
        if name not in offered:
            help = did_you_mean(name, offered)
            raise NotFoundError(f"the source has no skill `{name}`", help=help)


def locate_parts(tree: Tree, folder: str, own_folder: str) -> dict[str, str]:
    """The path of each command, agent and plugin, at the top or in `own_folder`, by its key."""
    places: list[str | None] = [f"{own_folder}/"]
    # In another host's plugin, those at the top are in that host's format.
    if not is_plugin(tree, folder):
        places.append(None)
    parts: dict[str, str] = {}
    for path, inside in paths_below(tree, folder).items():
        if key := _part_key(inside, places):
            parts.setdefault(key, path)
    return parts


def is_plugin(tree: Tree, folder: str) -> bool:
    """Whether this is published as a plugin, an extension or a marketplace."""
    return any(map(_PLUGIN_MANIFEST.match, paths_below(tree, folder).values()))


def _part_key(path: str, places: Collection[str | None]) -> str | None:
    if posixpath.basename(path).lower() == "readme.md":
        return None
    for kind, form in _PART_FORMS.items():
        found = form.fullmatch(path)
        if found and found["host_folder"] in places:
            return f"{kind}/{found['name']}"
    return None


def items_at(tree: Tree, paths: dict[str, str]) -> list[Item]:
    bundles = tree.bundles(list(paths.values()))
    return list(map(Item, paths.keys(), paths.values(), bundles))


def paths_below(tree: Tree, folder: str) -> dict[str, str]:
    """Each path below `folder`, with its part inside that folder."""
    start = f"{folder}/" if folder else ""
    return {path: path.removeprefix(start) for path in tree.paths if path.startswith(start)}


def skill_folders(tree: Tree, folder: str) -> list[str]:
    """The folders that have a skill file, apart from those among tests and examples."""
    candidates = []
    for path, inside in paths_below(tree, folder).items():
        if posixpath.basename(path) == SKILL_FILE:
            around_skill = posixpath.dirname(posixpath.dirname(inside))
            if _NOT_ON_OFFER.isdisjoint(around_skill.split("/")):
                candidates.append(posixpath.dirname(path))
    if len(candidates) > limits.SOURCE_ITEMS:
        message = f"the source holds more than {limits.SOURCE_ITEMS:,} skills"
        raise SkillyardError(message, code="limit_exceeded")
    return sorted(candidates, key=len)


def outer_skill_folders(tree: Tree, folder: str) -> list[str]:
    """Those that lie in no other skill, the shortest first."""
    candidates = skill_folders(tree, folder)
    known = set(candidates)
    return [top for top in candidates if known.isdisjoint(_parents(top))]


def _parents(path: str) -> list[str]:
    """For `a/b/c`, they are `a/b`, `a` and the top, whose path is empty."""
    parents = []
    while path:
        path, _, _ = path.rpartition("/")
        parents.append(path)
    return parents


def fields_of(files: Bundle) -> Map:
    """A skill's frontmatter. Empty if it is broken, which the host's own check then reports."""
    try:
        return frontmatter.parse(files[SKILL_FILE].data.decode("utf-8-sig", "replace")).fields
    except (FileError, KeyError):
        return Map()


def _declared_name(fields: Map) -> str | None:
    """The skill's own name, in a form that a folder can have."""
    name = fields.get("name")
    return re.sub(r"[\s:]+", "-", name.strip()) if isinstance(name, str) else None


def _is_internal(fields: Map) -> bool:
    metadata = fields.get("metadata")
    holder = metadata if isinstance(metadata, dict) else fields
    return holder.get("internal") is True
