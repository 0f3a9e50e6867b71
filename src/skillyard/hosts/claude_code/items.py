"""What Claude Code runs: hooks, servers and helper commands."""

import os
from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from skillyard.formats.tree import Map, from_plain
from skillyard.hosts.claude_code.config import Config
from skillyard.hosts.claude_code.hooks import Hooks
from skillyard.hosts.claude_code.json_files import SERVERS_NAME, read_placed
from skillyard.hosts.claude_code.layout import Layout
from skillyard.hosts.claude_code.servers import Servers
from skillyard.hosts.claude_code.subagent_record import Definition
from skillyard.hosts.claude_code.subagents import Subagents
from skillyard.hosts.shared.items import Declarations, as_map
from skillyard.hosts.shared.lenient_json import as_object
from skillyard.records.items import Item
from skillyard.records.offers import Cause, Offer
from skillyard.system.paths import ancestors

if TYPE_CHECKING:
    from skillyard.hosts.claude_code.manifest import Bundle

# Settings that are a command, that have a `command`, and that steer what else gets run.
_COMMAND_KEYS = (
    "apiKeyHelper",
    "awsAuthRefresh",
    "awsCredentialExport",
    "gcpAuthRefresh",
    "otelHeadersHelper",
    "proxyAuthHelper",
)
_HOLDER_KEYS = ("statusLine", "subagentStatusLine", "fileSuggestion")
_STEERING_KEYS = ("env", "enabledPlugins", "extraKnownMarketplaces")

declarations = partial(Declarations, command_keys=("headersHelper",))


def items(config: Config, bundles: Sequence["Bundle"]) -> Iterator[Item]:
    own = declarations(config.layout.environment, None)
    hooks = Hooks(config)
    servers = Servers(config)
    subagents = Subagents(config, bundles)
    for layer in config.layers:
        declared = own._replace(project_folder=layer.project_folder)
        yield from hooks.of(layer.settings.section("hooks"), declared)
        yield from _in_settings(layer.settings, declared)
    yield from _own_servers(config, servers, own)
    for item, definition in subagents.own():
        yield item
        yield from _in_subagent(item, definition, own)
    for bundle in bundles:
        from skillyard.hosts.claude_code.plugin_items import PluginItems

        yield from PluginItems(config, bundle, own).items(hooks, servers, subagents)


def _in_settings(settings: Map, declared: Declarations) -> Iterator[Item]:
    for key in _COMMAND_KEYS:
        yield from declared.command(settings, key)
    for key in _HOLDER_KEYS:
        yield from declared.command(settings.section(key), "command", name=key)
    for key in _STEERING_KEYS:
        yield from declared.setting(settings, key)
    yield from declared.command(settings.section("env"), "CLAUDE_CODE_SHELL_PREFIX")


def _own_servers(config: Config, servers: Servers, own: Declarations) -> Iterator[Item]:
    layout = config.layout
    config.reader.stamps.note(layout.state_file)
    yield from servers.of(_in_state(layout, "projects", layout.state_key, "mcpServers"), own)
    # This one search goes on past the top of the checkout.
    for folder in ancestors(layout.environment.cwd):
        path = os.path.join(folder, SERVERS_NAME)
        project_folder: str | None = folder
        if folder not in layout.walk:
            project_folder = layout.environment.project_folder_of(path, SERVERS_NAME)
        declared = own._replace(project_folder=project_folder)
        content, faults = read_placed(config.reader, path, declared, "mcp", takes_bom=True)
        yield from servers.of(content.section("mcpServers"), declared)
        yield from faults
    yield from servers.of(_in_state(layout, "mcpServers"), own)


def _in_state(layout: Layout, *keys: str) -> Map:
    """The servers under these keys of the host's own state, each at the line of its name."""
    holder = layout.state
    for key in keys:
        holder = as_object(holder.get(key))
    servers = Map()
    for name, settings in holder.items():
        place = layout.state_place(*keys, name)
        servers.put(name, from_plain(settings, place), place)
    return servers


def _in_subagent(subagent: Item, definition: Definition, own: Declarations) -> Iterator[Item]:
    """Its hooks and servers run only while it does, so the main session gets nothing of them."""
    path = definition.path
    offer = Offer(subagent.offer.effect, lost="shadowed" if subagent.offer.lost else None)
    offer = offer._replace(cause=Cause(f"it is part of the subagent `{subagent.id}`"))
    declared = own._replace(project_folder=subagent.project_folder, path=path)
    declared = declared._replace(hook_offer=lambda _: offer, server_offer=lambda *_: offer)
    if definition.is_unread:
        yield declared.unread(path)
    if definition.has_parts:
        fields = runnable_fields(own.environment.files.read(path), path)
        yield from declared.hooks(fields.section("hooks"))
        for servers, _ in fields.listed("mcpServers"):
            yield from declared.servers(as_map(servers))


def runnable_fields(data: bytes, path: str) -> Map:
    """Most files declare nothing that runs, and need no parsing."""
    if b"hooks" not in data and b"mcpServers" not in data:
        return Map()
    from skillyard.hosts.claude_code.frontmatter import read_fields

    fields, _ = read_fields(data, path)
    return fields
