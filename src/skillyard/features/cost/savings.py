"""What could be switched off: what nobody uses, and skills that repeat another."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from skillyard.core.inventory import Inventory
from skillyard.core.quoting import WITHHELD
from skillyard.features.cost.likeness import near_duplicates
from skillyard.features.cost.names import Key, key_of
from skillyard.features.cost.sample import Sample
from skillyard.features.cost.use import Use
from skillyard.records.items import Item, ItemInfo, Kind
from skillyard.records.skills import BUILT_IN, Skill
from skillyard.workspace import Workspace


class Saving(NamedTuple):
    """`reason` is `unused` in at least the conversations of `sample`, or `duplicate` of `kept`.

    `tokens` leaves out what only running could size. `complete` is then False.
    """

    reason: str
    ids: tuple[str, ...]
    tokens: int
    command: str
    kept: str | None = None
    kind: Kind = "skill"
    sample: Sample | None = None
    complete: bool = True


class Savings:
    """No item is in two savings, so that they add up."""

    def __init__(
        self,
        workspace: Workspace,
        rows: Sequence[ItemInfo],
        items: Mapping[Key, Item],
        uses: Mapping[Key, Use],
    ) -> None:
        self._host = workspace.host.id
        self._editor = workspace.host.editor(workspace.environment)
        self._items = items
        self._uses = uses
        self._rows: dict[Key, ItemInfo] = {}
        self._parts: dict[str | None, list[ItemInfo]] = defaultdict(list)
        for row in rows:
            if row.effect == "deny":
                continue
            self._parts[row.plugin].append(row)
            key = key_of(row.kind, row.id)
            if key and key in uses and uses[key].kind == row.kind:
                self._rows[key] = row
        keys = {key_of(row.kind, row.id) for row in rows}
        self._kinds_by_id = Counter(key[1] for key in keys if key)
        # A language server, for one, is no row, and works without being called.
        self._with_settings = {item.plugin for item in Inventory(workspace.view).items("setting")}

    def all(self, listed: Sequence[Skill]) -> list[Saving]:
        plugins = [key for key in self._rows if key[0] == "plugin" and self._is_idle(key)]
        gone = {id for _, id in plugins}
        left = [key for key, row in self._rows.items() if row.plugin not in gone]
        unused = [*filter(self._is_unused_part, left), *plugins]
        kept = set(left).difference(unused)
        duplicates = self._duplicates([skill for skill in listed if ("skill", skill.id) in kept])
        return [*self._unused(unused), *sorted(duplicates, key=lambda saving: -saving.tokens)]

    def _is_unused_part(self, key: Key) -> bool:
        """What the model is not told of costs nothing, and is there for the user to call."""
        row = self._rows[key]
        costs = row.kind != "plugin" and row.listed and row.tokens != 0
        return costs and self._uses[key].is_unused and self._can_switch(key)

    def _is_idle(self, plugin: Key) -> bool:
        """Whether a plugin does nothing but offer the model what it never takes."""
        row = self._rows[plugin]
        if row.tokens is None or row.id in self._with_settings:
            return False
        for part in self._parts[row.id]:
            # Hooks and instructions have no key: they work unseen.
            if key_of(part.kind, part.id) not in self._uses or not part.listed:
                return False
        return self._uses[plugin].is_unused and self._can_switch(plugin)

    def _can_switch(self, key: Key) -> bool:
        is_built_in = self._rows[key].location == BUILT_IN
        return not is_built_in and self._editor.missing_switch(self._items[key]) is None

    def _unused(self, keys: Sequence[Key]) -> Iterator[Saving]:
        for kind in ("skill", "plugin", "agent", "mcp"):
            of_kind = [key for key in keys if key[0] == kind]
            if of_kind:
                samples = (self._uses[key].sample for key in of_kind)
                yield self._saving("unused", of_kind)._replace(sample=min(samples))

    def _duplicates(self, skills: Sequence[Skill]) -> Iterator[Saving]:
        def worth_keeping(skill: Skill) -> tuple[int, bool]:
            key: Key = ("skill", skill.id)
            return self._uses[key].uses or 0, not self._can_switch(key)

        described = [s for s in skills if s.tokens and not s.builtin and s.description != WITHHELD]
        described.sort(key=worth_keeping, reverse=True)
        for kept, *others in near_duplicates({s.id: s.description or "" for s in described}):
            keys: list[Key] = [("skill", id) for id in others]
            if switchable := list(filter(self._can_switch, keys)):
                yield self._saving("duplicate", switchable)._replace(kept=kept)

    def _saving(self, reason: str, keys: Sequence[Key]) -> Saving:
        keys = sorted(keys, key=lambda key: -sum(filter(None, self._sizes(key))))
        kind, _ = keys[0]
        ids = tuple(id for _, id in keys)
        sizes = [size for key in keys for size in self._sizes(key)]
        command = self._disabling(kind, ids)
        tokens = sum(filter(None, sizes))
        return Saving(reason, ids, tokens, command, kind=kind, complete=None not in sizes)

    def _sizes(self, key: Key) -> list[int | None]:
        row = self._rows[key]
        return [each.tokens for each in (self._parts[row.id] if row.kind == "plugin" else [row])]

    def _disabling(self, kind: Kind, ids: Sequence[str]) -> str:
        words = ["skillyard", "disable", "--host", self._host]
        if kind != "skill" or any(self._kinds_by_id[id] > 1 for id in ids):
            words += ["--kind", kind]
        if any(id.startswith("-") for id in ids):
            words.append("--")
        return shlex.join([*words, *ids])
