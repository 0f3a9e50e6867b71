"""Whether a host has a plugin, a subagent or an MCP server on, and what else an edit moves."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from skillyard.core.inventory import Inventory
from skillyard.core.view import View
from skillyard.records.items import NOUNS, Item, ItemInfo, Kind

# The kinds that have switches, besides the catalog of skills.
SWITCHED_KINDS: tuple[Kind, ...] = ("plugin", "agent", "mcp")


class Key(NamedTuple):
    kind: Kind
    id: str

    def __str__(self) -> str:
        return f"the {NOUNS[self.kind]} `{self.id}`"


class Moves(NamedTuple):
    """What the host loses and gains between two views."""

    lost: list[ItemInfo]
    gained: list[ItemInfo]

    def apart_from(self, keys: Collection[Key]) -> "Moves":
        """Without these items and their parts."""

        def others(rows: list[ItemInfo]) -> list[ItemInfo]:
            return [row for row in rows if not _belongs(row, keys)]

        return Moves(others(self.lost), others(self.gained))


def read_items(view: View, agent: str, kinds: Collection[Kind] = SWITCHED_KINDS) -> dict[Key, Item]:
    """The copy of each item that counts, with what this agent gets of it as its `offer`."""
    items: dict[Key, Item] = {}
    for item in Inventory(view).beside_catalog(*kinds):
        key = Key(item.kind, item.id)
        offered = item._replace(offer=view.setup.offer(item, agent))
        if key not in items or _rank(offered) > _rank(items[key]):
            items[key] = offered
    return items


def is_on(item: Item | None) -> bool:
    return item is not None and item.offer.effect != "deny"


def is_switched_off(item: Item) -> bool:
    """Whether a line in a config holds it back, as opposed to a fault or the host's distrust."""
    offer = item.offer
    return not is_on(item) and not offer.lost and bool(offer.cause and offer.cause.place.line)


def find_moves(before: View, after: View, agent: str) -> Moves:
    old = dict(_rows_that_are_on(before, agent))
    new = dict(_rows_that_are_on(after, agent))
    return Moves(
        lost=[row for copy, row in old.items() if copy not in new],
        gained=[row for copy, row in new.items() if copy not in old],
    )


def _rows_that_are_on(view: View, agent: str) -> Iterator[tuple[object, ItemInfo]]:
    from skillyard.core.census import Census

    for row in Census(view, agent).rows:
        if row.effect != "deny":
            yield (row.kind, row.id, row.location, row.plugin), row


def _rank(item: Item) -> tuple[bool, bool]:
    return is_on(item), not item.offer.lost


def _belongs(row: ItemInfo, keys: Collection[Key]) -> bool:
    return Key(row.kind, row.id) in keys or Key("plugin", row.plugin or "") in keys
