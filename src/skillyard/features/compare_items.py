"""Plugins, subagents, commands, hooks, servers and instructions, side by side in several hosts."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from skillyard.core.census import Census
from skillyard.core.instructions import Aliases
from skillyard.core.lookup import Selection, bare_name, identity
from skillyard.errors import ConfigError, Diagnostic, Place
from skillyard.records.items import NOUNS, Item, Kind
from skillyard.records.offers import Offer
from skillyard.workspace import Workspace

_Identity = tuple[Kind, str | None, str]
# Where a hook is written, and what it runs.
_Definition = tuple[Place, tuple[str | None, ...]]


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


def stopped_cell(host: str, message: str) -> Cell:
    """For a host that would not start."""
    return Cell("missing", reason=message, fix=f"skillyard check --host {host}")


def no_plugin_cell(name: str) -> Cell:
    return Cell("missing", reason=f"it has no plugin `{name}`", fix="install the plugin there")


def not_brought_cell(name: str, why: str) -> Cell:
    return Cell("missing", reason=f"its plugin `{name}` does not bring it: {why}")


class ItemColumn:
    """One host's items, apart from its catalog of skills and from what is built in."""

    def __init__(self, workspace: Workspace) -> None:
        self.host = workspace.host.id
        self.found: dict[_Identity, tuple[Item, Offer]] = {}
        # A host may read another's hooks, and give their events names of its own.
        self.hooks: dict[_Definition, tuple[Item, Offer]] = {}
        self.diagnostics: list[Diagnostic] = []
        self._catalog: dict[_Identity, Cell] = {}
        self._workspace = workspace
        self._stopped: str | None = None
        try:
            census = Census(workspace.view, workspace.agent)
        except ConfigError as error:
            self._stopped = error.message
            return
        self.diagnostics = list(census.diagnostics())
        # Of several with one identity, the one that the host uses comes last.
        for item, offer in sorted(census.offered, key=_strength):
            if item.place.path:
                self.found[identity(item.kind, item.id, item.plugin)] = item, offer
            if item.kind == "hook":
                self.hooks[_definition(item)] = item, offer
        for file in workspace.view.registry.winners.values():
            if file.root.kind == "command":
                plugin = workspace.view.setup.skills.plugin_of(file)
                effect = workspace.view.gate(workspace.agent).decide(file.id).effect
                self._catalog[identity("command", file.id, plugin)] = Cell(effect, file.id)

    def cell(self, wanted: Item) -> Cell:
        """What this host has in the place of another host's item."""
        key = identity(wanted.kind, wanted.id, wanted.plugin)
        found = self.found.get(key)
        if found is None and wanted.kind == "hook":
            found = self.hooks.get(_definition(wanted))
        if found is None:
            return self._catalog.get(key) or self._missing(wanted)
        item, offer = found
        if offer.lost and offer.cause is None:
            return self._missing(item)
        state = "missing" if offer.lost else offer.effect
        if state == "allow" or offer.cause is None:
            return Cell(state, item.id)
        return Cell(state, None if offer.lost else item.id, str(offer.cause), offer.cause.help)

    def _missing(self, wanted: Item) -> Cell:
        if self._stopped:
            return stopped_cell(self.host, self._stopped)
        if wanted.kind == "plugin":
            return no_plugin_cell(bare_name(wanted.id))
        if wanted.plugin:
            return self._not_brought(wanted.kind, wanted.plugin)
        if wanted.kind == "instruction":
            return self._not_sent(wanted)
        setup = self._workspace.view.setup
        if wanted.kind == "command" and setup.commands.absence:
            return Cell("missing", reason=setup.commands.absence)
        home = setup.homes.get(wanted.kind)
        fix = f"in a project, it reads {home}" if home else None
        if home and wanted.kind != "hook":
            fix = f"{_sync(wanted)}; {fix}"
        return Cell("missing", reason=f"it has no such {NOUNS[wanted.kind]}", fix=fix)

    def _not_brought(self, kind: Kind, plugin: str) -> Cell:
        name = bare_name(plugin)
        found = self.found.get(identity("plugin", plugin, None))
        if found is None:
            return no_plugin_cell(name)
        _, offer = found
        if offer.effect == "deny" and offer.cause:
            return not_brought_cell(name, str(offer.cause))
        return not_brought_cell(name, f"it has no such {NOUNS[kind]}")

    @cached_property
    def _aliases(self) -> Aliases:
        sent = (file.source.location for file in self._workspace.view.instructions.files)
        return Aliases(self._workspace.environment.files, sent)

    def _not_sent(self, wanted: Item) -> Cell:
        if wanted.files and (alias := self._aliases.sent_as(wanted.id)):
            return Cell("allow", alias)
        for note in self._workspace.view.instructions.notes:
            if note.path == wanted.id:
                return Cell("missing", reason=note.message, fix=note.help)
        fix = _sync(wanted) if wanted.files else None
        return Cell("missing", reason="it does not send this instruction", fix=fix)


def _sync(item: Item) -> str:
    return f"skillyard sync --kind {item.kind}{'' if item.project_folder else ' --global'}"


def item_rows(columns: Sequence[ItemColumn], selection: Selection) -> list[ItemRow]:
    first: dict[_Identity, Item] = {}
    hooks: set[_Definition] = set()
    for column in columns:
        for key, (item, _) in column.found.items():
            has_a_row = item.kind == "hook" and _definition(item) in hooks
            if selection.takes(item.kind, item.id, item.plugin) and not has_a_row:
                first.setdefault(key, item)
        hooks.update(column.hooks)
    rows = [
        ItemRow(item.kind, item.id, item.plugin, {c.host: c.cell(item) for c in columns})
        for item in first.values()
    ]
    return sorted(rows, key=lambda row: (list(NOUNS).index(row.kind), row.id))


def _definition(hook: Item) -> _Definition:
    return hook.place, tuple(run.command for run in hook.runs)


def _strength(found: tuple[Item, Offer]) -> tuple[bool, bool]:
    _, offer = found
    return not offer.lost, offer.effect != "deny"
