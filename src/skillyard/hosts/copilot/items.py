"""Copilot CLI's plugins, subagents, hooks and servers. A kind's code waits until one is there."""

import os
from collections.abc import Iterator

from skillyard.hosts.copilot import layout
from skillyard.hosts.copilot.config import Config
from skillyard.records.items import Item


def items(config: Config) -> Iterator[Item]:
    environment = config.environment
    has_plugins = bool(config.plugins)
    if config.names_plugins or _has_any(config, "extensions", ".github/extensions"):
        from skillyard.hosts.copilot.plugin_items import plugin_items

        yield from plugin_items(config)
    agent_folders = layout.agent_folders(environment)
    if has_plugins or any(config.reader.exists(folder) for folder, _ in agent_folders):
        from skillyard.hosts.copilot.subagents import subagent_items

        yield from subagent_items(config)
    sets_hooks = any("hooks" in layer.settings for layer in config.layers)
    has_moved = config.hooks_top != config.top
    if has_plugins or sets_hooks or has_moved or _has_any(config, "hooks", ".github/hooks"):
        from skillyard.hosts.copilot.hooks import hook_items

        yield from hook_items(config)
    if has_plugins or _has_any(config, "mcp-config.json", *layout.SERVER_FILES):
        from skillyard.hosts.copilot.servers import server_items

        yield from server_items(config)
    has_helpers = "statusLine" in config.user or _has_any(
        config, "lsp-config.json", layout.LSP_FILE
    )
    if has_plugins or has_helpers:
        from skillyard.hosts.copilot.servers import helper_items

        yield from helper_items(config)


def _has_any(config: Config, users: str, *projects: str) -> bool:
    environment = config.environment
    walk = layout.checkout_walk(environment)
    paths = [os.path.join(folder, name) for folder in walk for name in projects]
    return any(map(config.reader.exists, [layout.user_path(environment, users), *paths]))
