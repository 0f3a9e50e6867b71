"""The journal of a change in progress: enough to undo it after a kill or a power cut."""

import os
import shutil
import stat
from collections.abc import Iterable, Mapping
from contextlib import suppress
from hashlib import sha256
from typing import Any

from skillyard.core.changes.change import Edit
from skillyard.core.changes.trash import KEPT_FOR, trash_folder
from skillyard.errors import Diagnostic, FileError
from skillyard.formats.bundle import File, digest_of
from skillyard.formats.shapes import OBJECT, TEXT, TEXTS, record
from skillyard.system.bundles import FileReader, write_new
from skillyard.system.environment import Environment
from skillyard.system.stored import Format
from skillyard.system.writing import PRIVATE, flush, replace_file

# `files` has the digests of each path's `old` and `new` content, and its old `mode`.
_ENTRY = record(
    "stamp", "staging", "made", "files", stamp=TEXT, staging=TEXTS, made=TEXTS, files=OBJECT
)
_FORMAT = Format("journal", 2, _ENTRY)


class Journal:
    """Each project has its own, and so has the home folder. Hold `lock` while using it."""

    def __init__(self, environment: Environment, top: str) -> None:
        self._environment = environment
        self._top = top
        self._folder = os.path.join(environment.own_folder("STATE"), "changes", _key(top))
        self._path = os.path.join(self._folder, "journal.json")
        self._done = os.path.join(self._folder, "done")
        self._entry: dict[str, Any] = {}
        self.lock = f"{self._folder}.lock"

    @property
    def is_open(self) -> bool:
        return os.path.exists(self._folder)

    def begin(self, stamp: str, staging: Iterable[str]) -> None:
        """Note the staging folders before they are made, so that none is ever left behind."""
        os.makedirs(self._folder, mode=0o700)
        self._entry = {"stamp": stamp, "staging": sorted(staging), "made": [], "files": {}}
        self._save()

    def back_up(self, edits: Mapping[str, Edit]) -> list[str]:
        """Copy what is about to be replaced or deleted. Gives the copies, to be flushed."""
        copies = []
        for path, edit in edits.items():
            if edit.old:
                write_new(self._backup(path), edit.old, PRIVATE)
                copies.append(self._backup(path))
        return copies

    def note_edits(self, edits: Mapping[str, Edit], made_folders: Iterable[str]) -> None:
        """From here on, files may move."""
        for path, edit in edits.items():
            mode = stat.S_IMODE(os.stat(path).st_mode) if edit.old else None
            self._entry["files"][path] = {
                "old": _state(edit.old),
                "new": _state(edit.new),
                "mode": mode,
            }
        self._entry["made"] = sorted(made_folders)
        self._save()

    def mark_done(self) -> None:
        """Every file is in place, so a kill from now on leaves the change standing."""
        replace_file(self._done, b"")

    def close(self) -> None:
        for folder in self._entry.get("staging", ()):
            shutil.rmtree(folder, ignore_errors=True)
        # The journal goes first. Without it, what is left of its folder means nothing.
        with suppress(FileNotFoundError):
            os.unlink(self._path)
        shutil.rmtree(self._folder, ignore_errors=True)

    def recover(self) -> list[Diagnostic]:
        """Clear up after a process that was killed, and say what that took."""
        self._entry = _FORMAT.read(self._path).get(self._top, {})
        notes = []
        if self._entry.get("files") and not os.path.exists(self._done):
            problem = f"an earlier change in {self._top} was interrupted, and has been undone"
            notes = [Diagnostic("recovered", "warning", problem), *self.undo()]
        self.close()
        return notes

    def undo(self, skip: Iterable[str] = ()) -> list[Diagnostic]:
        """Put back each file that is still as the change wrote it. Names those that are not.

        It is safe to repeat.
        """
        with suppress(FileNotFoundError):
            os.unlink(self._done)
        files = {path: states for path, states in self._entry["files"].items() if path not in skip}
        reader = FileReader()
        current = {path: _current_state(path, reader) for path in files}
        written = [path for path, states in files.items() if current[path] == states["new"]]
        # New files and folders go first, since an old one may need their place.
        for path in written:
            if files[path]["old"] is None:
                os.unlink(path)
        for folder in reversed(self._entry["made"]):
            with suppress(OSError):
                os.rmdir(folder)
        changed = [
            p for p, states in files.items() if current[p] not in (states["old"], states["new"])
        ]
        for path in written:
            if files[path]["old"] is not None and not self._put_back(path, files[path]["mode"]):
                changed.append(path)
        return [self._leave(path, has_backup=files[path]["old"] is not None) for path in changed]

    def _put_back(self, path: str, mode: int) -> bool:
        try:
            with open(self._backup(path), "rb") as backup:
                replace_file(path, backup.read(), mode)
        except (IsADirectoryError, NotADirectoryError, FileExistsError):
            return False  # Someone has put a folder there, or a file on the way there.
        return True

    def _leave(self, path: str, *, has_backup: bool) -> Diagnostic:
        problem = "this file was changed meanwhile, so it was left as it is"
        if has_backup:
            trash = trash_folder(self._environment, self._entry["stamp"])
            kept = os.path.join(trash, _key(path), os.path.basename(path))
            os.makedirs(os.path.dirname(kept), mode=0o700, exist_ok=True)
            shutil.copy(self._backup(path), kept)
            problem += f"; its earlier content is kept at {kept} {KEPT_FOR}"
        return Diagnostic("changed_meanwhile", "warning", problem, path)

    def _backup(self, path: str) -> str:
        return os.path.join(self._folder, _key(path))

    def _save(self) -> None:
        replace_file(self._path, _FORMAT.encode({self._top: self._entry}), PRIVATE)
        flush(os.path.dirname(self._folder))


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
