"""The files and folders from which pi takes its skills, its prompts or its extensions."""

import os
from collections.abc import Iterator
from enum import IntEnum
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from skillyard.errors import FileError, Place
from skillyard.hosts.pi import layout
from skillyard.hosts.pi.config import RESOURCE_TYPES, Config, Layer
from skillyard.hosts.pi.filters import SIGNS, Filter, Pattern, has_wildcard, is_pattern, patterns_of

if TYPE_CHECKING:
    from skillyard.hosts.pi.packages import Package


class Rank(IntEnum):
    """Where two files have one name, the lower rank wins."""

    PROJECT_ENTRY = 0
    PROJECT_FOLDER = 1
    USER_ENTRY = 2
    USER_FOLDER = 3
    PACKAGE = 4


class Origin(NamedTuple):
    """`filter` switches its files. One that `manifest` excludes is no part of its package."""

    path: str
    rank: Rank
    layer: Layer
    project_folder: str | None
    filter: Filter
    named_by: Place | None = None
    package: "Package | None" = None
    manifest: Filter | None = None
    # Whether it is in an `.agents` folder, which the host searches in another way.
    is_shared: bool = False

    def takes(self, path: str) -> bool:
        """Whether this origin answers for a file in it, be that on or off."""
        if self.manifest and self.manifest.excluded_by(path):
            return False
        return not (self.package and self.package.is_delta) or bool(self.filter.matching(path))


class Origins:
    def __init__(self, config: Config) -> None:
        self.config = config
        self._environment = config.environment
        self._found: dict[str, list[Origin]] = {}

    @cached_property
    def packages(self) -> "list[Package]":
        if not any(layer.settings.get("packages") for layer in self.config.layers):
            return []
        from skillyard.hosts.pi.packages import find_packages

        return find_packages(self.config)

    def of(self, type: str) -> list[Origin]:
        """In the order in which the host claims files. The first to reach a file switches it."""
        if type not in self._found:
            present = (each for each in self.packages if each.is_installed and not each.shadowed_by)
            found = [origin for package in present for origin in self._in_package(package, type)]
            for layer in self.config.layers:
                found += self._named(layer, type)
            for layer in self.config.layers:
                found += self._usual(layer, type)
            self._found[type] = found
        return self._found[type]

    def switches(self, layer: Layer, type: str) -> list[Pattern]:
        entries = layer.settings.listed(type)
        patterns = [(entry, place) for entry, place in entries if is_pattern(str(entry))]
        return patterns_of(patterns, layer.scope, self._environment)

    def _named(self, layer: Layer, type: str) -> Iterator[Origin]:
        rank = Rank.PROJECT_ENTRY if layer.scope == "project" else Rank.USER_ENTRY
        filter = Filter.by_sign(layer.folder, self.switches(layer, type))
        for entry, place in layer.settings.listed(type):
            if isinstance(entry, str) and not is_pattern(entry):
                path = layout.resolve(entry, layer.folder, self._environment)
                project_folder = layer.project_folder or self._environment.project_folder_of(path)
                yield Origin(path, rank, layer, project_folder, filter, place)

    def _usual(self, layer: Layer, type: str) -> Iterator[Origin]:
        """The folders that need no entry. A glob without a sign has no say over them."""
        environment = self._environment
        is_project = layer.scope == "project"
        rank = Rank.PROJECT_FOLDER if is_project else Rank.USER_FOLDER
        signed = [pattern for pattern in self.switches(layer, type) if pattern.sign]
        filter = Filter.by_sign(layer.folder, signed)
        yield Origin(self._own_folder(layer, type), rank, layer, layer.project_folder, filter)
        if type != "skills":
            return
        users = [os.path.join(environment.home, ".agents")]
        for base in layout.shared_folders(environment) if is_project else users:
            holder = environment.project_folder_at(os.path.dirname(base)) if is_project else None
            path = os.path.join(base, type)
            yield Origin(path, rank, layer, holder, Filter.by_sign(base, signed), is_shared=True)

    def _own_folder(self, layer: Layer, type: str) -> str:
        """As it starts, the host renames `commands` to `prompts` if that name is free."""
        path = os.path.join(layer.folder, type)
        old = os.path.join(layer.folder, "commands")
        exists = self.config.reader.exists
        return old if type == "prompts" and not exists(path) and exists(old) else path

    def _in_package(self, package: "Package", type: str) -> Iterator[Origin]:
        top = package.source.path
        origin = Origin(
            top, Rank.PACKAGE, package.layer, package.project_folder, Filter(top), package.place
        )._replace(package=package)
        if self.is_bare(package):
            if type == "extensions":
                yield origin
            return
        origin = origin._replace(filter=self._package_filter(package, type))
        entries = _entries(package, type)
        signed = [(entry, package.place) for entry in entries if entry.startswith(SIGNS)]
        if signed:
            manifest = Filter.by_sign(top, patterns_of(signed, package.id, self._environment))
            origin = origin._replace(manifest=manifest)
        for entry in entries:
            if not entry.startswith(SIGNS):
                yield from (origin._replace(path=path) for path in self._paths(entry, package))

    def is_bare(self, package: "Package") -> bool:
        """Whether it is a path to nothing but code, which the host loads as one extension."""
        files = self._environment.files
        top = package.source.path
        if not package.source.is_local or files.is_file(top):
            return package.source.is_local
        has_folders = any(files.exists(os.path.join(top, type)) for type in RESOURCE_TYPES)
        return package.filters is None and not package.declares_any and not has_folders

    def _package_filter(self, package: "Package", type: str) -> Filter:
        top = package.source.path
        if package.filters is None or type not in package.filters:
            return Filter(top)
        owner = f"{package.id}, {package.layer.scope}"
        patterns = patterns_of(package.filters.listed(type), owner, self._environment)
        if package.is_delta:
            return Filter(top, patterns)
        if patterns:
            return Filter.by_sign(top, patterns)
        return Filter(top, otherwise=Pattern("!", "", package.filters.place(type), f"[] ({owner})"))

    def _paths(self, entry: str, package: "Package") -> list[str]:
        top = package.source.path
        if not has_wildcard(entry):
            return [os.path.normpath(os.path.join(top, entry))]
        from skillyard.system.globs import glob_paths

        try:
            paths = glob_paths(entry, top, self._environment.files, dot=False)
        except FileError as error:
            problem = f"a pattern in the package `{package.id}` was not matched: {error.message}"
            self.config.reader.note("not_evaluated", "info", problem, package.place)
            return []
        for folder in {top, *map(os.path.dirname, paths)}:
            self.config.reader.exists(folder)  # A new match there must outdate this reading.
        return [path for path in paths if not _is_hidden(os.path.relpath(path, top))]


def _entries(package: "Package", type: str) -> list[str]:
    """Whether the folder named after the type stands in for a missing list depends on the entry."""
    declared = package.declared(type)
    if package.filters is None:
        return declared or [] if package.declares_any else [type]
    if package.is_delta or type in package.filters:
        return declared or [type]
    return [type] if declared is None else declared


def _is_hidden(relative: str) -> bool:
    return any(name.startswith(".") and name != ".." for name in relative.split(os.sep))
