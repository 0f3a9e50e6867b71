"""Makes an item's files from its source, in the form in which they are installed."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from skillyard.core.lock_keys import Key
from skillyard.core.lockfile import Entry
from skillyard.errors import SkillyardError
from skillyard.features.share import references
from skillyard.features.share.discovery import PLUGIN_MANIFEST, Item, Source, parents
from skillyard.features.share.needs import Needs, Siblings
from skillyard.features.share.trees import Tree, is_inside
from skillyard.features.share.value_slot import as_files, route_of
from skillyard.formats.bundle import Bundle, require_safe, require_size
from skillyard.formats.skill_names import as_yaml
from skillyard.formats.tree import Map, to_plain
from skillyard.hosts.folders import INSTRUCTION_FILES
from skillyard.records.shelves import PluginForm, Published, Shelves, ValueShelf
from skillyard.records.skills import SKILL_FILE

_NAME_LINE = rb"(?ms)\A(?P<before>(?:\xef\xbb\xbf)?---(?:(?!^---).)*?^name:)[^\r\n]*"


class Wanted(NamedTuple):
    """An item to build. The fields after `key` are those of its entry."""

    key: str
    path: str
    name: str | None = None
    plugin: str | None = None
    declared: Mapping[str, Any] = {}

    @classmethod
    def of(cls, key: str, entry: Entry) -> "Wanted":
        return cls(key, entry.path, entry.name, entry.plugin, entry.declared)


class Builder:
    """`names` has, by its folder, what each skill is called here, if that differs."""

    def __init__(
        self, source: Source, shelves: Mapping[str | None, Shelves], names: Mapping[str, str] = {}
    ) -> None:
        self.source = source
        self._tree = source.tree
        self._shelves = shelves
        self._names = names
        # Of each skill that was built.
        self.needs: dict[str, Needs] = {}

    def build(self, wanted: Sequence[Wanted]) -> list[Item]:
        """One that the source lacks has no files."""
        bundles = self._tree.bundles([each.path for each in wanted])
        return list(map(self._built, wanted, bundles))

    def as_locked(self, entries: Mapping[str, Entry]) -> list[Item]:
        """By each entry's own recipe, so that no later rule can change what a lock installs."""
        bundles = self._tree.bundles([entry.path for entry in entries.values()])
        items = []
        for (key, entry), bundle in zip(entries.items(), bundles, strict=True):
            files = self._shaped(Wanted.of(key, entry), bundle)
            files = self._with_needs(files, entry.shared, entry.links)
            if Key.of(key).is_folder:
                pinned = entry.as_published.files
                files = {name: file for name, file in files.items() if name in pinned}
            items.append(Item(key, entry.path, files))
        return items

    def _built(self, wanted: Wanted, bundle: Bundle) -> Item:
        key = Key.of(wanted.key)
        files = self._shaped(wanted, bundle)
        recipe = {"name": wanted.name, "plugin": wanted.plugin, "declared": wanted.declared}
        if key.sort == "skills" and SKILL_FILE in files:
            files = _without_others(
                files,
                is_top=wanted.path == self.source.folder,
                has_guides=self._is_repository(wanted.path),
            )
            needs = Needs(self._siblings, wanted.name or key.name, wanted.path, files)
            self.needs[wanted.key] = needs
            files = self._with_needs(files, needs.shared, needs.links)
            recipe |= {"shared": needs.shared, "links": needs.links}
        elif key.is_folder and files:
            files = self._without_stray_skills(wanted, files)
        return Item(wanted.key, wanted.path, files, recipe)

    def _shaped(self, wanted: Wanted, files: Bundle) -> Bundle:
        key = Key.of(wanted.key)
        if not files:
            return files
        if key.is_value:
            shelf = self._shelves[key.host].values[key.sort]
            return _value_at(self._tree.json(wanted.path), shelf, key.name)
        if key.main_file is None:
            return self._plugin_form(key).standalone(_published(wanted), files)
        return renamed(wanted.key, files) if wanted.name else files

    def _with_needs(
        self, files: Bundle, shared: Mapping[str, str], links: Mapping[str, Mapping[str, str]]
    ) -> Bundle:
        if not (shared or links):
            return files
        files = dict(files)
        for name, bundle in zip(shared, self._tree.bundles(list(shared.values())), strict=True):
            files.update((name, file) for file in bundle.values())
        for name in links.keys() & files.keys():
            data = references.relinked(files[name].data, links[name])
            files[name] = files[name]._replace(content=data)
        require_safe(files)
        require_size("a skill", len(files), sum(file.size for file in files.values()))
        return files

    def _without_stray_skills(self, wanted: Wanted, files: Bundle) -> Bundle:
        """Hosts that search a plugin's folder would find its fixtures and its other builds."""
        form = self._plugin_form(Key.of(wanted.key))
        own = plugin_skills(form, self._tree, _published(wanted))
        loaded = {top.removeprefix(wanted.path).lstrip("/") for top in own}
        tops = {posixpath.dirname(name) for name in files if _is_skill_file(name)}
        stray = {top for top in tops - loaded if not top.startswith("commands/")}
        unlisted = {top for top in stray if top.startswith("skills/")}
        unlisted -= {
            top for top in unlisted if any(is_inside(top, other) for other in loaded if other)
        }
        left_out = {*INSTRUCTION_FILES, *(posixpath.join(top, SKILL_FILE) for top in stray)}
        return {
            name: file
            for name, file in files.items()
            if name not in left_out and unlisted.isdisjoint(parents(name))
        }

    def _is_repository(self, top: str) -> bool:
        return not top and self.source.purpose is not None

    def _plugin_form(self, key: Key) -> PluginForm:
        form = self._shelves[key.host].plugins
        assert form, "only a host that has plugins has a shelf for them"
        return form

    @cached_property
    def _siblings(self) -> Siblings:
        try:
            return Siblings(self.source, self.source.builds, self._names)
        except SkillyardError:
            # One skill can be had from a source that is past the limits as a whole.
            return Siblings(self.source, [], self._names)


