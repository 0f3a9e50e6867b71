"""Finds the skills in a source, and tells what kind of thing that source is."""

import posixpath
import re
from collections.abc import Collection, Mapping
from functools import cached_property
from typing import Any, NamedTuple

from skillyard import limits
from skillyard.errors import FileError, NotFoundError, SkillyardError, did_you_mean
from skillyard.features.share.trees import Tree
from skillyard.formats import frontmatter
from skillyard.formats.bundle import Bundle, File, require_names
from skillyard.formats.tree import Map
from skillyard.records.skills import SKILL_FILE
from skillyard.system.walk import CLUTTER

_NOT_ON_OFFER = CLUTTER | {"test", "tests", "fixtures", "testdata", "examples", "template"}
_SHARED_FOLDER = ".agents/skills"
# .host-plugin/plugin.json, host-extension.json
PLUGIN_MANIFEST = re.compile(r"\.\w+-plugin/|\w+-extension\.json$")
# With one of these at its top, a repository is a program. A set-up may have a package.json.
_SIGNS_OF_CODE = """app apps cmd crates packages src build.gradle build.gradle.kts Cargo.toml
    CMakeLists.txt composer.json Gemfile go.mod mix.exs pom.xml pubspec.yaml pyproject.toml
    setup.py"""
_SIGNS_OF_A_PACKAGE = {"bin", "exports", "files", "main"}


class Item(NamedTuple):
    """`key` is its name in the lock, and `path` its place in the source.

    `recipe` has the other fields of its entry, by which these files can be made again.
    """

    key: str
    path: str
    files: Bundle
    recipe: Mapping[str, Any] = {}


class Found(NamedTuple):
    """One build of a skill. `is_inner` if it lies in another skill's folder."""

    name: str
    top: str
    is_internal: bool
    is_inner: bool
    description: str

    def is_build_of(self, other: "Found") -> bool:
        """Two plugins may each have a skill of one name. Builds are alike, or in dot folders."""
        is_alike = (
            is_dotted(self.top) or is_dotted(other.top) or self.description == other.description
        )
        return self.name == other.name and is_alike


