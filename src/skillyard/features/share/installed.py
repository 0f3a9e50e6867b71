"""One lock and its items: where each goes, and which of the files there are as we left them."""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property

from skillyard.core.changes.change import Change
from skillyard.core.lock_keys import INSTRUCTIONS, Key
from skillyard.core.lockfile import SYNC_RECORD, Entry, lock_bytes, parse_lock
from skillyard.errors import NotFoundError, SkillyardError, did_you_mean
from skillyard.features.share.naming import keys_of_item, keys_of_source
from skillyard.features.share.past import Past
from skillyard.features.share.patches import Patches
from skillyard.features.share.placements import Placements
from skillyard.features.share.slots import Folder, Section
from skillyard.features.share.sources import identity
from skillyard.features.share.value_slot import Value
from skillyard.formats.bundle import File, hashes, require_safe
from skillyard.formats.urls import without_secrets
from skillyard.hosts.folders import instructions_folder, shelves_by_host
from skillyard.records.shelves import Shelves
from skillyard.system.environment import SYNC_RECORD_NAME
from skillyard.workspace import Workspace


class Installed:
    """`entries` is the lock as the change has it so far, and `locked` as it was read."""

    def __init__(self, workspace: Workspace, change: Change, *, globally: bool) -> None:
        self._workspace = workspace
        self._change = change
        self._globally = globally
        self.lock = self._inside(workspace.environment.lock_path(globally))
        file = change.read(self.lock)
        self.has_lock = file is not None
        self.locked = parse_lock(file.data, self.lock) if file else {}
        self.entries = dict(self.locked)
        for key in self.locked:
            self._require_known(Key.of(key))
        self.past = Past(workspace.environment, globally=globally)
        top = workspace.environment.top(globally)
        self.patches = Patches(change, lambda name: self._inside(os.path.join(top, name)))
        self.placements = Placements(change, self.lock, self.locked, self.past)

    def named(self, names: Sequence[str]) -> dict[str, Entry]:
        """The entries that these names, plugins or sources stand for; with none, all of them."""
        if not names:
            return dict(self.entries)
        found: dict[str, Entry] = {}
        for name in names:
            keys = self.keys_for(name, self.entries)
            if not keys:
                raise self._not_installed(name)
            found |= {key: self.entries[key] for key in keys}
        return found

    def keys_for(self, name: str, entries: Mapping[str, Entry]) -> list[str]:
        return keys_of_item(name, entries) or keys_of_source(
            name, entries, self._workspace.environment, self.lock
        )

    def _not_installed(self, name: str) -> NotFoundError:
        # For a folder or a branch of it, a whole repository would be harmful advice.
        sources = {entry.source for entry in self.entries.values()}
        near = (source for source in sources if not identity(name).startswith(identity(source)))
        help = (
            did_you_mean(name, [*self.entries, *sorted(near)]) or f"{self.lock} lists what it did"
        )
        if not self._globally and os.path.exists(self._workspace.environment.lock_path(True)):
            help = f"{help}; for your own, add --global"
        message = f"Skillyard did not install `{without_secrets(name)}`"
        return NotFoundError(message, code="not_installed", help=help)

    def slot(self, key: str) -> Folder:
        parts = Key.of(key)
        if parts.sort == "skills" and not parts.host:
            return Folder(self._change, os.path.join(self._skills_folder, key))
        shelves = self.shelves.get(parts.host)
        if parts.sort == "instructions" and (path := self.instructions_file(parts.host)):
            self._inside(os.path.dirname(path))
            return Section(self._change, self._inside(path), parts.name)
        if shelves and parts.sort in shelves.values:
            shelf = shelves.values[parts.sort]
            inside = shelf._replace(paths=list(map(self._inside, shelf.paths)))
            return Value(self._change, inside, parts.name)
        if shelves and parts.sort in shelves.files:
            return self._file_slot(parts, shelves)
        raise _unknown(key)

    def instructions_file(self, host: str | None) -> str | None:
        if host:
            return self.shelves[host].instructions if host in self.shelves else None
        folder = instructions_folder(self._workspace.environment, globally=self._globally)
        return os.path.join(folder, INSTRUCTIONS)

    def _require_known(self, key: Key) -> None:
        if key.host is None and key.sort in ("skills", "instructions"):
            return
        shelves = self.shelves.get(key.host)
        if shelves is None:
            raise _unknown(str(key))
        shelf = shelves.files.get(key.sort)
        is_file = shelf is not None and not re.fullmatch(shelf.refused, key.name)
        is_section = key.sort == "instructions" and shelves.instructions
        if not (is_file or is_section or key.sort in shelves.values):
            raise _unknown(str(key))

    def _file_slot(self, key: Key, shelves: Shelves) -> Folder:
        shelf = shelves.files[key.sort]
        self._require_known(key)
        path = os.path.join(self._inside(shelf.folder), *key.name.split("/"))
        main = key.main_file or (shelves.plugins.manifest if shelves.plugins else "")
        if key.is_folder:
            return Folder(self._change, path, main)
        return Folder(self._change, os.path.realpath(self._inside(os.path.dirname(path))), main)

    @cached_property
    def shelves(self) -> dict[str | None, Shelves]:
        return shelves_by_host(self._workspace.environment, globally=self._globally)

    @cached_property
    def _skills_folder(self) -> str:
        return self._inside(self._workspace.environment.skills_folder(self._globally))

    def path(self, key: str) -> str:
        """The folder of a skill or a whole plugin, or the file of any other item."""
        slot = self.slot(key)
        return slot.path if Key.of(key).is_folder else slot.locate(slot.main)

    def placed_hashes(self, key: str) -> dict[str, str]:
        """For each of an item's files, the hash that it has unless the user has edited it.

        After a pull or a branch switch, the files may be those of another version than the lock's.
        """
        placement = self.placements.get(key)
        current = list(filter(None, [placement.now, self.locked.get(key)]))
        placed = {name: hash for entry in current for name, hash in entry.files.items()}
        placed = placed or self.copied_hashes(key)
        slot = self.slot(key)
        known = self._unedited(slot, [*current, *placement.versions])
        present = slot.read(placed).keys()
        is_unrecorded = placement.now is None and key in self.locked and bool(present)
        if is_unrecorded or present - known.keys():
            known |= self._unedited(slot, self.past.entries(key))
        return placed | known

    def copied_hashes(self, key: str) -> dict[str, str]:
        """Those of the copy of a shared skill that stands where this item would go."""
        parts = Key.of(key)
        if not (parts.host and parts.is_folder):
            return {}
        path = os.path.join(os.path.dirname(self.slot(key).path), SYNC_RECORD_NAME)
        file = self._change.read(path)
        record: dict[str, dict[str, str]] = SYNC_RECORD.parse(file.data, path) if file else {}
        copied = record.get(parts.name, {})
        require_safe(copied)
        return copied

    def is_ours(self, key: str) -> bool:
        """What has left the lock with a pull or a branch switch is still ours."""
        return key in self.entries or self.placements.get(key).now is not None

    def is_behind(self, key: str) -> bool:
        """Whether an item is missing, or may have files of another version than the lock's."""
        entry = self.locked[key]
        placed = self.placed_hashes(key)
        present = hashes(self.slot(key).read(placed))
        if self.slot(key).main not in present or self.placements.get(key).now not in (None, entry):
            return True
        unedited = present.items() & placed.items()
        return not unedited <= entry.files.items()

    def left_the_lock(self) -> dict[str, Entry]:
        """What was put in place here, and has since been taken out of the lock by someone else."""
        placements = self.placements.items
        left = {key: p.now for key, p in placements.items() if p.now and key not in self.locked}
        # A copied project, or a cache in CI, has the files without our record of them.
        for key in sorted(self.past.keys - self.locked.keys() - placements.keys()):
            with suppress(SkillyardError):  # A link stands there, which is not ours.
                if entry := self._version_in_place(key):
                    left[key] = entry
        return left

    def _version_in_place(self, key: str) -> Entry | None:
        slot = self.slot(key)
        versions = self.past.entries(key)
        return next((e for e in versions if hashes(slot.read(e.files)) == e.files), None)

    def save_lock(self) -> None:
        if self.entries != self.locked:
            self._change.write(self.lock, File(lock_bytes(self.entries)))

    def _unedited(self, slot: Folder, versions: list[Entry]) -> dict[str, str]:
        """The files that are there just as one of these versions has them."""
        pinned = {pair for entry in versions for pair in entry.files.items()}
        present = hashes(slot.read({name for name, _ in pinned}))
        return dict(pinned.intersection(present.items()))

    def _inside(self, path: str) -> str:
        return path if self._globally else self._workspace.require_inside(path)


def _unknown(key: str) -> SkillyardError:
    message = f"`{key}` is not an item that Skillyard installs"
    return SkillyardError(message, code="stored_damaged", help="restore the lock, or upgrade")
