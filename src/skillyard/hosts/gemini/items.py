"""What Gemini CLI runs: hooks, MCP servers, tool commands, and what commands and subagents hold."""

import os
from collections.abc import Iterator

from skillyard.formats.tree import Map
from skillyard.formats.urls import without_secrets
from skillyard.hosts.gemini.commands import command_items
from skillyard.hosts.gemini.config import Config
from skillyard.hosts.gemini.extensions import Extension
from skillyard.hosts.gemini.frontmatter import read_fields
from skillyard.hosts.shared.items import Declarations, as_map
from skillyard.records.items import Item, Plugin


def items(config: Config) -> Iterator[Item]:
    """A project's count even before the host trusts it, since that is when one reviews them."""
    environment = config.environment
    own = Declarations(environment, None)
    for layer in config.own_layers:
        yield from _in_settings(layer, own)
    yield from _in_folder(config.home, own)
    projects = Declarations(environment, config.project_folder)
    yield from _in_settings(config.project_layer, projects)
    if config.project_folder:
        yield from _in_folder(os.path.join(config.project_folder, ".gemini"), projects)
    for extension in config.extensions:
        yield _plugin_item(extension)
    for extension in config.active_extensions:
        folder = extension.folder
        declared = Declarations(environment, extension.project_folder, extension.name, folder)
        yield from declared.servers(extension.manifest.section("mcpServers"))
        yield from declared.hooks_file(os.path.join(folder, "hooks", "hooks.json"))
        yield from _in_folder(folder, declared)


def _plugin_item(extension: Extension) -> Item:
    manifest = extension.manifest
    source = extension.receipt.get("source")
    description = manifest.get("description")
    record = Plugin(
        extension.folder,
        # The host has no marketplaces, so this is where the extension came from.
        marketplace=without_secrets(source) if isinstance(source, str) else None,
        version=str(manifest["version"]) if manifest else None,
        scope="user",
        enabled_by=extension.enabled_by,
    )
    return Item(
        "plugin",
        extension.name,
        extension.place,
        extension.project_folder,
        record,
        description=description if isinstance(description, str) else None,
        offer=extension.offer,
    )


def _in_settings(settings: Map, declared: Declarations) -> Iterator[Item]:
    yield from declared.hooks(settings.section("hooks"))
    yield from declared.servers(settings.section("mcpServers"))
    # It also chooses the sandbox, and the tools that need no approval.
    yield from declared.setting(settings, "tools")
    yield from declared.command(settings.section("tools"), "discoveryCommand")
    yield from declared.command(settings.section("tools"), "callCommand")
    yield from declared.command(settings.section("mcp"), "serverCommand")


def _in_folder(folder: str, declared: Declarations) -> Iterator[Item]:
    yield from command_items(folder, declared)
    yield from declared.in_folder(os.path.join(folder, "agents"), ".md", _in_subagent)


def _in_subagent(data: bytes, declared: Declarations) -> Iterator[Item]:
    fields = read_fields(data)
    # One file may list several remote subagents.
    for agent in map(as_map, fields if isinstance(fields, list) else [fields]):
        yield from declared.servers(agent.section("mcp_servers"))
        for key, value, place in agent.section("auth").entries():
            # `!command` gives a credential, and `!!` stands for a plain `!`.
            if isinstance(value, str) and value.startswith("!") and not value.startswith("!!"):
                yield declared.helper(f"auth.{key}", value.removeprefix("!"), place)
