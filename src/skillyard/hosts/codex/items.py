"""Codex's plugins, subagents, hooks, MCP servers and notifier, each with what becomes of it."""

import os
from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from skillyard.errors import Place
from skillyard.hosts.codex.config import Config, Layer, read_unchecked
from skillyard.hosts.codex.layout import CONFIG_NAME
from skillyard.hosts.codex.shapes import config_faults
from skillyard.hosts.shared.items import Declarations
from skillyard.records.items import Item, Plugin, Run, Setting
from skillyard.records.offers import Cause, Offer
from skillyard.system.paths import is_within

if TYPE_CHECKING:
    from skillyard.hosts.codex.manifest import Manifest
    from skillyard.hosts.codex.plugins import Installed

_HOOKS_NAME = "hooks.json"
_COMMAND_KEYS = ("http_headers_helper", "commandWindows", "command_windows")
# What a plugin may hold for other hosts, and what Codex does with it.
_FOREIGN_PARTS = {
    "agents": "the host does not read its agents/",
    "commands": "its commands/ count only as the skills that the host made of them at install",
}

_declarations = partial(Declarations, command_keys=_COMMAND_KEYS)


def items(config: Config, plugins: Sequence["Installed"]) -> Iterator[Item]:
    """A project's count even before Codex trusts it, since that is when one reviews them."""
    # The host ignores this key in a project's config.
    yield from _declarations(config.environment, None).command(config.own, "notify")
    for layer in config.layers:
        yield from _project_config(layer, config)
        yield from _layers_hooks(layer, config)
    for plugin in plugins:
        yield from _plugin_items(plugin, config)
    if plugins or any(layer.section("mcp_servers") for layer in config.layers):
        yield from _servers(config, plugins)
    if any(_has_subagents(layer, config) for layer in config.layers):
        from skillyard.hosts.codex.roles import subagents

        yield from subagents(config)


def _project_config(layer: Layer, config: Config) -> Iterator[Item]:
    if layer.project_folder is None:
        return
    declared = _declarations(config.environment, layer.project_folder)
    settings = layer.settings
    if settings is None:
        yield declared.unread(layer.config_path)
    elif settings:
        # Much else in it steers what runs, such as the sandbox.
        run = Run("config", CONFIG_NAME, Place(layer.config_path), settings)
        yield declared.item("setting", CONFIG_NAME, Setting(settings), run)


def _layers_hooks(layer: Layer, config: Config) -> Iterator[Item]:
    """In a linked worktree, the hooks of the same folder in the main checkout run instead."""
    worktree = config.environment.worktree
    folder = layer.project_folder
    if not (folder and worktree and config.main_checkout and is_within(folder, worktree)):
        yield from _hooks(layer, config)
        return
    project_folder = config.main_checkout + folder.removeprefix(worktree)
    main = Layer(os.path.join(project_folder, ".codex"), project_folder, None, layer.held_back)
    cause = Cause("in a linked worktree, Codex runs the main checkout's hooks", Place(main.folder))
    for item in _hooks(layer._replace(held_back=cause), config):
        yield item._replace(offer=item.offer._replace(lost="shadowed"))
    if config.reader.exists(layer.folder) and main.folder != config.home:
        settings = read_unchecked(config.reader, main.config_path)
        if settings and config_faults(settings, main.config_path):
            main = main._replace(held_back=Cause("its config has a fault", Place(main.config_path)))
        yield from _hooks(main._replace(settings=settings), config)


def _hooks(layer: Layer, config: Config) -> Iterator[Item]:
    path = os.path.join(layer.folder, _HOOKS_NAME)
    has_file = config.reader.exists(path) and config.environment.files.is_file(path)
    if not (has_file or layer.section("hooks")):
        return
    from skillyard.hosts.codex.hooks import HookSource

    declared = _declarations(config.environment, layer.project_folder)
    source = HookSource(config, declared, layer.config_path, layer.held_back)
    yield from source.in_table(layer.section("hooks"))
    if has_file:
        yield from source._replace(key=path).in_file(path)


def _servers(config: Config, plugins: Sequence["Installed"]) -> Iterator[Item]:
    from skillyard.hosts.codex.servers import Servers

    servers = Servers(config)
    for layer in config.layers:
        yield from servers.of_layer(layer, _declarations(config.environment, layer.project_folder))
    for plugin in plugins:
        if plugin.is_on and plugin.manifest:
            yield from servers.of_plugin(plugin.manifest, plugin.table, _of_plugin(plugin, config))


def _has_subagents(layer: Layer, config: Config) -> bool:
    return bool(layer.section("agents")) or config.reader.exists(
        os.path.join(layer.folder, "agents")
    )


def _of_plugin(plugin: "Installed", config: Config) -> Declarations:
    return _declarations(config.environment, None, plugin.id, plugin.folder)


def _plugin_items(plugin: "Installed", config: Config) -> Iterator[Item]:
    manifest = plugin.manifest
    record = Plugin(
        source=plugin.folder or plugin.id,
        marketplace=plugin.marketplace,
        version=os.path.basename(plugin.folder or "") or None,
        scope=plugin.scope,
        enabled_by=plugin.enabled_by,
    )
    place = Place(plugin.folder) if plugin.folder else plugin.enabled_by
    item = Item("plugin", plugin.id, place, None, record, offer=plugin.offer)
    if manifest:
        description = manifest.fields.get("description")
        item = item._replace(place=Place(manifest.path), description=description)
    if not (plugin.is_on and manifest):
        yield item
        return
    from skillyard.hosts.codex.hooks import plugin_hooks

    yield item._replace(offer=_loaded(manifest, config))
    yield from plugin_hooks(manifest, _of_plugin(plugin, config), config)


def _loaded(manifest: "Manifest", config: Config) -> Offer:
    """The offer of a plugin that is on, with a note on each part that the host leaves out."""
    from skillyard.hosts.codex.plugins import is_signed_in

    exists = config.reader.exists
    notes = [note for name, note in _FOREIGN_PARTS.items() if exists(manifest.resolve(name))]
    entry: str | None = ""
    if manifest.paths("apps") or exists(manifest.resolve(".app.json")):
        notes.append("its apps come from a ChatGPT account")
        entry = None if is_signed_in(config) and not config.feature_off("apps") else ""
    return Offer(entry=entry, cause=Cause("; ".join(notes)) if notes else None)
