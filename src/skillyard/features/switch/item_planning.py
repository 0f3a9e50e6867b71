"""Switches plugins, subagents and MCP servers, and judges each edit by what the host then has."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from skillyard.core.view import View
from skillyard.errors import NOWHERE, Diagnostic, SkillyardError
from skillyard.features.switch.item_switches import ItemSwitches
from skillyard.features.switch.ledger import Ledger
from skillyard.features.switch.obstacles import (
    cause_of,
    decided_by_project,
    decided_elsewhere,
    in_project,
)
from skillyard.features.switch.outcomes import ItemOutcome
from skillyard.features.switch.states import (
    Key,
    Moves,
    find_moves,
    is_on,
    is_switched_off,
    read_items,
)
from skillyard.features.switch.trials import Trial
from skillyard.records.editing import Switch
from skillyard.records.items import Item, ItemInfo
from skillyard.records.offers import Cause
from skillyard.workspace import Workspace


class ItemPlan:
    """What `disable` or `enable` does to these kinds in one host."""

    def __init__(
        self, workspace: Workspace, ledger: Ledger, *, project: bool, turns_on: bool
    ) -> None:
        self.workspace = workspace
        self.turns_on = turns_on
        self.items: dict[Key, Item] = {}
        self.switches = ItemSwitches(ledger, workspace.host, project=project)
        # The items for which something was written, and those of them that only this project gets.
        self._edited: set[Key] = set()
        self._edited_for_project: set[Key] = set()
        self._change = ledger.change
        self._moves = Moves([], [])

    def switch(self, items: Sequence[Item]) -> None:
        self.items = {Key(item.kind, item.id): item for item in items}
        before = self.switches.view()
        self.switches.require_editable(before)
        waiting = list(self.items)
        # A plugin may need another that comes later in the list.
        while failed := [key for key in waiting if not self._try(key)]:
            if failed == waiting:
                raise self._refusal(failed[0])
            waiting = failed
        if self._edited:
            self._judge(before, self.switches.view())

    @property
    def moved(self) -> list[Key]:
        """The items that an edit is for. It may be the edit of a host that shares the file."""
        return [
            Key(outcome.kind, outcome.id)
            for outcome in self.outcomes
            if outcome.before != outcome.effect or Key(outcome.kind, outcome.id) in self._edited
        ]

    @cached_property
    def outcomes(self) -> list[ItemOutcome]:
        """To be read once the whole change is planned."""
        return list(self._outcomes())

    def has_effect(self, outcome: ItemOutcome) -> bool:
        return (outcome.effect != "deny") == self.turns_on

    def shows_elsewhere(self, key: Key, item: Item) -> bool:
        """Whether a host that is started outside the project, and has `item`, shows the edit."""
        return key not in self._edited_for_project and self._agrees(item)

    def _outcomes(self) -> Iterator[ItemOutcome]:
        now = read_items(self.switches.view(), self.workspace.agent)
        moved = self._moves.gained if self.turns_on else self._moves.lost
        for key, was in self.items.items():
            item = now.get(key)
            effect = item.offer.effect if item else "deny"
            cause = f"since {cause_of(item)}" if item and not is_on(item) else None
            parts = Counter(row.kind for row in moved if Key("plugin", row.plugin or "") == key)
            parts.pop("plugin", None)
            host = self.workspace.host.id
            yield ItemOutcome(*key, host, was.offer.effect, effect, cause, dict(parts))

    def _try(self, key: Key) -> bool:
        """First take back what we did the other way. Often that is all that it takes."""
        undone = self.switches.without(key, turns_on=not self.turns_on)
        item = self._item(key, undone)
        has_effect = is_on(item) == self.turns_on
        if has_effect and (undone or self._is_settled(key)):
            self._write(key, undone)
            return True
        if found := self._first_way(self.switches, key, undone):
            switch, trial = found
            self._write(key, trial, switch)
            return True
        if not has_effect and not (self.turns_on and undone):
            return False
        # Our own switch can always be taken out, whatever else holds the item back.
        if not has_effect:
            self._change.notes.append(self._still_off(key, item))
        self._write(key, undone)
        return True

    def _is_settled(self, key: Key) -> bool:
        """Whether an item that has the effect here needs no switch for any other folder or day."""
        item = self.items[key]
        # Another host that shares the file may have had its turn.
        if self.turns_on and not is_on(item):
            return True
        if not self.turns_on and not is_switched_off(item):
            return any(self.switches.noted(key, turns_on=False))
        return self.switches.is_for_project or self._holds_elsewhere(key, {})

    def _holds_elsewhere(self, key: Key, trial: Trial) -> bool:
        view = self.switches.view(trial, is_neutral=True)
        item = read_items(view, view.default_agent, [key.kind]).get(key)
        return item is None or self._agrees(item)

    def _agrees(self, item: Item) -> bool:
        """For an item outside the project, in a folder that the host may not trust."""
        return not is_switched_off(item) if self.turns_on else not is_on(item)

    def _first_way(
        self, switches: ItemSwitches, key: Key, base: Trial
    ) -> tuple[Switch, Trial] | None:
        item = self.items[key]
        had_effect = is_on(item) == self.turns_on
        for switch, trial in switches.ways(base, item, turns_on=self.turns_on):
            if is_on(self._item(key, trial)) != self.turns_on:
                continue
            if not had_effect or switches.is_for_project or self._holds_elsewhere(key, trial):
                return switch, trial
        return None

    def _item(self, key: Key, trial: Trial) -> Item | None:
        view = self.switches.view(trial)
        agent = self.workspace.agent
        if view.reader.fatal or agent not in view.agents:
            harm = f"{view.host.title} could no longer start as the agent {agent}"
            message = f"{key} was not switched: {harm}"
            raise SkillyardError(message, code="side_effect", diagnostics=view.reader.fatal)
        return read_items(view, agent, [key.kind]).get(key)

    def _write(self, key: Key, trial: Trial, switch: Switch | None = None) -> None:
        if not trial:
            return
        undone = self.switches.noted(key, turns_on=not self.turns_on)
        scopes = {facts["scope"] for _, _, facts in undone}
        if self.switches.is_for_project or scopes - {"user"} or (switch and switch.folder):
            self._edited_for_project.add(key)
        if switch and switch.warning:
            self._change.notes.append(Diagnostic("caveat", "warning", switch.warning, switch.path))
        self._edited.add(key)
        self.switches.write(trial)

    def _judge(self, before: View, after: View) -> None:
        self._moves = find_moves(before, after, self.workspace.agent)
        others = self._moves.apart_from(self.items)
        title = self.workspace.host.title
        if not self.turns_on and (lost := _wholes(others.lost)):
            names = ", ".join(str(Key(row.kind, row.id)) for row in lost)
            message = f"nothing was written: {title} would also lose {names}"
            help = "name that as well, to turn it off too"
            raise SkillyardError(message, code="side_effect", help=help)
        for verb, rows in (("no longer loads", others.lost), ("now loads", others.gained)):
            for row in _wholes(rows):
                problem = f"{title} {verb} {Key(row.kind, row.id)} from here"
                found = Diagnostic("also_changed", "warning", problem, row.location, row.line)
                self._change.notes.append(found)
        self._expect_moves(before)

    def _expect_moves(self, before: View) -> None:
        """The preview refuses a change that drops or frees what nobody meant it to."""
        realpath = before.environment.files.realpath
        self._change.opening.update(row.id for row in self._moves.gained)
        self._change.leaving.update(realpath(row.location) for row in self._moves.lost)
        for file in before.local_registry.files:
            if Key("plugin", before.setup.skills.plugin_of(file) or "") in self.items:
                self._change.leaving.add(realpath(file.location))

    def _still_off(self, key: Key, item: Item | None) -> Diagnostic:
        if item is None:
            return Diagnostic("still_off", "warning", f"{key} is gone; its switch was cleared")
        problem = f"{key} is still off: {cause_of(item)}"
        return Diagnostic("still_off", "warning", problem, help=self._obstacle(key, item).help)

    def _refusal(self, key: Key) -> SkillyardError:
        obstacle = self._obstacle(key, self._item(key, {}) or self.items[key])
        message = f"nothing was written: {key} would stay {obstacle.reason}"
        found = Diagnostic("overridden", "error", message, *obstacle.place)
        return SkillyardError(message, code="overridden", help=obstacle.help, diagnostics=[found])

    def _obstacle(self, key: Key, item: Item) -> Cause:
        if is_on(item) and (fault := self.switches.file_fault(item)):
            return Cause(f"on: {fault.place}: {fault.message}", fault.place, fault.help)
        if self.switches.is_for_project:
            return in_project(item)
        switches = ItemSwitches(self.switches.ledger, self.workspace.host, project=True)
        with suppress(SkillyardError):
            undone = switches.without(key, turns_on=not self.turns_on)
            if is_on(self._item(key, undone)) == self.turns_on:
                return decided_by_project(item, NOWHERE)
            if found := self._first_way(switches, key, undone):
                return decided_by_project(item, switches.displaced_line(*found))
        return decided_elsewhere(item)


def _wholes(rows: list[ItemInfo]) -> list[ItemInfo]:
    """A plugin stands for its parts."""
    plugins = {row.id for row in rows if row.kind == "plugin"}
    return [row for row in rows if row.kind == "plugin" or row.plugin not in plugins]
