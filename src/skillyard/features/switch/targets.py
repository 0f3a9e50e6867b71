"""Finds what the user's words name in each host: ids, bare names and patterns."""

import os
import shlex
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from skillyard.core import lookup
from skillyard.errors import NOWHERE, NotFoundError, Place, SkillyardError, did_you_mean
from skillyard.features.switch.ledger import Ledger
from skillyard.features.switch.states import SWITCHED_KINDS, Key, is_on, read_items
from skillyard.formats import wildcard
from skillyard.records.items import NOUNS, Item, Kind, Setting
from skillyard.records.offers import Cause, Offer
from skillyard.records.rules import Effect
from skillyard.records.skills import SkillFile
from skillyard.workspace import Workspace

_ALWAYS_ON: tuple[Kind, ...] = ("command", "hook", "instruction")


class Target(NamedTuple):
    """An item to switch. A catalog's entry gets a skill's rule, whatever its kind."""

    item: Item
    is_in_catalog: bool = False
    # Why the host cannot switch it.
    refusal: SkillyardError | None = None
    # Whether only a pattern found it.
    is_match: bool = False

    @property
    def kind(self) -> Kind:
        return self.item.kind

    @property
    def id(self) -> str:
        return self.item.id

    def refusal_for(self, effect: Effect) -> SkillyardError | None:
        """Why it cannot be given this effect. What is on needs no switch to stay so."""
        if effect == "allow" and is_on(self.item):
            return None
        if effect == "ask" and not self.is_in_catalog and not self.refusal:
            message = f"{Key(self.kind, self.id)} is on or off; only a skill can ask"
            return SkillyardError(message, code="unsupported", help="leave out --effect ask")
        return self.refusal


class Finder:
    """One host's items, and those that are gone from it but still have a switch of ours."""

    def __init__(
        self, workspace: Workspace, ledger: Ledger, kinds: Collection[Kind], *, project: bool
    ) -> None:
        self.workspace = workspace
        self._view = workspace.view
        self._editor = workspace.host.editor(workspace.environment)
        self._ledger = ledger
        self._kinds = kinds
        self._is_for_project = project

    def find(self, word: str, *, with_gone: bool) -> list[Target]:
        """The one item that `word` names, or else each that it matches."""
        ids = (id for id in self._catalog_ids if id == word or wildcard.matches(word, id))
        targets = [*self._in_catalog(ids), *self._configured]
        if with_gone and not lookup.named(targets, word, self._kinds):
            targets += self._gone
        if named := lookup.named(targets, word, self._kinds):
            return _one(named, word)
        targets += self._always_on
        if named := lookup.named(targets, word, self._kinds):
            return named[:1]
        # That a part of the host itself has no switch is not worth a warning.
        targets = [target for target in targets if target.item.place.path or not target.refusal]
        matches = lookup.matching(targets, word, self._kinds)
        return [target._replace(is_match=True) for target in _without_parts(matches)]

    def require(self, word: str, *, with_gone: bool) -> list[Target]:
        if found := self.find(word, with_gone=with_gone):
            return found
        may_be_skill = wildcard.is_literal(word) and (not self._kinds or "skill" in self._kinds)
        if with_gone and may_be_skill and not self._off_plugin_of(word):
            # A skill's rule can be ours without a note, as in a colleague's clone.
            return [Target(_stand_in("skill", word, Offer()), is_in_catalog=True)]
        raise self._not_found(word)

    def counterparts(self, others: Sequence[Target]) -> list[Target]:
        """This host's copies of other hosts' items, which it may know by other ids."""
        wanted = {mark: other for other in others for mark in _marks(other.item)}
        found = []
        for target in (*self._in_catalog(self._catalog_ids), *self._configured):
            if other := next(filter(None, map(wanted.get, _marks(target.item))), None):
                found.append(target._replace(is_match=other.is_match))
        return found

    def _not_found(self, word: str) -> NotFoundError:
        title = self._view.host.title
        *first, last = (NOUNS[kind] for kind in self._kinds or ("skill", *SWITCHED_KINDS))
        nouns = f"{', '.join(first)} or {last}" if first else last
        if not wildcard.is_literal(word):
            message = f"`{word}` matches no {nouns} in {title}"
            return NotFoundError(message, help="`skillyard list --kind all` shows the ids")
        if plugin := self._off_plugin_of(word):
            help = f"`{self._command('enable', plugin)}` turns it on"
            return NotFoundError(f"`{word}` is not loaded: `{plugin}` is off in {title}", help=help)
        ids = [*self._view.registry.winners, *(target.id for target in self._configured)]
        help = did_you_mean(word, set(ids) - {word}) or f"`skillyard inspect {word}` says why"
        return NotFoundError(f"{title} loads no {nouns} `{word}`", help=help)

    def _off_plugin_of(self, id: str) -> str | None:
        """The plugin that is off, and that would bring an item of this id."""
        for target in self._configured:
            is_off_plugin = target.kind == "plugin" and not is_on(target.item)
            if is_off_plugin and lookup.own_name(id, target.id) != id:
                return target.id
        return None

    @cached_property
    def _catalog_ids(self) -> list[str]:
        builtins = (builtin.id for builtin in self._view.setup.catalog.builtins)
        return list(dict.fromkeys([*self._view.registry.winners, *builtins]))

    def _in_catalog(self, ids: Iterable[str]) -> Iterator[Target]:
        policy = self._view.setup.skills
        gate = self._view.gate(self.workspace.agent)
        for id in ids:
            offer = Offer(gate.decide(id).effect)
            if file := self._view.registry.winners.get(id):
                item = Item(file.root.kind, id, Place(file.location), None, file, offer=offer)
                item = item._replace(plugin=policy.plugin_of(file))
                yield Target(item, is_in_catalog=True, refusal=self._refusal(item))
            elif not policy.removed_by(id):
                yield Target(_stand_in("skill", id, offer), is_in_catalog=True)

    @cached_property
    def _configured(self) -> list[Target]:
        items = self._items(SWITCHED_KINDS)
        return [Target(item, refusal=self._refusal(item)) for item in items]

    @cached_property
    def _always_on(self) -> list[Target]:
        items = self._items(_ALWAYS_ON)
        return [Target(item, refusal=self._refusal(item)) for item in items]

    @cached_property
    def _gone(self) -> list[Target]:
        present = {(target.kind, target.id) for target in self._configured}
        present.update(("skill", id) for id in self._catalog_ids)
        paths = self._editor.switch_files(project=self._is_for_project)
        off = Offer.off(Cause("it is gone"))
        return [
            Target(_stand_in(kind, id, off), is_in_catalog=kind == "skill")
            for kind, id in dict.fromkeys(self._ledger.switched_items(paths))
            if (kind, id) not in present
        ]

    def _items(self, kinds: Sequence[Kind]) -> list[Item]:
        wanted = [kind for kind in kinds if not self._kinds or kind in self._kinds]
        return list(read_items(self._view, self.workspace.agent, wanted).values()) if wanted else []

    def _refusal(self, item: Item) -> SkillyardError | None:
        cause = self._editor.missing_switch(item)
        if cause is None:
            return None
        name = Key(item.kind, item.id)
        message = f"there is no switch for {name} in {self._view.host.title}: {cause.reason}"
        offers = [cause.help] if cause.help else []
        if item.plugin:
            offers.insert(
                0, f"`{self._command('disable', item.plugin)}` turns its whole plugin off"
            )
        return SkillyardError(message, code="no_switch", help="; or ".join(offers) or None)

    def _command(self, verb: str, plugin: str) -> str:
        words = ["skillyard", verb, plugin, "--kind", "plugin", "--host", self._view.host.id]
        return shlex.join(words)


