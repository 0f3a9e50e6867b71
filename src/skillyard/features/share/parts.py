"""Finds the parts of a set-up in a source: all that is no skill and no published plugin."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

from skillyard.core.lock_keys import Key
from skillyard.errors import FileError
from skillyard.features.share.discovery import Source, fields_in, parents
from skillyard.features.share.records import Left
from skillyard.features.share.trees import Tree
from skillyard.features.share.value_slot import route_of
from skillyard.formats.tree import Map, to_plain
from skillyard.hosts.folders import INSTRUCTION_FILES
from skillyard.records.shelves import Route, Shelves, ValueShelf

# What a plugin brings besides its skills.
_PLUGIN_PART = r"(?:commands|agents)/.+\.(?:md|toml)|hooks/hooks\.json|\.mcp\.json|\.lsp\.json"


class Part(NamedTuple):
    key: Key
    path: str


class Parts:
    """`unread` are its settings and folders that are broken, or cannot be installed one by one."""

    def __init__(self, source: Source, shelves: Mapping[str | None, Shelves]) -> None:
        self._source = source
        self._shelves = shelves
        self.unread: list[Left] = []
        self._settings: dict[str, Map] = {}
        found = [*self._files(), *self._values(), *self._instructions()]
        self.all = list({part.key: part for part in found}.values())
        for own in shelves.values():
            self._name_other_settings(own)
            self._name_other_folders(own)

    def hosts_for(self, path: str, hosts: list[str | None]) -> list[str | None]:
        """Of the hosts that have a shelf for it, those whose format a file may be in."""
        (files,) = self._source.tree.sound_bundles([path])
        fields = [fields_in(file) for file in files.values() if path.endswith(".md")]
        claiming = [host for host in hosts if any(map(self._shelves[host].claims, fields))]
        # A host would pass over another's restrictions, so a file with any is for one host alone.
        return claiming[:1] or hosts

    def _files(self) -> Iterator[Part]:
        skills = {build.top for build in self._source.builds}
        for inside, path in self._source.paths.items():
            if posixpath.basename(path).lower() == "readme.md":
                continue
            keys = list(self._keys_for(inside))
            if keys and skills.isdisjoint(parents(path)):
                hosts = self.hosts_for(path, [key.host for key in keys])
                yield from (Part(key, path) for key in keys if key.host in hosts)

    def _keys_for(self, inside: str) -> Iterator[Key]:
        for host, shelves in self._shelves.items():
            home = next((home for home in shelves.homes if inside.startswith(f"{home}/")), None)
            name = inside.removeprefix(f"{home}/")
            # In a published plugin, those at the top are that plugin's.
            if name == inside and self._source.is_plugin:
                continue
            for sort, shelf in shelves.files.items():
                if found := re.fullmatch(shelf.form, name):
                    yield Key(host, sort, found["name"])

    def _values(self) -> Iterator[Part]:
        for host, shelves in self._shelves.items():
            for sort, shelf in shelves.values.items():
                for path in self._paths(shelves, shelf.sources):
                    for route in _entries(shelf, self._read(path)):
                        name = "/".join(route)
                        if all(route) and route_of(shelf, name) == route:
                            yield Part(Key(host, sort, name), path)

    def _instructions(self) -> Iterator[Part]:
        paths = (self._source.paths.get(name) for name in INSTRUCTION_FILES)
        is_one_skill = any(build.top == self._source.folder for build in self._source.builds)
        if not is_one_skill and (path := next(filter(None, paths), None)):
            yield Part(Key(None, "instructions", self._source.name), path)

    def _name_other_settings(self, shelves: Shelves) -> None:
        for key, names in shelves.other_settings.items():
            for path in self._paths(shelves, names):
                if self._read(path).get(key):
                    reason = "Skillyard does not install this setting"
                    self.unread.append(Left(key, path, reason, f"copy it from the source's {path}"))

    def _name_other_folders(self, shelves: Shelves) -> None:
        for home, name in product(shelves.homes, shelves.other_folders):
            path = posixpath.join(self._source.folder, home, name)
            if self._source.tree.exists(path):
                reason = "Skillyard does not install this folder"
                self.unread.append(Left(f"{home}/{name}", path, reason, "copy it from the source"))

    def _paths(self, shelves: Shelves, names: Sequence[str]) -> list[str]:
        insides = list(dict.fromkeys(n.format(home=home) for n in names for home in shelves.homes))
        if self._source.is_plugin:
            insides = [inside for inside in insides if "/" in inside]
        return [self._source.paths[inside] for inside in insides if inside in self._source.paths]

    def _read(self, path: str) -> Map:
        if path not in self._settings:
            self._settings[path] = Map()
            try:
                self._settings[path] = self._source.tree.json(path)
            except FileError as error:
                reason = f"line {error.place.line} cannot be read: {error.message}"
                self.unread.append(Left(path, path, reason, "ask its author to mend that"))
        return self._settings[path]


def plugin_parts(tree: Tree, folder: str) -> dict[str, str]:
    """The paths of the plugin in `folder` that are no skills, by their part inside it."""
    paths = {path.removeprefix(folder).lstrip("/"): path for path in tree.paths_at(folder)}
    return {inside: path for inside, path in paths.items() if re.fullmatch(_PLUGIN_PART, inside)}


def _entries(shelf: ValueShelf, settings: Map) -> Iterator[Route]:
    section: Any = to_plain(settings)
    for key in shelf.route:
        section = section.get(key) if isinstance(section, dict) else None
    if shelf.effect_of and isinstance(section, str):
        section = {"*": section}
    for key, value in section.items() if isinstance(section, dict) else ():
        if shelf.effect_of is None:
            if key not in shelf.supplied:
                yield (key,)
            continue
        rules: list[tuple[Route, Any]] = [((key,), value)]
        if isinstance(value, dict):
            rules = [((key, pattern), effect) for pattern, effect in value.items()]
        elif isinstance(value, list):
            rules = [((key, member), member) for member in value if isinstance(member, str)]
        yield from (route for route, effect in rules if shelf.effect_of(route, effect))
