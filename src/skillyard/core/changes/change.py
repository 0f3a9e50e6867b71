"""A change: paths with their old and new content. Planning one writes nothing."""

import os
import time
from collections.abc import Iterable, Mapping
from typing import NamedTuple, Protocol

from skillyard import limits
from skillyard.errors import Diagnostic, FileError, Place
from skillyard.formats.bundle import Content, File
from skillyard.system.bundles import FileReader
from skillyard.system.environment import Environment
from skillyard.system.files import DISK, Files, too_large
from skillyard.system.overlay import Overlay
from skillyard.system.paths import ancestors
from skillyard.system.spool import Spool
from skillyard.system.writing import PRIVATE

_MOST_RECENT = 50


class Edit(NamedTuple):
    """None is absence."""

    old: File | None
    new: File | None


class Record(Protocol):
    """Something of Skillyard's own that all projects share, and that must keep up with a change."""

    def is_current(self) -> bool:
        """Whether what the plan read of it still holds."""

    def prepare(self) -> None:
        """Called before any file moves. What it stores must be harmless if none ever does."""

    def settle(self, *, is_applied: bool) -> None: ...


class Change:
    """Reads see the planned writes. `top` is the project or home folder that the change is for."""

    def __init__(self, environment: Environment, top: str) -> None:
        self.environment = environment
        self.top = top
        # By real path, so a link is written through.
        self.edits: dict[str, Edit] = {}
        self.records: list[Record] = []
        self.notes: list[Diagnostic] = []
        # The files that are meant to go or to move, and the skills that are meant to open up.
        self.leaving: set[str] = set()
        self.opening: set[str] = set()
        # Folders that go too, if the change leaves them empty.
        self.emptied: set[str] = set()
        # Once the user has agreed to a plan, it cannot be made again behind their back.
        self.was_reviewed = False
        self.was_written = False
        self.stamp = f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(3).hex()}"
        # Counts the writes, so that a view of the change can tell that it is out of date.
        self.revision = 0
        self.seen: dict[str, File | None] = {}
        self._reader = FileReader()
        self._spool = Spool()
        # An overlay of the earlier edits, and the paths written since it was built.
        self._settled: Files = DISK
        self._recent: set[str] = set()
        # The same as the disk, but it resolves each link only once.
        self.disk = Overlay(DISK, {})

    def read(self, path: str) -> File | None:
        real = self.disk.realpath(path)
        if real in self.edits:
            return self.edits[real].new
        if real not in self.seen:
            file = self._reader.read(real)
            self.seen[real] = file and self._spool.keep(file)
        return self.seen[real]

    def fork(self) -> "Change":
        """A change in which to try edits out. It shares what was read, and the notes."""
        other = Change(self.environment, self.top)
        other.seen = self.seen
        other.notes = self.notes
        other.disk = self.disk
        other._spool = self._spool
        other.edits = dict(self.edits)
        other._recent = set(self.edits)
        return other

    def first_stale_path(self) -> str | None:
        """A file that is no longer what the plan read."""
        reader = FileReader()
        return next((path for path, seen in self.seen.items() if reader.read(path) != seen), None)

    def write(self, path: str, file: File | None) -> None:
        if file and file.size > limits.SKILL_BYTES:
            # No later change could read it back.
            raise too_large(path, file.size, limits.SKILL_BYTES)
        self.read(path)
        self.revision += 1
        real = self.disk.realpath(path)
        self._recent.add(real)
        if file == self.seen[real]:
            self.edits.pop(real, None)
        else:
            self.edits[real] = Edit(self.seen[real], file)

    def remove(self, path: str) -> None:
        """Delete a file on purpose, with the folders that it leaves empty."""
        self.write(path, None)
        self.leaving.add(self.disk.realpath(path))
        *below_top, _ = ancestors(os.path.dirname(path), self.top)
        self.emptied.update(below_top)

    def move(self, path: str, new_path: str) -> None:
        """Rename a file, which stays as private as it was."""
        self.write(new_path, self.read(path))
        self.remove(path)

    def read_text(self, path: str) -> str | None:
        """Text such that `write_text` would give the same bytes back."""
        file = self.read(path)
        return None if file is None else file.data.decode(errors="surrogateescape")

    def write_text(self, path: str, text: str | None) -> None:
        """Edit a file that the user writes too."""
        old = self.read(path)
        if text == self.read_text(path):
            return
        if os.path.exists(path) and not (
            os.stat(path).st_mode & 0o222 and os.access(path, os.W_OK)
        ):
            # A rename would get round the missing write bit, which may be missing on purpose.
            raise FileError("read_only", "this file is read-only", Place(path), "make it writable")
        is_executable = bool(old and old.is_executable)
        self.write(path, None if text is None else File(_encoded(text), is_executable))

    def write_private(self, path: str, data: bytes) -> None:
        """Write one of Skillyard's own files, which only the user may read."""
        self.write(path, File(data, mask=PRIVATE))

    def after(self, trial: Mapping[str, str | None] = {}) -> Environment:
        """The environment once this change is made, and then these texts are written as well."""
        # Rules are tried out by the dozen, and must not pay for thousands of files each time.
        if len(self._recent) > _MOST_RECENT:
            self._settled = Overlay(DISK, self._contents(self.edits))
            self._recent.clear()
        planned = self._contents(self._recent)
        for path, text in trial.items():
            planned[self.disk.realpath(path)] = None if text is None else _encoded(text)
        return self.environment._replace(files=Overlay(self._settled, planned))

    def _contents(self, paths: Iterable[str]) -> dict[str, Content | None]:
        files = {path: self.read(path) for path in paths}
        return {path: file.content if file else None for path, file in files.items()}


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogateescape")
