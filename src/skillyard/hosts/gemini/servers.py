"""Gemini CLI's MCP servers: which entry of each name counts, and whether the host starts it.

A headless run sends a server's tools only if it has `trust: true`. An interactive one sends all.
"""

from collections.abc import Iterator
from functools import cached_property

from skillyard.errors import NOWHERE, FileError
from skillyard.formats.tree import Map
from skillyard.hosts.gemini import layout
from skillyard.hosts.gemini.config import DISTRUST, Config
from skillyard.hosts.gemini.strict_json import read_object
from skillyard.records.items import Item, Server
from skillyard.records.offers import Cause, Offer

# What the host calls the server of `mcp.serverCommand`.
_COMMAND_SERVER = "mcp"


def server_items(config: Config) -> Iterator[Item]:
    switches = _Switches(config)
    contenders: dict[str, list[Item]] = {}
    for item in _strongest_first(config):
        if item.project_folder and not item.plugin and not config.is_trusted:
            yield item._replace(offer=Offer.off(DISTRUST))
        else:
            contenders.setdefault(item.id, []).append(item)
    for name, items in contenders.items():
        winner = _winner(items)
        for item in items:
            if item is not winner:
                yield item._replace(offer=Offer.shadowed(winner.place))
        yield winner._replace(offer=switches.offer(name, winner))


def _strongest_first(config: Config) -> Iterator[Item]:
    mcp = config.settings.section("mcp")
    command = mcp.get("serverCommand")
    if command and isinstance(command, str):
        # The setting's own item has the run.
        place = mcp.place("serverCommand")
        folder = config.reader.project_folder(place)
        yield Item("mcp", _COMMAND_SERVER, place, folder, Server(command, None))
    for layer, declared in reversed(config.declaring_layers()):
        yield from declared.servers(layer.section("mcpServers"))
    for extension in config.active_extensions:
        if servers := extension.manifest.section("mcpServers"):
            yield from config.declarations(extension).servers(servers)


def _winner(items: list[Item]) -> Item:
    """A settings entry with nothing to start only adjusts an extension's server of that name."""
    if _can_start(items[0]):
        return items[0]
    return next((item for item in items if item.plugin), items[0])


def _can_start(item: Item) -> bool:
    return isinstance(item.record, Server) and bool(item.record.command or item.record.url)


class _Switches:
    def __init__(self, config: Config) -> None:
        self._config = config

    def offer(self, name: str, item: Item) -> Offer:
        if not _can_start(item):
            return Offer.dropped(Cause("it has no `command`, `url` or `httpUrl`", help="add one"))
        cause = self._not_allowed(name) or self._excluded(name) or self._disabled(name)
        if cause is None and not self._config.is_trusted:
            cause = DISTRUST
        return Offer.off(cause) if cause else Offer.sent(None)

    def _not_allowed(self, name: str) -> Cause | None:
        """The lists of all layers intersect. If nothing is left, the host allows every server."""
        defaults, user, project, system = (layer.section("mcp") for layer in self._config.layers)
        holders = [
            m for m in (system, defaults, user, project) if isinstance(m.get("allowed"), list)
        ]
        allowed: list[str] | None = None
        place = NOWHERE
        for holder in holders:
            listed = list(map(str, holder["allowed"]))
            if allowed is not None:
                folded = set(map(_folded, listed))
                listed = [each for each in allowed if _folded(each) in folded]
            allowed = listed
            if name not in allowed and place == NOWHERE:
                place = holder.place("allowed")
        if allowed and name not in allowed:
            return Cause("`mcp.allowed` leaves it out", place)
        return None

    def _excluded(self, name: str) -> Cause | None:
        for layer in self._config.layers:
            for excluded, place in layer.section("mcp").listed("excluded"):
                if excluded == name:
                    return Cause("`mcp.excluded` names it", place)
        return None

    def _disabled(self, name: str) -> Cause | None:
        if isinstance(self._enablement, Cause):
            return self._enablement
        state = self._enablement.section(_folded(name))
        if state.get("enabled") in (False, ""):
            return Cause(
                "it is disabled", state.place("enabled"), f"run `gemini mcp enable {name}`"
            )
        return None

    @cached_property
    def _enablement(self) -> Map | Cause:
        reader = self._config.reader
        try:
            return read_object(reader, layout.server_enablement(reader.environment)) or Map()
        except FileError as error:
            reason = f"the host starts no server while {error.place} is broken: {error.message}"
            # A cause with a line would pass for a switch, which outlasts the repair.
            return Cause(reason, help=error.help)


def _folded(name: str) -> str:
    return name.strip().lower()