def in_every_host(finders: Sequence[Finder], word: str, *, with_gone: bool) -> list[list[Target]]:
    """For each host, what `word` stands for there, under that host's own ids."""
    by_host = {finder: finder.find(word, with_gone=with_gone) for finder in finders}
    found = [target for targets in by_host.values() for target in targets]
    if not found:
        help = "`skillyard list --all-hosts --kind all` shows the ids"
        raise NotFoundError(f"no installed host loads anything called `{word}`", help=help)
    if all(target.is_match for target in found):
        return [
            _without_parts([*targets, *finder.counterparts(found)])
            for finder, targets in by_host.items()
        ]
    named = _switchable([target for target in found if not target.is_match])
    kind = named[0].kind
    if other_kinds := [target for target in named if target.kind != kind]:
        lookup.require_one([named[0], *other_kinds], word)
    each = []
    for finder, targets in by_host.items():
        own = [target for target in targets if target.kind == kind and not target.is_match]
        each.append(own or _one(finder.counterparts(named), word))
    return each


def _switchable(targets: list[Target]) -> list[Target]:
    return [target for target in targets if not target.refusal] or targets


def _one(targets: list[Target], word: str) -> list[Target]:
    """What has no switch does not make an id ambiguous."""
    candidates = _switchable(targets)
    if candidates and not candidates[0].refusal:
        lookup.require_one(candidates, word)
    return candidates[:1]


def _without_parts(targets: list[Target]) -> list[Target]:
    """A plugin's parts go off and on with it."""
    plugins = {target.id for target in targets if target.kind == "plugin" and not target.refusal}
    return [target for target in targets if target.item.plugin not in plugins]


def _marks(item: Item) -> list[object]:
    """Two hosts' items are the same if they share a mark."""
    marks: list[object] = [lookup.identity(item.kind, item.id, item.plugin)]
    if isinstance(file := item.record, SkillFile) and not item.plugin:
        # One host names a skill by its folder, and another by its frontmatter.
        marks += [file.location, (os.path.basename(os.path.dirname(file.location)), file.name)]
    return marks


def _stand_in(kind: Kind, id: str, offer: Offer) -> Item:
    """An item that has no file."""
    return Item(kind, id, NOWHERE, None, Setting(None), offer=offer)