class Source:
    """What lies below `folder`. `name` stands in for that of a nameless skill at its top."""

    def __init__(self, tree: Tree, folder: str, name: str) -> None:
        self.tree = tree
        self.folder = folder
        self.name = name

    @cached_property
    def paths(self) -> dict[str, str]:
        """Each path, by its part inside `folder`."""
        start = f"{self.folder}/" if self.folder else ""
        below = (path for path in self.tree.paths_at(self.folder) if path.startswith(start))
        return {path.removeprefix(start): path for path in below}

    @cached_property
    def builds(self) -> list[Found]:
        """Every folder with a skill file, apart from those among tests and examples."""
        tops = [
            posixpath.dirname(path)
            for inside, path in self.paths.items()
            if posixpath.basename(inside) == SKILL_FILE
            and _NOT_ON_OFFER.isdisjoint(inside.split("/")[:-2])
        ]
        if len(tops) > limits.SOURCE_ITEMS:
            message = f"the source holds more than {limits.SOURCE_ITEMS:,} skills"
            raise SkillyardError(message, code="limit_exceeded")
        # A skill at the very top often stands for a whole repository, and does not own the others.
        owners = set(tops) - {self.folder}
        mains = self.tree.sound_bundles([posixpath.join(top, SKILL_FILE) for top in tops])
        found = []
        for top, main in zip(tops, mains, strict=True):
            fields = fields_of(main)
            name = _declared_name(fields) or posixpath.basename(top) or self.name
            is_inner = not owners.isdisjoint(parents(top))
            found.append(
                Found(name, top, _is_internal(fields), is_inner, str(fields.get("description")))
            )
        return found

    @cached_property
    def skills(self) -> dict[str, Found]:
        """The best build of each skill for the shared folder, by its name."""
        best: dict[str, Found] = {}
        for build in sorted(self.builds, key=self._rank):
            best.setdefault(build.name, build)
        return best

    def name_here(self, build: Found, names: Mapping[str, str]) -> str:
        """`names` has, by its folder, what each skill is called here, if that differs."""
        return names.get(self.best_build(build).top, build.name)

    def best_build(self, build: Found) -> Found:
        best = self.skills[build.name]
        return best if best.is_build_of(build) else build

    def _rank(self, build: Found) -> tuple[bool, bool, bool, bool, int, str]:
        """A repository often mirrors its skills for each host. The plainest is the original."""
        top = build.top
        is_made_for_it = posixpath.dirname(top) == posixpath.join(self.folder, _SHARED_FOLDER)
        is_whole = top == self.folder
        return (
            build.is_inner,
            not is_made_for_it,
            self.is_hidden(top),
            is_whole,
            top.count("/"),
            top,
        )

    def is_hidden(self, path: str) -> bool:
        """Whether it lies in a dot folder at the top, such as a host's."""
        return path.startswith(posixpath.join(self.folder, "."))

    @cached_property
    def is_plugin(self) -> bool:
        """Whether this is published as a plugin, an extension or a marketplace."""
        return any(map(PLUGIN_MANIFEST.match, self.paths))

    @cached_property
    def plugin_folders(self) -> set[str]:
        """Each folder, at any depth, that has a plugin's manifest."""
        manifests = (path for path in self.paths.values() if path.endswith(".json"))
        return {
            folder
            for path in manifests
            for folder in parents(path)
            if PLUGIN_MANIFEST.match(path.removeprefix(folder).lstrip("/"))
        }

    @cached_property
    def purpose(self) -> str | None:
        """What it is, if it holds more than a set-up."""
        if self.is_plugin:
            return "a published plugin"
        tops = {inside.partition("/")[0] for inside in self.paths}
        if not tops.isdisjoint(_SIGNS_OF_CODE.split()):
            return "a code repository"
        try:
            package = self.tree.json(posixpath.join(self.folder, "package.json"))
        except FileError:
            return None
        is_published = not (package.get("private") or _SIGNS_OF_A_PACKAGE.isdisjoint(package))
        return "a published package" if is_published else None


def find_skills(source: Source, named: Collection[str] = ()) -> list[Item]:
    """Its outermost skills, or those `named`, each with its whole folder."""
    folder = source.folder
    builds = sorted(source.builds, key=lambda build: (build.top.count("/"), build.top))
    require_offered(named, [build.name for build in builds])
    is_one_skill = any(build.top == folder for build in builds)
    tops: dict[str, str] = {}
    for name, top, is_internal, is_inner, _ in builds:
        is_outer = top == folder or not (is_inner or is_one_skill)
        if name in named if named else is_outer and not is_internal:
            tops.setdefault(name, top)
    require_names(tops)
    return list(map(Item, tops, tops.values(), source.tree.bundles(list(tops.values()))))


def require_offered(named: Collection[str], offered: Collection[str]) -> None:
    for name in named:
        if name not in offered:
            help = did_you_mean(name, offered)
            raise NotFoundError(f"the source has no skill `{name}`", help=help)


def is_dotted(path: str) -> bool:
    return "/." in f"/{path}"


def parents(path: str) -> list[str]:
    """For `a/b/c`, they are `a/b`, `a` and the top, whose path is empty."""
    found = []
    while path:
        path, _, _ = path.rpartition("/")
        found.append(path)
    return found


def fields_of(files: Bundle) -> Map:
    return fields_in(files[SKILL_FILE]) if SKILL_FILE in files else Map()


def fields_in(file: File) -> Map:
    """Its frontmatter. Empty if that is broken, which the host's own check then reports."""
    try:
        return frontmatter.parse(file.data.decode("utf-8-sig", "replace")).fields
    except FileError:
        return Map()


def _declared_name(fields: Map) -> str | None:
    """The skill's own name, in a form that a folder can have."""
    name = fields.get("name")
    return re.sub(r"[\s:]+", "-", name.strip()) if isinstance(name, str) else None


def _is_internal(fields: Map) -> bool:
    metadata = fields.get("metadata")
    holder = metadata if isinstance(metadata, dict) else fields
    return holder.get("internal") is True
