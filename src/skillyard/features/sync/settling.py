"""Brings the copies on the disk in line with a plan, by the three-way rule."""

import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple
from urllib.parse import quote

from skillyard.core.changes.trash import KEPT_FOR, trash_folder
from skillyard.errors import Diagnostic, FileError, Place
from skillyard.features.effects import note_once
from skillyard.features.share.records import Step
from skillyard.features.share.slots import Folder
from skillyard.features.share.three_way import reconcile
from skillyard.features.sync.copies import Copy, Spot
from skillyard.features.sync.holdings import Key
from skillyard.features.sync.record import Record, Recorded
from skillyard.features.sync.slots import Empty, Entry
from skillyard.features.sync.world import World
from skillyard.formats.bundle import File
from skillyard.hosts import get_host
from skillyard.records.items import NOUNS
from skillyard.records.skills import SKILL_FILE
from skillyard.system.paths import relative

_ORIGINS_SHOWN = 3


class _Move(NamedTuple):
    """What is to be at one spot. `changes` are the writes that lead there."""

    spot: Spot
    slot: Folder
    recorded: Recorded | None
    changes: Mapping[str, File | None]


def without_copies(world: World, record: Record) -> World:
    """Only the originals. An edited copy is none, and an unreadable config stays as it is."""
    bare = World(world.change.fork(), globally=world.globally)
    for spot, recorded in record.copies.items():
        with suppress(FileError):
            slot = spot.slot(bare, get_host(recorded.host), recorded.key.kind, recorded.was)
            if slot.read([slot.main]):
                slot.write({slot.main: None})
    return bare


class Settling:
    """The copies of one item move together, or not at all."""

    def __init__(self, world: World, record: Record, copies: Sequence[Copy]) -> None:
        self._world = world
        self._record = record
        self._notes = world.change.notes
        self._wanted = {spot: copy for copy in copies for spot in copy.contents}
        self._spots: dict[tuple[Key, str], list[Spot]] = {}
        for spot, copy in self._wanted.items():
            self._spots.setdefault((copy.key, copy.host.id), []).append(spot)
        for spot, recorded in record.copies.items():
            if spot not in self._wanted:
                self._spots.setdefault((recorded.key, recorded.host), []).append(spot)

    def to_be_written(self, keys: Collection[Key]) -> Iterator[Key]:
        """Those of these items of which some host would get new text."""
        for (key, host), spots in self._spots.items():
            if key in keys:
                with suppress(FileError):
                    moves = [self._move(spot, key, host) for spot in spots]
                    if any(file for move in moves for file in move.changes.values()):
                        yield key

    def settle(self, keys: Collection[Key]) -> Iterator[Step]:
        """For the items with these keys."""
        for (key, host), spots in self._spots.items():
            if key in keys:
                yield from self._settle_one(key, host, spots)

    @cached_property
    def keys(self) -> set[Key]:
        return {key for key, _ in self._spots}

    def _settle_one(self, key: Key, host: str, spots: Sequence[Spot]) -> list[Step]:
        """A step for each file or entry, but one for a whole skill."""
        first = self._wanted.get(spots[0]) or self._record.copies[spots[0]]
        step = Step(f"{key.kind}/{key.name}", "conflict", spots[0].path, source=first.origins[0])
        try:
            moves = [self._move(spot, key, host) for spot in spots]
            for move in moves:
                self._make(move)
        except FileError as error:
            self._notes.append(error.diagnostic())
            return [step._replace(path=error.place.path or step.path)]
        if key.kind != "skill":
            return [step._replace(action=_action([move]), path=move.spot.path) for move in moves]
        main = min(
            (spot.path for spot in spots if spot.path.endswith(SKILL_FILE)),
            key=len,
            default=step.path,
        )
        return [step._replace(action=_action(moves), path=os.path.dirname(main))]

    def _move(self, spot: Spot, key: Key, host: str) -> _Move:
        copy = self._wanted.get(spot)
        old = self._record.copies.get(spot)
        slot = spot.slot(self._world, get_host(host), key.kind, old and old.was)
        placed = {slot.main: old.hash} if old else {}
        wanted = {slot.main: copy.contents[spot]} if copy else {}
        changes, edited = reconcile(slot, placed, wanted)
        if edited:
            assert old, "a plan takes no spot that is in use"
            raise _edited(spot, old, is_wanted=bool(copy))
        if not copy:
            return _Move(spot, slot, None, changes)
        new = Recorded(
            host, key, copy.origins, copy.contents[spot].hash, self._was(spot, key, slot)
        )
        return _Move(spot, slot, new, changes)

    def _was(self, spot: Spot, key: Key, slot: Folder) -> Empty | None:
        """Each entry in a config knows this, since any may be the last to go."""
        if not isinstance(slot, Entry):
            return None
        for other, recorded in self._record.copies.items():
            is_of_whole_file = recorded.was and not recorded.was.depth
            if other.path == spot.path and (recorded.key.kind == key.kind or is_of_whole_file):
                return recorded.was
        return slot.emptiness()

    def _make(self, move: _Move) -> None:
        old = self._record.copies.pop(move.spot, None)
        if move.recorded:
            self._record.copies[move.spot] = move.recorded
        elif old and move.changes:
            self._keep_in_trash(move)
        move.slot.write(move.changes)

    def _keep_in_trash(self, move: _Move) -> None:
        """It may be the last that is left of its text, as when the original was moved onto it."""
        change = self._world.change
        trash = os.path.join(trash_folder(change.environment, change.stamp), "copies")
        name = "#".join(filter(None, [relative(move.spot.path, change.top), move.spot.entry]))
        file = move.slot.read([move.slot.main])[move.slot.main]
        change.write_private(os.path.join(trash, quote(name, safe="")), file.data)
        problem = f"removed copies go to {trash}, where they stay {KEPT_FOR}"
        note_once(self._notes, [Diagnostic("edit_kept", "warning", problem)])


def _action(moves: Sequence[_Move]) -> str:
    if not any(move.changes for move in moves):
        return "unchanged"
    return "copied" if any(move.recorded for move in moves) else "removed"


def _edited(spot: Spot, old: Recorded, *, is_wanted: bool) -> FileError:
    what = f"the {NOUNS[old.key.kind]} `{spot.entry}` here" if spot.entry else "this"
    state = "was edited" if is_wanted else "was edited, although it is no longer wanted"
    originals = " or ".join(old.origins[:_ORIGINS_SHOWN])
    help = f"carry what you want over to {originals}, then delete the copy"
    return FileError("edit_conflict", f"{what} is a copy, and {state}", Place(spot.path), help)
