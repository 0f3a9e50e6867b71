"""A source's published plugins: each is installed whole for its host, and as skills for others."""

from collections.abc import Collection, Iterator
from functools import cached_property
from typing import NamedTuple

from skillyard.core.lock_keys import Key, key_of
from skillyard.errors import (
    Diagnostic,
    FileError,
    NotFoundError,
    SkillyardError,
    UsageError,
    did_you_mean,
)
from skillyard.features.share.building import Wanted, plugin_skills
from skillyard.features.share.choosing_skills import SkillChooser
from skillyard.features.share.parts import plugin_parts
from skillyard.features.share.sources import named_by
from skillyard.features.share.taking import Taking
from skillyard.formats.bundle import refusal, require_names
from skillyard.formats.printable import first_few
from skillyard.records.shelves import PluginForm, Published

_NAMES_SHOWN = 10
_ONLY_WHOLE = "it works only as part of the whole plugin"


class _Plugin(NamedTuple):
    host: str | None
    form: PluginForm
    published: Published


class PluginChooser:
    def __init__(self, taking: Taking) -> None:
        self._taking = taking
        self._tree = taking.tree
        self._source = taking.source
        # Those of one source are tried together, since one may depend on another.
        self._whole: dict[Taking, list[Wanted]] = {}

    def take_named(self, names: Collection[str]) -> None:
        for typed in sorted(names):
            plugins = {plugin.published.name: plugin for plugin in self._all()}
            # Its host calls it `NAME@MARKETPLACE`.
            name = typed if typed in plugins else typed.partition("@")[0]
            if name not in plugins:
                choices = f"it has {first_few(list(plugins), _NAMES_SHOWN)}" if plugins else None
                help = did_you_mean(name, plugins) or choices
                raise NotFoundError(f"the source has no plugin `{name}`", help=help)
            self._take(plugins[name])
        for taking, wanted in self._whole.items():
            for key, obstacle in taking.take_sound(wanted, is_picked=True).items():
                message = f"`{Key.of(key).name}` cannot be added: {obstacle.reason}"
                raise SkillyardError(message, code="would_not_load", help=obstacle.help)

    def published_skills(self) -> set[str] | None:
        """The folders of the skills that its plugins load, if any of them names its skills."""
        local = [plugin for plugin in self._readable if not plugin.published.url]
        if not any(self._names_its_skills(plugin) for plugin in local):
            return None
        return {top for p in local for top in plugin_skills(p.form, self._tree, p.published)}

    def name_the_rest(self) -> None:
        is_alone = len(self._readable) == 1
        for _, _, plugin in self._readable:
            help = f"add it with --plugin {plugin.name if is_alone else 'NAME'}"
            parts = {} if plugin.url or plugin.fault else plugin_parts(self._tree, plugin.folder)
            if plugin.fault:
                self._taking.leave(plugin.name, plugin.folder, plugin.fault)
            elif plugin.url:
                self._taking.leave(
                    plugin.name, plugin.folder, "it is a plugin in another repository", help
                )
            elif is_alone:
                for inside, path in parts.items():
                    self._taking.leave(inside, path, _ONLY_WHOLE, help)
            elif parts or plugin.declared.keys() - {"skills"}:
                self._taking.leave(
                    plugin.name, plugin.folder, "this plugin has more than skills", help
                )
        if self._source.is_plugin and not self._readable:
            for inside, path in plugin_parts(self._tree, self._source.folder).items():
                self._taking.leave(
                    inside, path, _ONLY_WHOLE, "install it with its host's own command"
                )

    def _take(self, plugin: _Plugin) -> None:
        published = plugin.published
        require_names([published.name])
        if published.fault:
            raise NotFoundError(
                f"`{published.name}` cannot be added: {published.fault}", code="unsupported"
            )
        if self._taking.wishes.name:
            raise UsageError(
                "a plugin's name is part of its commands' names, so --as cannot change it"
            )
        taking = self._taking_for(published)
        skills = self._take_skills(plugin, taking)
        key = key_of(plugin.host, "plugins", published.name)
        if taking.readers(plugin.host):
            if taking.work.options.ask:
                raise UsageError("--ask cannot hold back the skills of a whole plugin")
            wanted = Wanted(key, published.folder, declared=published.declared)
            self._whole.setdefault(taking, []).append(wanted)
            taking.offer.needs[key] = skills
        else:
            taking.offer.asked += skills
            help = f"add it with --host {plugin.host}"
            for inside, path in plugin_parts(taking.tree, published.folder).items():
                taking.leave(inside, path, "only the plugin's own host loads it", help)

    def _taking_for(self, plugin: Published) -> Taking:
        taking = self._taking
        if plugin.folder.startswith(("..", "/")):
            raise refusal(f"the folder of `{plugin.name}` lies outside the source")
        if plugin.url:
            origin = named_by(taking.opened.origin, plugin.url, plugin.ref)
            opened = taking.work.fetcher.open(origin._replace(folder=plugin.folder))
            taking = Taking(taking.work, taking.offer, opened, taking.wishes)
        if not taking.tree.layout(plugin.folder):
            raise NotFoundError(f"the source has nothing at `{plugin.folder}` for `{plugin.name}`")
        return taking

    def _take_skills(self, plugin: _Plugin, taking: Taking) -> list[str]:
        """For the hosts in use that do not load such a plugin. Gives their keys."""
        tops = plugin_skills(plugin.form, taking.tree, plugin.published)
        name = plugin.published.name
        has_them = any(entry.plugin == name for entry in taking.work.installed.entries.values())
        if not has_them and len(taking.readers(plugin.host)) == len(taking.work.hosts):
            return []
        builds = [build for build in taking.source.builds if build.top in tops]
        SkillChooser(taking).take(builds, plugin=name)
        return [taking.names.get(build.top, build.name) for build in builds]

    def _names_its_skills(self, plugin: _Plugin) -> bool:
        _, is_listed = plugin.form.skill_places(self._tree, plugin.published)
        return is_listed

    def _all(self) -> Iterator[_Plugin]:
        for host, shelves in self._taking.work.installed.shelves.items():
            if form := shelves.plugins:
                for published in form.published(self._tree, self._source.folder):
                    yield _Plugin(host, form, published)

    @cached_property
    def _readable(self) -> list[_Plugin]:
        """A broken manifest does not keep the source's skills from being added."""
        try:
            plugins = list(self._all())
            for plugin in plugins:
                self._names_its_skills(plugin)
        except FileError as error:
            problem = f"the source's plugins are not known: {error.place}: {error.message}"
            self._taking.work.change.notes.append(Diagnostic(error.code, "warning", problem))
            return []
        return plugins
