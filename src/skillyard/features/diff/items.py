"""The items that one host gains, loses or loads otherwise."""

from collections.abc import Iterable, Iterator, Sequence

from skillyard.errors import NOWHERE
from skillyard.features.diff import runs
from skillyard.features.diff.holdings import Held, Holdings
from skillyard.features.diff.results import ItemChange
from skillyard.features.diff.sides import Sides
from skillyard.features.diff.subagents import changed_powers
from skillyard.features.diff.verdicts import Verdicts
from skillyard.formats.secrets import masked
from skillyard.records.commands import Command
from skillyard.records.items import Item, Plugin, Run, Subagent
from skillyard.records.rules import Agent
from skillyard.records.skills import SkillFile

Pair = tuple[Held | None, Held | None]


class ItemChanges:
    """Afterwards, `touched` has the items whose text or code is new, and so worth an audit."""

    def __init__(self, sides: Sides, old: Holdings, new: Holdings, verdicts: Verdicts) -> None:
        self.touched: list[tuple[Item | None, Item]] = []
        self._sides = sides
        self._old = old
        self._new = new
        self._verdicts = verdicts
        self._host = new.view.host.id

    def between(self, before: Sequence[Held], after: Sequence[Held]) -> list[ItemChange]:
        return list(filter(None, (self._change(old, new) for old, new in _pairs(before, after))))

    def _change(self, old: Held | None, new: Held | None) -> ItemChange | None:
        if old and new:
            return self._altered(old, new)
        if old:
            row = old.row
            tokens = None if row.tokens is None else -row.tokens
            cause = self._new.why_lost(old) or self._what_ran(old.item)
            return ItemChange(self._host, row.kind, row.id, "removed", row, None, tokens, cause)
        assert new
        row = new.row
        self.touched.append((None, new.item))
        added = ItemChange(self._host, row.kind, row.id, "added", None, row, row.tokens)
        is_worth_a_note = row.effect != "allow" or row.kind in ("skill", "instruction")
        cause = row.note if is_worth_a_note else None
        return added._replace(cause=cause, runs=self._new_runs((), new.item))

    def _what_ran(self, item: Item) -> str | None:
        """Hooks share their event as an id, so only the command tells which one went."""
        if item.kind != "hook" or self._old.view.quoting.withholds(item.place.path):
            return None
        return next((f"no longer {runs.in_words(run)}" for run in item.runs), None)

    def _altered(self, old: Held, new: Held) -> ItemChange | None:
        files = tuple(dict.fromkeys(self._changed_files(old.item, new.item)))
        is_redefined = _definition(old) != _definition(new)
        is_moved = old.row.location != new.row.location
        new_runs: tuple[str, ...] = ()
        if files or is_redefined or is_moved:
            self.touched.append((old.item, new.item))
            new_runs = self._new_runs(self._old.inventory.runs(old.item), new.item)
        verdicts = self._verdicts.of(old, new)
        cause = _catalog_change(old, new) if not verdicts else None
        if is_moved:
            cause = f"now from {new.row.location}"
        if powers := self._powers(old.item, new.item):
            cause = f"{powers}; {cause}" if cause else powers
        if is_redefined and not (files or new_runs or cause):
            cause = "its text differs" if new.text else "its settings differ"
        if new.text and (files or is_redefined) and not new.row.listed and not is_moved:
            cause = new.row.note  # It says why an instruction adds nothing to every request.
        tokens = None
        if old.row.tokens is not None and new.row.tokens is not None:
            tokens = new.row.tokens - old.row.tokens
        if not (files or new_runs or verdicts or cause or tokens):
            return None
        row = new.row
        changed = ItemChange(self._host, row.kind, row.id, "changed", old.row, row, tokens, cause)
        return changed._replace(verdicts=verdicts, files=files, runs=new_runs)

    def _powers(self, old: Item, new: Item) -> str | None:
        """In a host whose agents have rules, those are compared as verdicts."""
        if not (isinstance(old.record, Subagent) and isinstance(new.record, Subagent)):
            return None
        if self._old.view.quoting.withholds(old.place.path):
            return None
        if self._new.view.quoting.withholds(new.place.path):
            return None
        powers = changed_powers(old.record, new.record)
        return powers and masked(powers)

    def _changed_files(self, old: Item, new: Item) -> Iterator[str]:
        for old_path, new_path in zip(old.files, new.files, strict=False):
            yield from self._sides.changed(old_path, new_path)

        item_runs = self._new.inventory.runs(new) if new.project_folder else ()
        if item_runs:
            from skillyard.features.audit.reach import reach_of

            scripts = reach_of(new, item_runs, None, self._new.view.environment).scripts
            scripts += reach_of(old, item_runs, None, self._old.view.environment).scripts
            for script in dict.fromkeys(scripts):
                yield from self._sides.changed(script)

    def _new_runs(self, before: Iterable[Run], item: Item) -> tuple[str, ...]:
        known = {_action(run) for run in before}
        quoting = self._new.view.quoting
        new = (run for run in self._new.inventory.runs(item) if _action(run) not in known)
        words = (
            f"runs what {run.place.path} says"
            if run.command and quoting.withholds(run.place.path)
            else runs.in_words(run)
            for run in new
        )
        return tuple(dict.fromkeys(words))


def _pairs(old: Sequence[Held], new: Sequence[Held]) -> Iterator[Pair]:
    groups: dict[tuple[str, str], tuple[list[Held], list[Held]]] = {}
    for side, held in enumerate((old, new)):
        for each in held:
            groups.setdefault((each.row.kind, each.row.id), ([], []))[side].append(each)
    for before, after in groups.values():
        if len(before) > 1 or len(after) > 1:
            yield from _take_equals(before, after)
        while before or after:
            yield (before.pop(0) if before else None, after.pop(0) if after else None)


def _take_equals(before: list[Held], after: list[Held]) -> Iterator[Pair]:
    """Hooks share their event as an id. One more in front must not shift all the others."""
    waiting: dict[object, list[Held]] = {}
    for held in before:
        waiting.setdefault((held.row.location, _definition(held)), []).append(held)
    for held in list(after):
        if equals := waiting.get((held.row.location, _definition(held))):
            before.remove(equals[0])
            after.remove(held)
            yield equals.pop(0), held


def _definition(held: Held) -> str:
    """What a config says of an item, apart from where."""
    item = held.item
    record: object = item.record
    if isinstance(record, Command):
        record = record._replace(place=NOWHERE, refusal=None)
    elif isinstance(record, Agent):
        # Its rules are compared as verdicts.
        record = record._replace(place=NOWHERE, rules=(), replaced=())
    elif isinstance(record, Plugin):
        record = record._replace(enabled_by=NOWHERE)
    elif item.kind in ("skill", "instruction") or isinstance(record, SkillFile):
        record = None
    return repr((record, held.text, item.description, list(map(runs.identity, item.runs))))


def _action(run: Run) -> object:
    return (run.kind, run.name, run.command, run.code)


def _catalog_change(old: Held, new: Held) -> str | None:
    """An item can leave the catalog, or be cut short there, because of others."""
    if old.row.listed and not new.row.listed:
        return f"the model is no longer told of it: {new.row.note}".removesuffix(": None")
    if new.row.listed and not old.row.listed:
        return "the model is now told of it"
    is_shorter = (new.row.characters or 0) < (old.row.characters or 0)
    return new.row.note if is_shorter and new.row.note != old.row.note else None
