"""Copilot CLI's plugins as items, and its extensions, which are JavaScript that it runs."""

import os
from collections.abc import Iterator

from skillyard.errors import Place
from skillyard.formats.tree import Map
from skillyard.hosts.copilot import layout
from skillyard.hosts.copilot.config import Config
from skillyard.hosts.copilot.plugins import Bundle
from skillyard.hosts.copilot.trust import DISTRUST
from skillyard.hosts.shared.items import Declarations
from skillyard.records.items import Item, Plugin, Run
from skillyard.records.offers import Cause, Offer

_ENTRY_NAMES = ("extension.mjs", "extension.cjs", "extension.js")


def plugin_items(config: Config) -> Iterator[Item]:
    for plugin in config.plugins:
        yield _plugin_item(plugin, config)
    environment = config.environment
    for layer in config.layers:
        yield from _fetched(layer.settings, Declarations(environment, layer.project_folder))
    own = layout.user_path(environment, "extensions")
    for entry in _extension_entries(own, config):
        yield _extension_item(entry, None, config)
    for entry in _extension_entries(layout.at_top(environment, ".github/extensions"), config):
        yield _extension_item(entry, config.project_folder, config)


def _fetched(settings: Map, declared: Declarations) -> Iterator[Item]:
    """The host may fetch and run whatever plugin these settings ask for."""
    marketplaces = settings.section("extraKnownMarketplaces")
    for name in marketplaces:
        yield from declared.setting(marketplaces, name, f"marketplace {name}")
    switches = settings.section("enabledPlugins")
    for id in filter(switches.get, switches):
        yield from declared.setting(switches, id, f"plugin {id}")


def _plugin_item(plugin: Bundle, config: Config) -> Item:
    manifest = plugin.manifest
    version = manifest.fields.get("version")
    record = Plugin(
        plugin.folder,
        marketplace=plugin.marketplace or None,
        version=version if isinstance(version, str) else None,
        scope=plugin.scope,
        enabled_by=plugin.enabled_by,
    )
    entries = [e for path in manifest.paths("extensions") for e in _extension_entries(path, config)]
    offer = plugin.offer
    if entries and plugin.is_on and not _extensions_off(config):
        offer = Offer(entry=None)
    item = plugin.declarations(config.environment).plugin_item(
        manifest.path or plugin.folder, record, offer, manifest.fields.get("description")
    )
    return item._replace(runs=tuple(map(_run, entries)))


def _extension_entries(folder: str, config: Config) -> Iterator[str]:
    files = config.environment.files
    if not (config.reader.exists(folder) and files.is_folder(folder)):
        return
    for name in files.names(folder):
        paths = (os.path.join(folder, name, entry) for entry in _ENTRY_NAMES)
        if entry := next(filter(files.is_file, paths), None):
            yield entry


def _extension_item(entry: str, project_folder: str | None, config: Config) -> Item:
    folder = os.path.dirname(entry)
    id = f"{'project' if project_folder else 'user'}:{os.path.basename(folder)}"
    disabled = dict(config.user.section("extensions").listed("disabledExtensions"))
    cause = _extensions_off(config)
    if id in disabled:
        cause = Cause("`disabledExtensions` names it", disabled[id])
    elif project_folder and not config.trust.lets_in("EXTENSIONS", config.environment.cwd):
        cause = cause or DISTRUST
    offer = Offer.off(cause) if cause else Offer(entry=None)
    runs = (_run(entry),)
    return Item(
        "plugin", id, Place(entry), project_folder, Plugin(folder), (folder,), runs, offer=offer
    )


def _extensions_off(config: Config) -> Cause | None:
    extensions = config.user.section("extensions")
    if extensions.get("mode") == "disabled":
        return Cause("`extensions.mode` switches every extension off", extensions.place("mode"))
    if not config.user.get("experimental"):
        return Cause("extensions need `experimental` in the settings")
    return None


def _run(entry: str) -> Run:
    folder = os.path.dirname(entry)
    return Run("plugin", os.path.basename(folder), Place(entry), code=folder)
