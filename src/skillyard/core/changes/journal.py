"""The journal of a change in progress: enough to undo it after a kill or a power cut."""

import os
import shutil
import stat
from collections.abc import Container, Iterable, Mapping
from contextlib import suppress
from hashlib import sha256
from typing import NamedTuple

from skillyard.core.changes.change import Edit
from skillyard.core.changes.trash import KEPT_FOR, trash_folder
from skillyard.errors import Diagnostic, FileError
from skillyard.formats.bundle import File, digest_of
from skillyard.formats.shapes import TEXT, TEXTS, map_of, record
from skillyard.system.bundles import FileReader, write_new
from skillyard.system.environment import Environment
from skillyard.system.paths import is_within
from skillyard.system.stored import Format
from skillyard.system.writing import PRIVATE, flush, replace_file

_FILES = map_of(record("old", "new", "mode", "mtime", "backup", backup=TEXT))
_ENTRY = record(
    "stamp", "staging", "made", "files", stamp=TEXT, staging=TEXTS, made=TEXTS, files=_FILES
)
_FORMAT = Format("journal", 2, _ENTRY, indent=None)


class Noted(NamedTuple):
    """One file of the change. `old` and `new` are digests, and None is absence."""

    old: str | None
    new: str | None
    # The old file's mode, and the time that the new file has unless someone else has written it.
    mode: int | None
    mtime: int | None
    # The name of the old file's copy in the journal's folder.
    backup: str


