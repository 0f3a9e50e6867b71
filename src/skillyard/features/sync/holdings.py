"""What one host has of the project's set-up or the user's, under names that all hosts share."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from skillyard.core.inventory import Inventory
from skillyard.core.permissions import describe
from skillyard.core.view import View
from skillyard.errors import FileError, Place
from skillyard.records.commands import Command
from skillyard.records.items import Item, Kind
from skillyard.records.offers import Cause, Offer
from skillyard.records.portable import Portable, PortableSkill
from skillyard.records.skills import SkillFile
from skillyard.records.translating import Translator, UntranslatableError
from skillyard.system.paths import is_within


class Key(NamedTuple):
    """One item in every host. `git:push`, `git/push` and `git-push` are one command."""

    kind: Kind
    name: str

    @classmethod
    def of(cls, kind: Kind, id: str) -> "Key":
        if kind in ("agent", "command"):
            id = re.sub(r"\W+", "-", id.lower()).strip("-") or id
        return cls(kind, id)


class Held(NamedTuple):
    """One host's item. `path` is the real path of its file, or of the config that it is in."""

    item: Item
    path: str

    @property
    def is_lost(self) -> bool:
        return bool(self.item.offer.lost)

    @property
    def is_off(self) -> bool:
        return self.item.offer.effect != "allow"

    @property
    def is_switched_off(self) -> bool:
        """As opposed to waiting for the user's approval, which no file of the set-up withholds."""
        cause = self.item.offer.cause
        return self.is_off and bool(cause is None or cause.place.path)


class Holdings:
    """A host that would not start has nothing, and `stopped` says why."""

    def __init__(self, view: View, translator: Translator, *, globally: bool) -> None:
        self.view = view
        self.translator = translator
        self._globally = globally
        self._by_kind: dict[Kind, dict[Key, list[Held]]] = {}
        self.stopped = next(iter(view.reader.fatal), None)

    def of_kind(self, kind: Kind) -> dict[Key, list[Held]]:
        """Under each key, those that the host registers come first."""
        if kind not in self._by_kind:
            found: dict[Key, list[Held]] = {}
            items = filter(self._is_in_scope, () if self.stopped else self._items(kind))
            for item in sorted(items, key=lambda item: bool(item.offer.lost)):
                path = self.view.environment.files.realpath(item.place.path or "")
                found.setdefault(Key.of(kind, _name(item)), []).append(Held(item, path))
            self._by_kind[kind] = found
        return self._by_kind[kind]

    def get(self, key: Key) -> list[Held]:
        """For a command, that may be a skill that is typed by its name."""
        found = self.of_kind(key.kind).get(key, [])
        if key.kind != "command" or self.stopped or (found and not found[0].is_lost):
            return found
        if Key("skill", key.name) not in self.of_kind("skill"):
            return found
        command = self.view.setup.commands.find(key.name, self.view)
        if not (command and command.skill and command.place.path):
            return found
        item = _command_item(key.name, command)
        path = self.view.environment.files.realpath(command.place.path)
        return [Held(item, path)] if self._is_in_scope(item) else found

    def registered(self, key: Key) -> list[Held]:
        return [held for held in self.get(key) if not held.is_lost]

    def meaning(self, held: Held) -> Portable:
        """Raises UntranslatableError."""
        if isinstance(skill := held.item.record, SkillFile):
            return PortableSkill(is_manual=bool(skill.hidden and skill.description))
        try:
            return self.translator.read(held.item, self.view)
        except FileError as error:
            raise UntranslatableError(error.message, help=error.help) from None

    def _is_in_scope(self, item: Item) -> bool:
        if not item.place.path or (item.plugin and item.kind != "plugin"):
            return False
        if self._globally:
            return item.project_folder is None
        return is_within(item.place.path, self.view.environment.project)

    def _items(self, kind: Kind) -> Iterator[Item]:
        view = self.view
        if kind == "skill":
            yield from self._skills()
            return
        items = list(Inventory(view, is_local=True).beside_catalog(kind))
        if kind == "command":
            yield from (_command_item(name, command) for name, command in view.commands.items())
            items = [item for item in items if item.offer.lost]
        for item in items:
            # Whether the default agent may call a subagent is a rule of that agent's.
            offer = item.offer if kind == "agent" else view.setup.offer(item, view.default_agent)
            yield item._replace(offer=offer)

    def _skills(self) -> Iterator[Item]:
        view = self.view
        registry = view.local_registry
        gate = view.gate(view.default_agent)
        # One host lists every copy of a skill.
        listed = {file for collision in registry.collisions.values() for file in collision.listed}
        for item in Inventory(view, is_local=True).items("skill"):
            if not isinstance(file := item.record, SkillFile):
                continue
            winner = registry.winners.get(file.id, file)
            decision = gate.decide(file.id, file=file.location)
            if file != winner and file not in listed:
                item = item._replace(offer=Offer.shadowed(Place(winner.location)))
            elif decision.rule and decision.effect != "allow":
                cause = Cause(f"{describe(decision.rule)} holds it back", Place(decision.rule.path))
                item = item._replace(offer=Offer(decision.effect, cause=cause))
            yield item


def _command_item(name: str, command: Command) -> Item:
    offer = Offer.off(command.refusal) if command.refusal else Offer()
    item = Item("command", name, command.place, command.project_folder, command)
    return item._replace(plugin=command.plugin, offer=offer)


def _name(item: Item) -> str:
    """Hosts disagree on a skill's id, but not on its folder."""
    is_skill = isinstance(item.record, SkillFile)
    return os.path.basename(item.files[0]) if is_skill else item.id
