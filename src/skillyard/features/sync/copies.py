"""One planned copy, and how it is tried out in a world."""

import os
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from skillyard.core.host import Host
from skillyard.core.lock_keys import VALUE
from skillyard.errors import FileError, Place, SkillyardError
from skillyard.features.share.slots import Folder
from skillyard.features.share.value_slot import as_files
from skillyard.features.sync.holdings import Key
from skillyard.features.sync.slots import Empty, Entry, file_slot
from skillyard.features.sync.world import World
from skillyard.formats.bundle import ANY_READER, File, require_safe
from skillyard.formats.secrets import find_secrets
from skillyard.records.items import Kind
from skillyard.records.offers import Cause
from skillyard.records.translating import NewEntry, UntranslatableError, Way


class Spot(NamedTuple):
    """A file, or with `entry` one value in it."""

    path: str
    entry: str | None = None

    def slot(self, world: World, host: Host, kind: Kind, was: Empty | None = None) -> Folder:
        if self.entry is None:
            return file_slot(world.change, self.path)
        shelf = host.translator(world.start, globally=world.globally).shelf(kind)
        assert shelf
        return Entry(world.change, shelf, self.path, self.entry, was)


class Copy(NamedTuple):
    """All that is written so that `host` gets one item, or some texts."""

    host: Host
    key: Key
    origins: tuple[str, ...]
    contents: dict[Spot, File]

    @classmethod
    def of(cls, host: Host, key: Key, origins: Sequence[str], way: Way, world: World) -> "Copy":
        """No copy is more readable than its originals."""
        mask = ANY_READER
        for origin in filter(None, map(world.change.read, origins)):
            mask &= origin.mask
        contents = {}
        for new in way:
            if isinstance(new, NewEntry):
                contents[Spot(new.path, new.name)] = as_files(new.value)[VALUE]
            else:
                contents[Spot(new.path)] = new.file._replace(mask=new.file.mask & mask)
        return cls(host, key, tuple(origins), contents)

    @property
    def identity(self) -> Hashable:
        return frozenset((spot, file.data) for spot, file in self.contents.items())

    def put(self, world: World) -> None:
        """Raises UntranslatableError, and then writes nothing."""
        try:
            slots = {spot: self._free_slot(spot, world) for spot in self.contents}
            # An entry may yet be refused, and a file cannot be.
            for spot in sorted(slots, key=lambda spot: spot.entry is None):
                slots[spot].write({slots[spot].main: self.contents[spot]})
        except FileError as error:
            raise UntranslatableError(str(error), help=error.help) from None

    def _free_slot(self, spot: Spot, world: World) -> Folder:
        environment = world.start._replace(files=world.change.disk)
        if environment.leaves(environment.project_folder_of(spot.path), spot.path):
            raise FileError("outside_project", "it leads outside the project", Place(spot.path))
        if not world.globally:
            _require_portable(spot.path.removeprefix(environment.project + os.sep))
        slot = spot.slot(world, self.host, self.key.kind)
        if slot.read([slot.main]):
            problem = (
                f"`{spot.entry}` is already there" if spot.entry else "this file is in the way"
            )
            raise FileError("name_taken", problem, Place(spot.path))
        data = self.contents[spot].data
        if b"\0" not in data and (secrets := find_secrets(data.decode(errors="replace"))):
            where = os.path.basename(spot.path) if self.key.kind == "skill" else "its text"
            problem = f"a copy would repeat the {secrets[0].kind} in {where}"
            raise UntranslatableError(problem, help="take it out of the original")
        return slot


def _require_portable(name: str) -> None:
    try:
        require_safe([name.replace(os.sep, "/")])
    except SkillyardError:
        raise UntranslatableError(f"not every system can have a file named {name}") from None


def cause_of(error: UntranslatableError) -> Cause:
    return Cause(error.message, help=error.help)