def plugin_skills(form: PluginForm, tree: Tree, plugin: Published) -> list[str]:
    """The folders of the skills that a plugin's own host would load."""
    places, _ = form.skill_places(tree, plugin)
    tops = []
    for place in places:
        if tree.exists(posixpath.join(place, SKILL_FILE)):
            tops.append(place)
        else:
            below = map(posixpath.dirname, filter(_is_skill_file, tree.paths_at(place)))
            tops += (top for top in below if posixpath.dirname(top) == place)
    return list(dict.fromkeys(tops))


def _published(wanted: Wanted) -> Published:
    return Published(Key.of(wanted.key).name, wanted.path, wanted.declared)


def _without_others(files: Bundle, *, is_top: bool, has_guides: bool) -> Bundle:
    """A manifest would turn a skill into a plugin, and a repository holds more than its skill."""
    text = files[SKILL_FILE].data.decode(errors="replace")

    def is_foreign(name: str) -> bool:
        if PLUGIN_MANIFEST.match(name):
            return True
        if not is_top or name == SKILL_FILE:
            return False
        if name in INSTRUCTION_FILES and has_guides:
            # It is for the repository's contributors, and a host that met it would obey it.
            return not any(posixpath.normpath(link) == name for link in references.links_in(text))
        is_sample = name.startswith(("examples/", "template")) and name in text
        return _is_skill_file(name) and not is_sample

    return {name: file for name, file in files.items() if not is_foreign(name)}


def _is_skill_file(path: str) -> bool:
    return posixpath.basename(path) == SKILL_FILE


def renamed(key: str, files: Bundle) -> Bundle:
    """A skill, an agent or a command, under the name that `key` gives it."""
    parts = Key.of(key)
    main = files.get(SKILL_FILE) if parts.is_folder else next(iter(files.values()))
    if not (main and parts.main_file):
        return files
    name = posixpath.basename(parts.name).removesuffix(".md")
    value = as_yaml(name)
    data = re.sub(_NAME_LINE, lambda found: found["before"] + f" {value}".encode(), main.data)
    others = files if parts.is_folder else {}
    return {**others, parts.main_file: main._replace(content=data)}


def _value_at(settings: Map, shelf: ValueShelf, name: str) -> Bundle:
    value: Any = settings
    for key in (*shelf.route, *route_of(shelf, name)):
        is_rule_for_all = key == "*" and isinstance(value, str)
        if not (is_rule_for_all or (isinstance(value, dict | list) and key in value)):
            return {}
        if not is_rule_for_all:
            value = value[key] if isinstance(value, dict) else key
    if shelf.effect_of and isinstance(value, dict):
        return as_files(to_plain(value["*"])) if "*" in value else {}
    return as_files(to_plain(value))
