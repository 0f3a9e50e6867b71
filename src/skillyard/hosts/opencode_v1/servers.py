"""OpenCode v1's MCP servers, whose entries merge key by key across the layers."""

from collections.abc import Iterator, Sequence

from skillyard.core.config.reader import ConfigReader
from skillyard.formats.tree import Map
from skillyard.hosts.opencode.servers import Declared, by_name, containers, declared_in, server_item
from skillyard.records.items import Item
from skillyard.records.offers import Offer

# With one of these, an entry under `mcp` is read as v2 spells it.
_V2_KEYS = ("disabled", "codemode")


def server_items(reader: ConfigReader, configs: Sequence[Map], amended: Map) -> Iterator[Item]:
    """`amended` is the merged config, to which running plugins may have added servers."""
    entries = []
    outranked = []
    for config in configs:
        for entry in declared_in(config):
            if entry.is_nested and entry.name in config.section("mcp").keys() - {"servers"}:
                outranked.append((entry, config.section("mcp").place(entry.name)))
            else:
                entries.append(entry)
    written = {entry.name for entry in entries}
    entries += (entry for entry in declared_in(amended) if entry.name not in written)
    for group in by_name(entries):
        yield from _merged(reader, group)
    for entry, winner in outranked:
        yield server_item(reader, entry, Offer.shadowed(winner))
    yield from containers(reader, configs)


def _merged(reader: ConfigReader, entries: list[Declared]) -> Iterator[Item]:
    """The last definition stands for the server, and the last switch decides."""
    whole = [entry for entry in entries if not entry.fault("disabled")]
    winner = (whole or entries)[-1]
    offer = Offer.sent(None)
    if fault := winner.fault("disabled"):
        offer = Offer.dropped(fault)
    for entry in entries:
        if entry in whole or entry.is_switch:
            offer = _switched(entry, offer, is_defined=bool(whole))
    for entry in entries:
        yield server_item(reader, entry, offer if entry is winner else Offer.shadowed(winner.place))


def _switched(entry: Declared, offer: Offer, *, is_defined: bool) -> Offer:
    settings = entry.settings
    if settings.get("enabled") is False:
        return entry.switched_off("enabled")
    if "enabled" not in settings and settings.get("disabled") is True:
        return entry.switched_off("disabled")
    # An entry in v2's spelling is on unless it says otherwise, whatever came before it.
    is_v2 = entry.is_nested or any(key in settings for key in _V2_KEYS)
    return Offer.sent(None) if is_defined and (is_v2 or "enabled" in settings) else offer
