"""OpenCode v2's MCP servers. The last whole entry of a name replaces the others."""

from collections.abc import Iterator, Sequence

from skillyard.core.config.reader import ConfigReader
from skillyard.core.permissions import Ruleset
from skillyard.formats.tree import Map
from skillyard.hosts.opencode.servers import Declared, by_name, containers, declared_in, server_item
from skillyard.hosts.opencode_v2.permissions import removal
from skillyard.records.items import Item
from skillyard.records.offers import Cause, Offer

_CODE_MODE = Cause("Code Mode gives its tools as short signatures, for use inside `execute`")


def server_items(reader: ConfigReader, configs: Sequence[Map], policies: Ruleset) -> Iterator[Item]:
    for entries in by_name(entry for config in configs for entry in declared_in(config)):
        whole = [entry for entry in entries if not _fault(entry)]
        winner = (whole or entries)[-1]
        for entry in entries:
            offer = _offer(entry, policies) if entry is winner else _replaced(entry, winner)
            yield server_item(reader, entry, offer)
    yield from containers(reader, configs)


def _fault(entry: Declared) -> Cause | None:
    return entry.fault("disabled" if entry.is_nested else "enabled")


def _offer(entry: Declared, policies: Ruleset) -> Offer:
    settings = entry.settings
    if not entry.is_nested and settings.get("enabled") is False:
        return entry.switched_off("enabled")
    if fault := _fault(entry):
        return Offer.dropped(fault)
    if entry.is_nested and settings.get("disabled"):
        return entry.switched_off("disabled")
    if cause := removal(policies, entry.name):
        return Offer.off(cause)
    is_deferred = settings.get("codemode") is not False
    return Offer.sent(None)._replace(cause=_CODE_MODE if is_deferred else None)


def _replaced(entry: Declared, winner: Declared) -> Offer:
    offer = Offer.shadowed(winner.place)
    if entry.is_switch:
        reason = "v2 ignores an entry that has `enabled` and no `type`"
        return offer._replace(cause=Cause(reason, entry.place, "repeat the whole entry here"))
    return offer._replace(cause=_fault(entry) or offer.cause)