class Journal:
    """Each project has its own, and so has the home folder. Hold `lock` while using it."""

    def __init__(self, environment: Environment, top: str) -> None:
        self.top = top
        self.stamp = ""
        self.staging: list[str] = []
        self.files: dict[str, Noted] = {}
        self.made: list[str] = []
        self._environment = environment
        self._folder = os.path.join(_journals_folder(environment), _key(top))
        self._path = os.path.join(self._folder, "journal.json")
        self._done = os.path.join(self._folder, "done")
        self.lock = f"{self._folder}.lock"

    @property
    def is_open(self) -> bool:
        return os.path.exists(self._folder)

    @property
    def is_done(self) -> bool:
        return os.path.exists(self._done)

    @property
    def trash(self) -> str:
        return trash_folder(self._environment, self.stamp)

    def begin(self, stamp: str, staging: Iterable[str]) -> None:
        """Note the staging folders before they are made, so that none is ever left behind."""
        os.makedirs(self._folder, mode=0o700)
        self.stamp = stamp
        self.staging = sorted(staging)
        self._save()

    def back_up(self, edits: Mapping[str, Edit]) -> list[str]:
        """Copy what is about to be replaced or deleted. Gives the copies, to be flushed."""
        copies = []
        for path, edit in edits.items():
            if edit.old:
                copy = os.path.join(self._folder, _key(path))
                write_new(copy, edit.old._replace(mask=PRIVATE))
                copies.append(copy)
        return copies

    def note_edits(
        self, edits: Mapping[str, Edit], staged: Mapping[str, str], made_folders: Iterable[str]
    ) -> None:
        """From here on, files may move. `staged` says where each new file waits."""
        for path, edit in edits.items():
            mode = stat.S_IMODE(os.stat(path).st_mode) if edit.old else None
            mtime = os.stat(staged[path]).st_mtime_ns if edit.new else None
            self.files[path] = Noted(_state(edit.old), _state(edit.new), mode, mtime, _key(path))
        self.made = sorted(made_folders)
        self._save()

    def mark_done(self) -> None:
        """Every file is in place, so a kill from now on leaves the change standing."""
        replace_file(self._done, b"")

    def close(self) -> None:
        # The staging folders show which project this journal is for, so its files go out first.
        if self.files and not self.is_done:
            self.files = {}
            with suppress(OSError):
                self._save()
        for folder in self.staging:
            shutil.rmtree(folder, ignore_errors=True)
        # Without the journal, what is left of its folder means nothing.
        with suppress(FileNotFoundError):
            os.unlink(self._path)
        shutil.rmtree(self._folder, ignore_errors=True)

    def load(self, now_at: str) -> None:
        """Read what a killed process noted. The project may have been moved since, to `now_at`."""
        entry = _FORMAT.read(self._path).get(self.top)
        if entry is None:
            return
        state = os.path.realpath(self._environment.own_folder("STATE"))

        def here(path: str) -> str:
            has_moved = is_within(path, self.top) and not is_within(path, state)
            return now_at + path.removeprefix(self.top) if has_moved else path

        self.stamp = entry["stamp"]
        self.staging = list(map(here, entry["staging"]))
        self.made = list(map(here, entry["made"]))
        for path, stored in entry["files"].items():
            self.files[here(path)] = Noted(*(stored[name] for name in Noted._fields))

    def current_states(self) -> dict[str, str | None]:
        """What is at each path now, to compare with `old` and `new`."""
        reader = FileReader()
        return {path: _current_state(path, reader) for path in self.files}

    def undo(self, skip: Container[str] = ()) -> list[Diagnostic]:
        """Put back each file that is still as the change wrote it. Names those that are not.

        It is safe to repeat.
        """
        with suppress(FileNotFoundError):
            os.unlink(self._done)
        written = []
        changed = []
        for path, state in self.current_states().items():
            if path in skip or state == self.files[path].old:
                continue
            if state == self.files[path].new:
                written.append(path)
            else:
                changed.append(path)
        # New files and folders go first, since an old one may need their place.
        for path in written:
            if self.files[path].old is None:
                os.unlink(path)
        for folder in reversed(self.made):
            with suppress(OSError):
                os.rmdir(folder)
        for path in written:
            if self.files[path].old is not None and not self._put_back(path):
                changed.append(path)
        for folder in set(map(os.path.dirname, written)):
            flush(folder)
        return [self.leave(path) for path in changed]

    def leave(self, path: str) -> Diagnostic:
        """Give up putting this file back. Its earlier content goes to the trash."""
        problem = "this file was changed meanwhile, so it was left as it is"
        noted = self.files[path]
        if noted.old is not None:
            kept = os.path.join(self.trash, noted.backup, os.path.basename(path))
            os.makedirs(os.path.dirname(kept), mode=0o700, exist_ok=True)
            replace_file(kept, self._earlier_content(path), PRIVATE)
            problem += f"; its earlier content is kept at {kept} {KEPT_FOR}"
        return Diagnostic("changed_meanwhile", "warning", problem, path)

    def _put_back(self, path: str) -> bool:
        try:
            replace_file(path, self._earlier_content(path), self.files[path].mode)
        except (IsADirectoryError, NotADirectoryError, FileExistsError):
            return False  # Someone has put a folder there, or a file on the way there.
        return True

    def _earlier_content(self, path: str) -> bytes:
        with open(os.path.join(self._folder, self.files[path].backup), "rb") as backup:
            return backup.read()

    def _save(self) -> None:
        files = {path: noted._asdict() for path, noted in self.files.items()}
        entry = {"stamp": self.stamp, "staging": self.staging, "made": self.made, "files": files}
        replace_file(self._path, _FORMAT.encode({self.top: entry}), PRIVATE)
        flush(os.path.dirname(self._folder))


def staging_name(stamp: str) -> str:
    return f".skillyard-{stamp}"


def open_stamps(environment: Environment) -> dict[str, str]:
    """For each project or home folder that has an open journal, the stamp of its change."""
    folder = _journals_folder(environment)
    stamps = {}
    for name in environment.files.names(folder):
        with suppress(FileError):  # Another project's damaged journal is not our concern.
            for top, entry in _FORMAT.read(os.path.join(folder, name, "journal.json")).items():
                stamps[top] = entry["stamp"]
    return stamps


def _journals_folder(environment: Environment) -> str:
    return os.path.join(environment.own_folder("STATE"), "changes")


def _key(path: str) -> str:
    return sha256(os.fsencode(path)).hexdigest()[:32]


def _state(file: File | None) -> str | None:
    """Unlike a lock's hash, this tells any two files apart."""
    if file is None:
        return None
    is_executable = file.is_executable and os.name != "nt"
    return f"{digest_of(file.data)}{'+x' if is_executable else ''}"


def _current_state(path: str, reader: FileReader) -> str | None:
    if os.path.islink(path):
        return "a link"
    try:
        return _state(reader.read(path))
    except FileError:
        return "unreadable"
