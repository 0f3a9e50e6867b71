"""What each host in use has after `sync`, and what it cannot have and why."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from skillyard.core.host import Host
from skillyard.features.compare_items import Cell, stopped_cell
from skillyard.features.sync.carrying import Carried, Request
from skillyard.features.sync.holdings import Held
from skillyard.features.sync.original_texts import OriginalText
from skillyard.features.sync.originals import Original
from skillyard.features.sync.world import World
from skillyard.records.items import NOUNS, Kind
from skillyard.records.offers import Cause
from skillyard.system.paths import relative

_DISTRUST = Cause("the host does not trust this folder", help="start it here, and trust the folder")
_OWN_SETTINGS = Cause("your own set-up for the host keeps this out")
_IN_CONFLICT = Cause("its copy waits until a conflict is settled")


class Row(NamedTuple):
    """A cell's `state` is `original`, `copy`, `off` or `missing`, as things are on this machine."""

    kind: Kind
    id: str
    location: str
    hosts: dict[str, Cell]


class Table:
    def __init__(self, carried: Carried, world: World, request: Request) -> None:
        self._items = carried.items
        self._texts = carried.texts
        self._world = world
        self._here = world.as_here()
        self._hosts = request.in_use
        self._kinds = request.kinds
        self._is_mirrored = request.is_mirrored

    def rows(self) -> list[Row]:
        return sorted(self._rows(), key=lambda row: list(NOUNS).index(row.kind))

    def _rows(self) -> Iterator[Row]:
        hosts = self._hosts
        for original in self._texts.originals:
            path = original.text.path
            cells = {host.id: self._text_cell(host, original) for host in hosts}
            yield Row("instruction", relative(path, self._world.change.top), path, cells)
        for each in self._items.originals:
            if each.key.kind not in self._kinds:
                continue
            cells = {host.id: self._item_cell(host, each) for host in hosts}
            name = each.name if each.key.kind == "command" else each.held.item.id
            yield Row(each.key.kind, name, each.path, cells)

    @cached_property
    def _once_trusted(self) -> World:
        return self._world.as_here(is_trusted=True)

    def _item_cell(self, host: Host, original: Original) -> Cell:
        key = original.key
        plan = self._items
        holdings = self._here.holdings(host)
        if holdings.stopped:
            return stopped_cell(host.id, f"the host would not start: {holdings.stopped.message}")
        held = self._held(self._here, host, original)
        if held and not held.is_off:
            is_replaced = key.kind == "agent" and plan.copy_behind(held)
            is_new = not self._held(plan.base, host, original)
            is_copy = is_new or is_replaced or self._is_mirrored(held.path)
            cell = _cell("copy" if is_copy else "original", plan.remark(host, original))
            return cell._replace(id=held.item.id)
        if not (held or self._held(plan.world, host, original)):
            lost = (each.item.offer.cause for each in holdings.get(key) if each.is_lost)
            own_cause = plan.gaps.get((host, key)) or next(lost, None)
            return _cell("missing", own_cause or original.refusal)
        trusted = self._held(self._once_trusted, host, original)
        if trusted:
            return _cell("off", trusted.item.offer.cause if trusted.is_off else _DISTRUST)
        is_written = self._held(self._world, host, original)
        return _cell("off", _OWN_SETTINGS) if is_written else _cell("missing", _IN_CONFLICT)

    def _held(self, world: World, host: Host, original: Original) -> Held | None:
        """Hooks of two hosts may share an id, and have nothing else in common."""
        found = world.holdings(host).registered(original.key)
        if original.key.kind == "hook":
            found = [held for held in found if held.path == original.held.path]
        return next(iter(found), None)

    def _text_cell(self, host: Host, original: OriginalText) -> Cell:
        plan = self._texts
        text = original.text
        if faults := self._here.view(host).reader.fatal:
            return stopped_cell(host.id, f"the host would not start: {faults[0].message}")
        if times := plan.times(self._here, host, text):
            state = "original" if plan.times(plan.base, host, text) else "copy"
            return _cell(state, Cause("the host gets this text twice") if times > 1 else None)
        if not plan.times(plan.world, host, text):
            gap = plan.gaps.get((host, plan.reader.reach(text)))
            return _cell("missing", original.refusal or gap)
        if plan.times(self._once_trusted, host, text):
            return _cell("off", _DISTRUST)
        is_written = plan.times(self._world, host, text)
        return _cell("off", _OWN_SETTINGS) if is_written else _cell("missing", _IN_CONFLICT)


def _cell(state: str, cause: Cause | None) -> Cell:
    return Cell(state, reason=str(cause), fix=cause.help) if cause else Cell(state)
