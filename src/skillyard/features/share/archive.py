"""What this machine remembers of installs: each version's files, and the one before it."""

import json
import os
from contextlib import suppress
from hashlib import sha256

from skillyard.core.lockfile import ENTRY, Entry
from skillyard.errors import SkillyardError
from skillyard.formats.bundle import Bundle, File, hashes, pack, unpack
from skillyard.formats.shapes import record
from skillyard.system.bundles import read_file
from skillyard.system.stored import read_stored, stored_bytes
from skillyard.system.transaction import Transaction
from skillyard.system.writing import PRIVATE, replace_file

_VERSION = 1


class Archive:
    def __init__(self, state: str, lock: str) -> None:
        self._folder = os.path.join(state, "versions")
        self._path = os.path.join(state, "installed", f"{_key(lock)}.json")
        self._records = read_stored(self._path, "items", _VERSION, record(now=ENTRY, before=ENTRY))

    def now(self, key: str) -> Entry | None:
        """What was last put in place here. The lock may have moved on since, with a `git pull`."""
        return self._entry(key, "now")

    def before(self, key: str) -> Entry | None:
        return self._entry(key, "before")

    def note(self, key: str, old: Entry | None, new: Entry | None) -> None:
        is_same = old and new and old.files == new.files
        ages = {"now": new, "before": self.before(key) if is_same or not old else old}
        self._records[key] = {age: entry.fields for age, entry in ages.items() if entry}

    def save(self, disk: Transaction) -> None:
        disk.write(self._path, File(stored_bytes("items", _VERSION, self._records)))

    def files(self, entry: Entry) -> Bundle | None:
        with suppress(SkillyardError):
            if (packed := read_file(self._locate(entry))) and hashes(
                files := unpack(packed.data, "the stored copy")
            ) == entry.files:
                return files
        return None

    def keep(self, entry: Entry, files: Bundle) -> None:
        replace_file(self._locate(entry), pack(files, compress=False), PRIVATE, durable=False)

    def _entry(self, key: str, age: str) -> Entry | None:
        fields = self._records.get(key, {}).get(age)
        return Entry.of(fields) if fields else None

    def _locate(self, entry: Entry) -> str:
        identity = [entry.source, entry.resolved, sorted(entry.files.items()), entry.executable]
        return os.path.join(self._folder, f"{_key(identity)}.tar.gz")


def _key(value: object) -> str:
    return sha256(json.dumps(value).encode()).hexdigest()[:32]
