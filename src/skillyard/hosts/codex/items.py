"""Codex's plugins, subagents, hooks, MCP servers and notifier, each with what becomes of it.

`list` asks for these, so the code for a kind is imported only if the set-up has that kind.
"""

import os
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from skillyard.errors import Place
from skillyard.hosts.codex.config import Config, Layer
from skillyard.hosts.codex.layout import CONFIG_NAME, HOOKS_NAME
from skillyard.records.items import Item, Run, Setting

if TYPE_CHECKING:
    from skillyard.hosts.codex.plugins import Installed


def items(config: Config, plugins: Sequence["Installed"]) -> Iterator[Item]:
    """A project's count even before Codex trusts it, since that is when one reviews them."""
    yield from _notifier(config)
    for layer in config.layers[1:]:
        yield from _project_config(layer, config)
    if config.main_checkout or _has(config, "hooks", HOOKS_NAME):
        from skillyard.hosts.codex.layer_hooks import layer_hooks

        yield from layer_hooks(config)
    if plugins:
        from skillyard.hosts.codex.plugin_items import plugin_items

        yield from plugin_items(plugins, config)
    if plugins or _has(config, "mcp_servers"):
        from skillyard.hosts.codex.servers import servers

        yield from servers(config, plugins)
    if _has(config, "agents", "agents"):
        from skillyard.hosts.codex.roles import subagents

        yield from subagents(config)


def _has(config: Config, table: str, *names: str) -> bool:
    """Whether a layer has this table in its config, or one of these names in its folder."""
    if any(layer.section(table) for layer in config.layers):
        return True
    paths = (os.path.join(layer.folder, name) for layer in config.layers for name in names)
    return any(map(config.reader.exists, paths))


def _notifier(config: Config) -> Iterator[Item]:
    # The host ignores this key in a project's config.
    if "notify" in config.own:
        from skillyard.hosts.codex.declarations import declarations

        yield from declarations(config, None).command(config.own, "notify")


def _project_config(layer: Layer, config: Config) -> Iterator[Item]:
    if layer.settings == {}:
        return
    from skillyard.hosts.codex.declarations import declarations

    declared = declarations(config, layer.project_folder)
    if layer.settings is None:
        yield declared.unread(layer.config_path)
        return
    # Much else in it steers what runs, such as the sandbox.
    run = Run("config", CONFIG_NAME, Place(layer.config_path), layer.settings)
    yield declared.item("setting", CONFIG_NAME, Setting(layer.settings), run)
