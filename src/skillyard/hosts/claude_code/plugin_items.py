"""A plugin as an item, and the hooks, servers and other parts that it brings."""

import os
from collections.abc import Iterator
from typing import Any

from skillyard.errors import Place
from skillyard.formats.tree import Map, from_plain
from skillyard.hosts.claude_code.config import Config
from skillyard.hosts.claude_code.hooks import Hooks
from skillyard.hosts.claude_code.json_files import SERVERS_NAME, read_placed
from skillyard.hosts.claude_code.manifest import HOOKS_FILE, Bundle
from skillyard.hosts.claude_code.servers import Servers
from skillyard.hosts.claude_code.subagents import Subagents
from skillyard.hosts.shared.items import Declarations, as_map
from skillyard.records.items import Item, Kind, Plugin, Run, Server
from skillyard.records.offers import Cause, Offer

_PACKED = (".mcpb", ".dxt")
_REPLACED = Offer("deny", cause=Cause("its marketplace's entry replaces it"), lost="shadowed")


class PluginItems:
    def __init__(self, config: Config, bundle: Bundle, declared: Declarations) -> None:
        self._reader = config.reader
        self._bundle = bundle
        self._declared = declared._replace(
            project_folder=bundle.project_folder,
            plugin=bundle.id,
            plugin_folder=bundle.folder,
            server_prefix=f"plugin:{bundle.name}:",
        )
        self._held = None if bundle.is_on else Offer.off(Cause(bundle.why_off or ""))
        self._faults: list[Item] = []
        self._modules: list[Run] = []

    def items(self, hooks: Hooks, servers: Servers, subagents: Subagents) -> Iterator[Item]:
        bundle = self._bundle
        parts: list[Item] = []
        if bundle.has_parts:
            parts += subagents.of_plugin(bundle, self._held)
            parts += self._hooks(hooks)
            parts += self._servers(servers)
            parts += self._other_programs()
        yield self._itself(hooks)
        yield from parts
        yield from self._faults

    def _itself(self, hooks: Hooks) -> Item:
        bundle = self._bundle
        record = Plugin(
            bundle.folder or bundle.id,
            marketplace=bundle.marketplace,
            version=bundle.version or bundle.declared.get("version"),
            scope=bundle.scope,
            enabled_by=bundle.enabled_by,
        )
        path = bundle.manifest_path if bundle.manifest is not None else bundle.folder
        place = Place(path or bundle.entry_path or bundle.enabled_by.path or bundle.id)
        offer = bundle.offer
        if self._modules and bundle.is_on and not hooks.switched_off(place):
            offer = Offer(entry=None, cause=Cause("it has code that the host loads"))
        if bundle.is_on and any(fault.place.path == bundle.manifest_path for fault in self._faults):
            offer = Offer(entry=None, cause=Cause("its manifest is too large or too deep to read"))
        description = bundle.declared.get("description") or bundle.entry.get("description")
        item = self._declared.plugin_item(place.path or "", record, offer, description)
        return item._replace(files=self._programs(), runs=tuple(self._modules))

    def _programs(self) -> tuple[str, ...]:
        """The host puts a plugin's `bin` folder on the PATH of the model's shell."""
        bundle = self._bundle
        if not (bundle.folder and bundle.has_parts and bundle.has("bin")):
            return ()
        folder = os.path.join(bundle.folder, "bin")
        return (folder,) if self._declared.environment.files.is_folder(folder) else ()

    def _hooks(self, hooks: Hooks) -> Iterator[Item]:
        """An entry's hooks replace the plugin's own on the same event, or all with no manifest."""
        bundle = self._bundle
        entrys = as_map(from_plain(bundle.entry.get("hooks"), Place(bundle.entry_path)))
        is_inline = isinstance(bundle.entry.get("hooks"), dict)
        for content, is_file in self._sources("hooks", HOOKS_FILE, "hook"):
            self._modules += self._module_runs(content) if is_file else ()
            held = self._held
            if is_file and content and "hooks" not in content and "modules" not in content:
                cause = Cause("its file has no `hooks` around the events", help="add it")
                held = held or Offer.dropped(cause)
            events = content.section("hooks") if is_file and "hooks" in content else content
            for event, groups, place in events.entries():
                is_replaced = is_inline and (bundle.manifest is None or event in entrys)
                one = Map.of(event, groups, place)
                yield from hooks.of(one, self._declared, _REPLACED if is_replaced else held)
        if is_inline:
            yield from hooks.of(entrys, self._declared, self._held)

    def _module_runs(self, content: Map) -> Iterator[Run]:
        for name, place in content.listed("modules"):
            if isinstance(name, str) and place.path:
                path = os.path.normpath(os.path.join(os.path.dirname(place.path), name))
                yield Run("plugin", path, place, code=path)

    def _servers(self, servers: Servers) -> Iterator[Item]:
        """Of two servers with one name, the later wins."""
        for content, _ in reversed(list(self._sources("mcpServers", SERVERS_NAME, "mcp"))):
            found = content.section("mcpServers") if "mcpServers" in content else content
            yield from servers.of(found, self._declared, self._held)

    def _other_programs(self) -> Iterator[Item]:
        declared = self._declared
        for content, _ in self._sources("lspServers", ".lsp.json", "setting"):
            yield from declared.language_servers(content)
        for monitors, _ in self._sources("monitors", "monitors/monitors.json", "setting"):
            for monitor in (monitors, *monitors.values()):
                yield from declared.command(as_map(monitor), "command", name="monitor")

    def _sources(self, key: str, usual: str, kind: Kind) -> Iterator[tuple[Map, bool]]:
        """The usual file, and then what the manifest names or holds, and whether each is a file."""
        seen = set()
        usual_values = [(usual, Place(None))] if self._bundle.has(usual) else []
        for value, place in [*usual_values, *self._values(key)]:
            if isinstance(value, Map):
                yield value, False
            elif isinstance(value, str) and value.endswith(_PACKED):
                self._faults.append(self._packed(value, place))
            elif isinstance(value, str) and (path := self._bundle.inside(value)):
                if path not in seen:
                    yield self._file(path, kind), True
                seen.add(path)

    def _values(self, key: str) -> list[tuple[Any, Place]]:
        manifest = self._bundle.manifest
        # Most manifests name no such part, and are spared a second reading.
        if manifest is not None and key not in manifest and "experimental" not in manifest:
            return []
        holder = self._holder(key)
        if key not in holder:
            holder = holder.section("experimental")
        if key not in holder:
            return []
        return holder.listed(key) or [(holder[key], holder.place(key))]

    def _holder(self, key: str) -> Map:
        """The manifest with its lines, or the entry that stands in for it."""
        bundle = self._bundle
        if bundle.manifest is None and bundle.is_on:
            parts = {key: bundle.entry[key]} if key in bundle.entry and key != "hooks" else {}
            return as_map(from_plain(parts, Place(bundle.entry_path)))
        return self._file(bundle.manifest_path, "setting")

    def _file(self, path: str, kind: Kind) -> Map:
        content, faults = read_placed(self._reader, path, self._declared, kind, takes_bom=False)
        self._faults += [item for item in faults if self._bundle.is_on or item.runs]
        return content

    def _packed(self, name: str, place: Place) -> Item:
        """A server in an archive has a manifest of its own, which we do not unpack."""
        base = os.path.basename(name)
        run = Run("MCP server", base, place, name, code=self._bundle.inside(name))
        id = self._declared.server_prefix + os.path.splitext(base)[0]
        item = self._declared.item("mcp", id, Server(None, None), run)
        return item._replace(offer=self._held or Offer.sent(None))
