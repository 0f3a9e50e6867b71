"""What Gemini CLI runs: hooks, MCP servers and tool commands, of its settings and extensions."""

import os
from collections.abc import Iterator

from skillyard.formats.tree import Map
from skillyard.hosts.gemini.config import MANIFEST_NAME, Config
from skillyard.hosts.shared.items import Declarations
from skillyard.records.items import Item


def items(config: Config) -> Iterator[Item]:
    """A project's count even before the host trusts it, since that is when one reviews them."""
    environment = config.environment
    for layer in config.own_layers:
        yield from _in_settings(layer, Declarations(environment, None))
    yield from _in_settings(config.project_layer, Declarations(environment, config.project_folder))
    for folder, manifest in config.extensions.items():
        declared = Declarations(environment, None, str(manifest["name"]), folder)
        yield declared.plugin_item(os.path.join(folder, MANIFEST_NAME))
        yield from declared.servers(manifest.section("mcpServers"))
        yield from declared.hooks_file(os.path.join(folder, "hooks", "hooks.json"))


def _in_settings(settings: Map, declared: Declarations) -> Iterator[Item]:
    yield from declared.hooks(settings.section("hooks"))
    yield from declared.servers(settings.section("mcpServers"))
    tools = settings.section("tools")
    commands = (tools.get("discoveryCommand"), tools.get("callCommand"))
    yield from declared.setting(settings, "tools", *commands)
    mcp = settings.section("mcp")
    yield from declared.setting(mcp, "serverCommand", mcp.get("serverCommand"))
