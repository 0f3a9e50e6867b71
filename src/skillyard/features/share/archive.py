"""The files of each installed version, kept on this machine for merges and rollbacks."""

import os
import time
from collections.abc import Collection
from contextlib import suppress

from skillyard.core.lockfile import Entry
from skillyard.errors import SkillyardError
from skillyard.features.share.placement_record import version_key
from skillyard.features.share.placements import forget_vanished, recorded_versions
from skillyard.formats.bundle import Bundle, hashes, pack, unpack
from skillyard.system.bundles import read_file
from skillyard.system.environment import Environment
from skillyard.system.writing import PRIVATE, replace_file

_ENDING = ".tar.gz"
_DAY_SECONDS = 24 * 60 * 60


class Archive:
    def __init__(self, environment: Environment) -> None:
        self._environment = environment
        self._folder = os.path.join(environment.own_folder("STATE"), "versions")

    def files(self, entry: Entry) -> Bundle | None:
        """None if we have no sound copy."""
        try:
            packed = read_file(self._path(entry))
            files = unpack(packed.data, "the stored copy") if packed else None
        except SkillyardError:
            return None
        return files if files and hashes(files) == entry.files else None

    def keep(self, entry: Entry, files: Bundle) -> None:
        replace_file(self._path(entry), pack(files, compress=False), PRIVATE, durable=False)

    def trim(self, dropped: Collection[str | None]) -> None:
        """Delete the versions that no record has. `dropped` are those that just left one."""
        if not dropped:
            return
        # While a record cannot be read, any version may be one that it needs.
        with suppress(SkillyardError, OSError):
            forget_vanished(self._environment)
            needed = set(map(version_key, recorded_versions(self._environment)))
            for name in self._environment.files.names(self._folder):
                key = name.removesuffix(_ENDING)
                path = os.path.join(self._folder, name)
                # A young one may belong to a change whose record is not written yet.
                is_old = time.time() - os.stat(path).st_mtime > _DAY_SECONDS
                if key not in needed and (is_old or key in dropped):
                    os.unlink(path)

    def _path(self, entry: Entry) -> str:
        return os.path.join(self._folder, f"{version_key(entry)}{_ENDING}")
