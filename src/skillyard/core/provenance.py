"""Where the installed items came from, by the locks."""

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from skillyard.core.view import View
from skillyard.errors import FileError
from skillyard.records.items import ItemInfo
from skillyard.records.skills import SKILL_FILE, Skill
from skillyard.system.environment import SYNC_RECORD_NAME
from skillyard.system.paths import ancestors, is_within
from skillyard.system.stamps import Stamps

if TYPE_CHECKING:
    from skillyard.records.inspection import Inspection

Row = TypeVar("Row", Skill, ItemInfo)
# An entry's source, pin, owner, ref and whether it has a patch. It is cached, so it is plain.
_Pin = tuple[str, str, str | None, str | None, bool]


def with_sources(rows: Iterable[Row], view: View) -> list[Row]:
    found = list(rows)
    for globally in (True, False):
        if pins := _pins(view, globally=globally):
            lock = _Lock(view, pins, globally=globally)
            found = [_with_pin(row, lock.pin_of(row)) for row in found]
    return found


def inspected(found: "Inspection", view: View) -> "Inspection":
    """With all that the locks say of it."""
    found = found._replace(items=tuple(with_sources(found.items, view)))
    for globally in (True, False):
        lock = _Lock(view, _pins(view, globally=globally), globally=globally)
        if found.items and (pin := lock.pin_of(found.items[0])):
            *_, ref, is_patched = pin
            found = found._replace(ref=ref, patched=is_patched)
    return found


def _with_pin(row: Row, pin: _Pin | None) -> Row:
    if pin is None:
        return row
    source, resolved, owner, _, _ = pin
    return row._replace(source=source, pin=resolved, owner=owner)


class _Lock:
    def __init__(self, view: View, pins: Mapping[str, _Pin], *, globally: bool) -> None:
        self._view = view
        self._environment = view.environment
        self._pins = pins
        self._globally = globally
        self._shared = view.environment.skills_folder(globally)
        self._has_parts = any("/" in key for key in pins)
        self._copies: dict[str, frozenset[str]] = {}

    def pin_of(self, row: Skill | ItemInfo) -> _Pin | None:
        if row.scope == "builtin":
            return None
        home = row.location.removesuffix(os.sep + SKILL_FILE)
        folder, _, name = home.rpartition(os.sep)
        if name in self._pins and (folder == self._shared or name in self._copied_to(folder)):
            return self._pins[name]
        if not self._has_parts:
            return None
        is_server = isinstance(row, ItemInfo) and row.kind == "mcp" and not row.plugin
        places = [f"{row.location}#{row.id}"] if is_server else ancestors(row.location)
        return next((self._places[place] for place in places if place in self._places), None)

    def _copied_to(self, folder: str) -> frozenset[str]:
        if folder not in self._copies:
            is_projects = is_within(folder, self._environment.project)
            is_ours = (
                is_projects != self._globally or self._environment.project == self._environment.home
            )
            self._copies[folder] = frozenset(_copied_names(folder, self._view) if is_ours else ())
        return self._copies[folder]

    @cached_property
    def _places(self) -> dict[str, _Pin]:
        """The file or folder of each item that is installed for this host alone."""
        from skillyard.core.lock_keys import Key

        shelves = self._view.host.editor(self._environment).shelves(globally=self._globally)
        places = {}
        for key, pin in self._pins.items():
            host, sort, name = Key.of(key)
            if host == shelves.host and sort in shelves.files:
                places[os.path.join(shelves.files[sort].folder, *name.split("/"))] = pin
            elif host == shelves.host and sort == "mcp" and sort in shelves.values:
                places |= {f"{path}#{name}": pin for path in shelves.values[sort].paths}
        return places


def _pins(view: View, *, globally: bool) -> dict[str, _Pin]:
    environment = view.environment
    lock = environment.lock_path(globally)
    if not environment.files.is_file(lock):
        return {}
    if environment.leaves(environment.project_folder_of(lock), lock):
        return {}

    def compute(stamps: Stamps, earlier: object) -> dict[str, _Pin]:
        from skillyard.core.lockfile import read_lock

        stamps.note(lock)
        try:
            entries = read_lock(lock)
        except FileError:
            return {}  # The sharing commands say what is wrong with it.
        return {
            key: (e.source, e.resolved, e.owner, e.ref, bool(e.patch)) for key, e in entries.items()
        }

    return environment.cache.remembered(f"pins {lock}", compute)


def _copied_names(folder: str, view: View) -> Sequence[str]:
    record = os.path.join(folder, SYNC_RECORD_NAME)
    if not view.environment.files.is_file(record):
        return []

    def compute(stamps: Stamps, earlier: object) -> list[str]:
        from skillyard.core.lockfile import SYNC_RECORD

        stamps.note(record)
        try:
            return list(SYNC_RECORD.read(record))
        except FileError:
            return []

    return view.environment.cache.remembered(f"copied {record}", compute)
