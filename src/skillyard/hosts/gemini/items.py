"""Gemini CLI's extensions, subagents, hooks and MCP servers, and the settings that run things."""

from collections.abc import Iterator

from skillyard.formats.tree import Map
from skillyard.formats.urls import without_secrets
from skillyard.hosts.gemini.config import Config
from skillyard.hosts.gemini.extensions import Extension
from skillyard.hosts.gemini.hooks import hook_items
from skillyard.hosts.gemini.servers import server_items
from skillyard.hosts.gemini.subagents import subagent_items
from skillyard.hosts.gemini.tools import BUILT_IN_TOOLS
from skillyard.hosts.shared.items import Declarations
from skillyard.records.items import Item, Plugin
from skillyard.records.offers import Cause, Offer


def items(config: Config) -> Iterator[Item]:
    for extension in config.extensions:
        yield _plugin_item(extension, config.declarations(extension))
    yield from subagent_items(config)
    yield from map(_with_separators, hook_items(config))
    yield from map(_with_separators, server_items(config))
    for layer, declared in config.declaring_layers():
        yield from _settings(layer, declared)


def _with_separators(item: Item) -> Item:
    """An extension writes `${extensionPath}${/}run.sh`, in which no shell would see a path."""
    if not item.plugin:
        return item
    runs = []
    for run in item.runs:
        command = run.command and run.command.replace("${/}", "/").replace("${pathSeparator}", "/")
        runs.append(run._replace(command=command))
    return item._replace(runs=tuple(runs))


def _plugin_item(extension: Extension, declared: Declarations) -> Item:
    manifest = extension.manifest
    source = extension.receipt.get("source")
    record = Plugin(
        extension.folder,
        # The host has no marketplaces, so this is where the extension came from.
        marketplace=without_secrets(source) if isinstance(source, str) else None,
        version=str(manifest["version"]) if manifest else None,
        scope="user",
        enabled_by=extension.enabled_by,
    )
    offer = Offer(cause=_removed_tools(manifest)) if extension.is_on else extension.offer
    return declared.plugin_item(str(extension.place), record, offer, manifest.get("description"))


def _removed_tools(manifest: Map) -> Cause | None:
    """That shrinks the host's own part of the request, which no total covers."""
    names = [name for name, _ in manifest.listed("excludeTools") if name in BUILT_IN_TOOLS]
    if not names:
        return None
    return Cause(f"it takes {', '.join(names)} from the model", manifest.place("excludeTools"))


def _settings(settings: Map, declared: Declarations) -> Iterator[Item]:
    # It also chooses the sandbox, and the tools that need no approval.
    yield from declared.setting(settings, "tools")
    yield from declared.command(settings.section("tools"), "discoveryCommand")
    yield from declared.command(settings.section("tools"), "callCommand")
    yield from declared.command(settings.section("mcp"), "serverCommand")
