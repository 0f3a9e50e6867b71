"""Codex's MCP servers. Its layers merge, any layer beats a plugin, and the first plugin wins."""

import os
import re
from collections.abc import Callable, Iterator, Sequence

from skillyard.errors import FileError, Place
from skillyard.formats.shapes import faults
from skillyard.formats.tree import Map
from skillyard.hosts.codex.config import Config, Layer, switched_off
from skillyard.hosts.codex.json_files import read_object
from skillyard.hosts.codex.manifest import Manifest, is_accepted
from skillyard.hosts.codex.models import model_of
from skillyard.hosts.codex.plugins import Installed
from skillyard.hosts.codex.shapes import SERVER, transport_faults
from skillyard.records.items import Item, Server
from skillyard.records.offers import Cause, Offer

_NAME = r"[A-Za-z0-9_:@/.-]+"
_DEFERRED = Cause("the host sends its name and instructions, and defers its tools' definitions")
_STANDARD_TYPES = ("stdio", "streamable-http")


def servers(config: Config, plugins: Sequence[Installed]) -> Iterator[Item]:
    judge = _Servers(config)
    for layer in config.layers:
        yield from judge.of_layer(layer)
    for plugin in plugins:
        if plugin.is_on and plugin.manifest:
            yield from judge.of_plugin(plugin, plugin.manifest)


class _Servers:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._merged = config.settings.section("mcp_servers")
        # Where each name is defined. A stronger layer may only add settings to that.
        self._winners = {
            name: settings.place("command" if "command" in settings else "url")
            for name, settings in self._merged.items()
        }

    def of_layer(self, layer: Layer) -> Iterator[Item]:
        def offer(name: str, settings: Map) -> Offer:
            if layer.held_back:
                held = Offer.off(layer.held_back)
                return held._replace(lost="shadowed") if name in self._winners else held
            if self._winners[name].path != layer.config_path:
                return Offer.shadowed(self._winners[name])
            return self._offer(name, self._merged[name])

        return self._items(layer.section("mcp_servers"), offer, layer.project_folder)

    def of_plugin(self, plugin: Installed, manifest: Manifest) -> Iterator[Item]:
        try:
            declared = _declared_servers(manifest, self._config)
        except FileError as error:
            place = Place(error.place.path)
            item = Item("mcp", os.path.basename(place.path or ""), place, None, Server(None, None))
            return iter([item._replace(plugin=plugin.id, offer=Offer.refused(error))])

        def offer(name: str, settings: Map) -> Offer:
            if fault := _fault(name, declared, manifest):
                return Offer.refused(fault)
            if name in self._winners:
                return Offer.shadowed(self._winners[name])
            self._winners[name] = declared.place(name)
            cause = switched_off(plugin.table.section("mcp_servers").section(name))
            return Offer.off(cause) if cause else self._offer(name, settings)

        return self._items(declared, offer, None, plugin.id, plugin.folder)

    def _items(
        self,
        declared: Map,
        offer: Callable[[str, Map], Offer],
        project_folder: str | None,
        plugin: str | None = None,
        folder: str | None = None,
    ) -> Iterator[Item]:
        if declared:
            from skillyard.hosts.codex.declarations import declarations

            maker = declarations(self._config, project_folder, plugin, folder)
            yield from maker._replace(server_offer=offer).servers(declared)

    def _offer(self, name: str, settings: Map) -> Offer:
        if cause := switched_off(settings):
            return Offer.off(cause)
        if not re.fullmatch(_NAME, name):
            help = "use only ASCII letters, digits and `_:@/.-`"
            return Offer.dropped(Cause("the host does not accept its name", help=help))
        if settings.get("enabled_tools") == []:
            return Offer(cause=Cause("`enabled_tools` is empty", settings.place("enabled_tools")))
        cause = _DEFERRED if model_of(self._config.settings).defers_servers else None
        return Offer(listed=True, entry=None, cause=cause)


def _declared_servers(manifest: Manifest, config: Config) -> Map:
    """The servers that the manifest holds or names, or else those in `.mcp.json`."""
    content = manifest.fields.get("mcpServers")
    if not isinstance(content, Map):
        is_named = isinstance(content, str) and is_accepted(content)
        path = manifest.resolve(str(content) if is_named else ".mcp.json")
        if not config.reader.exists(path):
            return Map()
        content = read_object(config.reader, path)
    return content["mcpServers"] if isinstance(content.get("mcpServers"), Map) else content


def _fault(name: str, declared: Map, manifest: Manifest) -> FileError | None:
    settings = declared[name]
    place = declared.place(name)
    errors = faults(settings, SERVER, place, name)
    errors += transport_faults(Map.of(name, settings, place))
    if manifest.is_standard and settings.get("type") not in _STANDARD_TYPES:
        problem = f"its `type` must be {' or '.join(_STANDARD_TYPES)}"
        errors.append(FileError("field_type", problem, place, "set it"))
    command = str(settings.get("command"))
    is_path = "/" in command or os.sep in command
    if manifest.is_standard and is_path and not is_accepted(command):
        problem = "its command must be a bare name, or a path that starts with `./`"
        errors.append(FileError("field_type", problem, settings.place("command"), "correct it"))
    return errors[0] if errors else None
