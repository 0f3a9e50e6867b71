"""Moves an installed item to another version, and carries the user's edits along."""

from collections import Counter

from skillyard.features.share.fetching import Version
from skillyard.features.share.installed import Installed
from skillyard.features.share.pins import Pins
from skillyard.features.share.three_way import (
    Reconciled,
    merged_file,
    reconcile,
    with_new_line_ends,
)
from skillyard.formats.bundle import Bundle, File


class Merger:
    """`base` is the lock's version of the item as it came, and `new` the one that is wanted."""

    def __init__(
        self, installed: Installed, pins: Pins, key: str, base: Bundle, new: Version
    ) -> None:
        self._past = installed.past
        self._key = key
        self._base = base
        self._new = new
        self._slot = installed.slot(key)
        self._locked = installed.entries.get(key)
        # After a pull or a branch switch, this is not the lock's version.
        self._placed = installed.placements.get(key).now or self._locked
        self._hashes_there = installed.placed_hashes(key)
        self._as_placed = base if self._placed == self._locked else pins.as_placed(key)
        self._new_line_ends = with_new_line_ends(base, new.files)
        self._new_line_ends |= with_new_line_ends(self._as_placed, new.files)

    def plan(self) -> Reconciled:
        files = self._new.files
        result = reconcile(
            self._slot, self._hashes_there, files, exact=self._new_line_ends, merge=self._merge
        )
        # A file that the user deleted or made runnable stays so, unless the whole item is missing.
        if self._base != files and self._slot.read([self._slot.main]):
            for name in filter(self._is_same_throughout, files):
                result.changes.pop(name, None)
        return result

    def _is_same_throughout(self, name: str) -> bool:
        if not (self._locked and self._placed) or name in self._new_line_ends:
            return False
        new = self._new.entry
        versions = (self._locked.files, self._placed.files, self._hashes_there)
        has_same_run_bit = (name in self._locked.executable) == (name in new.executable)
        return has_same_run_bit and all(files.get(name) == new.files[name] for files in versions)

    def _merge(self, name: str, ours: File, theirs: File) -> File | None:
        locked = self._locked.files.get(name) if self._locked else None
        placed = self._placed.files.get(name) if self._placed else None
        if placed != locked:
            return merged_file(self._origin(name, ours), ours, theirs)
        if locked == theirs.hash and name not in self._new_line_ends:
            return ours
        return merged_file(self._base.get(name), ours, theirs)

    def _origin(self, name: str, edited: File) -> File | None:
        """The version that an edit was made to. Git moves a committed file along, and no other."""
        locked = self._base.get(name)
        placed = self._as_placed.get(name)
        if locked and placed:
            difference = _lines_apart(edited, locked) - _lines_apart(edited, placed)
            if difference:
                return locked if difference < 0 else placed
        return locked if self._past.has_committed(self._slot.locate(name)) else placed


def _lines_apart(one: File, other: File) -> int:
    lines = Counter(one.data.splitlines())
    lines.subtract(other.data.splitlines())
    return sum(map(abs, lines.values()))
