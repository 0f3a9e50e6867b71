"""Plugins, subagents, commands, hooks, servers and instructions, side by side in several hosts."""

from collections.abc import Sequence
from typing import NamedTuple

from skillyard.core.census import Census
from skillyard.core.lookup import Selection, identity
from skillyard.errors import ConfigError, Diagnostic
from skillyard.records.items import NOUNS, Item, Kind
from skillyard.records.offers import Offer
from skillyard.workspace import Workspace

_Identity = tuple[Kind, str | None, str]


class Cell(NamedTuple):
    """`state` is an effect, `hidden` or `missing`. `id` is what this host calls the item."""

    state: str
    id: str | None = None
    reason: str | None = None
    fix: str | None = None


class ItemRow(NamedTuple):
    kind: Kind
    id: str
    plugin: str | None
    hosts: dict[str, Cell]


class ItemColumn:
    """One host's items, apart from its catalog of skills and from what is built in."""

    def __init__(self, workspace: Workspace) -> None:
        self.host = workspace.host.id
        self.found: dict[_Identity, tuple[Item, Offer]] = {}
        self.diagnostics: list[Diagnostic] = []
        self._catalog: dict[_Identity, Cell] = {}
        try:
            census = Census(workspace.view, workspace.agent)
        except ConfigError:
            return  # The table of skills says why the host would not start.
        self.diagnostics = list(census.diagnostics())
        # Of several with one identity, the one that the host uses comes last.
        for item, offer in sorted(census.offered, key=_strength):
            if item.place.path:
                self.found[identity(item.kind, item.id, item.plugin)] = item, offer
        for file in workspace.view.registry.winners.values():
            if file.root.kind == "command":
                plugin = workspace.view.setup.skills.plugin_of(file)
                effect = workspace.view.gate(workspace.agent).decide(file.id).effect
                self._catalog[identity("command", file.id, plugin)] = Cell(effect, file.id)

    def cell(self, wanted: _Identity) -> Cell:
        if wanted not in self.found:
            return self._catalog.get(wanted, Cell("missing"))
        item, offer = self.found[wanted]
        state = "missing" if offer.lost else offer.effect
        if state == "allow" or offer.cause is None:
            return Cell(state, item.id)
        return Cell(state, None if offer.lost else item.id, str(offer.cause), offer.cause.help)


def item_rows(columns: Sequence[ItemColumn], selection: Selection) -> list[ItemRow]:
    first: dict[_Identity, Item] = {}
    for column in columns:
        for key, (item, _) in column.found.items():
            if selection.takes(item.kind, item.id, item.plugin):
                first.setdefault(key, item)
    rows = [
        ItemRow(item.kind, item.id, item.plugin, {c.host: c.cell(key) for c in columns})
        for key, item in first.items()
    ]
    return sorted(rows, key=lambda row: (list(NOUNS).index(row.kind), row.id))


def _strength(found: tuple[Item, Offer]) -> tuple[bool, bool]:
    _, offer = found
    return not offer.lost, offer.effect != "deny"
