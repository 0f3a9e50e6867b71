"""Changes many files, all or nothing. If the process is killed, the next one undoes the rest."""

import os
import shutil
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from skillyard.errors import FileError, Place
from skillyard.formats.bundle import File
from skillyard.formats.shapes import TEXTS, list_of, record
from skillyard.system.bundles import read_file, write_new
from skillyard.system.locking import locked
from skillyard.system.paths import ancestors
from skillyard.system.stored import read_stored, write_stored
from skillyard.system.walk import Walk

_VERSION = 1
_JOURNAL = record("folders", "moves", folders=TEXTS, moves=list_of(TEXTS))


class Transaction:
    """Reads see the planned writes. `commit` refuses if a file has changed since it was read.

    `base` is where files are staged, and `state` holds the journal and the trash.
    """

    def __init__(self, base: str, state: str) -> None:
        self.base, self.writes = base, dict[str, File | None]()
        stamp = f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(3).hex()}"
        self.trash = os.path.join(state, "trash", stamp)
        self._staging = f".skillyard-{stamp}"
        self._journal = os.path.join(state, "transaction.json")
        self._seen: dict[str, File | None] = {}
        self._unlinked: set[str] = set()

    def read(self, path: str) -> File | None:
        if path in self.writes:
            return self.writes[path]
        if self._unlinked and not self._unlinked.isdisjoint(ancestors(path)):
            return None
        if path not in self._seen:
            self._seen[path] = read_file(path)
        return self._seen[path]

    def write(self, path: str, file: File | None) -> None:
        if self.read(path) != file:
            self.writes[path] = file

    def is_link(self, path: str) -> bool:
        return os.path.islink(path) and self._unlinked.isdisjoint(ancestors(path))

    def unlink(self, link: str) -> None:
        """Take a link away, so that what is written at its path does not go through it."""
        self._unlinked.add(link)
        self.writes[link] = None

    def commit(self, verify: Callable[[], None] = lambda: None) -> None:
        """`verify` sees the files in place, and undoes them by raising."""
        units = self._units()
        folders = {unit: self._staging_for(unit) for unit in units}
        journal: dict[str, Any] = {"folders": sorted(set(folders.values())), "moves": []}
        self._note(journal)
        try:
            moves = self._stage(units, folders)
            self._require_unchanged()
            self._note(journal := {**journal, "moves": moves})
            for source, target in moves:
                os.rename(source, target)
            verify()
        except BaseException:
            _undo(journal["moves"])
            self._finish(journal)
            raise
        self._finish(journal)
        self._prune()

    def recover(self) -> None:
        """Undo what a killed process left half done. It may have been edited since, so keep it."""
        for journal in read_stored(self._journal, "journal", _VERSION, _JOURNAL).values():
            _undo(journal["moves"])
            for number, folder in enumerate(filter(os.path.isdir, journal["folders"])):
                if journal["moves"]:
                    shutil.move(folder, os.path.join(self.trash, f"interrupted-{number}"))
            self._finish(journal)

    def _units(self) -> dict[str, dict[str, File]]:
        """What one rename puts in place: a file, or the topmost folder that is not there yet."""
        units: dict[str, dict[str, File]] = {}
        going = {path for path, file in self.writes.items() if file is None}
        going |= {path for path in self.writes if self._is_emptied_folder(path)}
        for path, file in self.writes.items():
            way = ancestors(path)
            links = (step for step in reversed(way) if step in going)
            absent = (step for step in reversed(way) if not os.path.lexists(step))
            files = units.setdefault(next(links, None) or next(absent, path), {})
            files |= {path: file} if file else {}
        for folder in {os.path.dirname(unit) for unit in units}:
            if not os.path.isdir(folder):
                raise FileError(
                    "name_taken",
                    "this stands where a folder must go",
                    Place(folder),
                    "move it away",
                )
        return units

    def _is_emptied_folder(self, path: str) -> bool:
        """Whether a file is to take the place of a folder, all of whose files are to go."""
        if not os.path.isdir(path) or not self._unlinked.isdisjoint(ancestors(path)):
            return False
        walk = Walk(path, follow_links=False)
        inside = [os.path.join(folder, name) for folder, _, names, _ in walk for name in names]
        if (
            walk.links
            or os.path.islink(path)
            or any(self.writes.get(file, True) for file in inside)
        ):
            raise FileError(
                "name_taken", "this stands where a file must go", Place(path), "move it away"
            )
        return True

    def _staging_for(self, unit: str) -> str:
        """Away from the folders that hosts search, unless a rename could not cross over."""
        folder = os.path.dirname(unit)
        is_near = os.stat(folder).st_dev == os.stat(self.base).st_dev
        return os.path.join(self.base if is_near else folder, self._staging)

    def _stage(
        self, units: Mapping[str, Mapping[str, File]], folders: Mapping[str, str]
    ) -> list[list[str]]:
        moves = []
        for number, (unit, files) in enumerate(units.items()):
            os.makedirs(folders[unit], mode=0o700, exist_ok=True)
            old, new = (os.path.join(folders[unit], f"{age}-{number}") for age in ("old", "new"))
            for path, file in files.items():
                write_new(new + path[len(unit) :], file)
            was = self._seen.get(unit)
            if was and unit in files and was.is_executable == files[unit].is_executable:
                shutil.copymode(unit, new)
            moves += [[unit, old]] * os.path.lexists(unit) + [[new, unit]] * bool(files)
        return moves

    def _require_unchanged(self) -> None:
        for path in self.writes.keys() & self._seen.keys() - self._unlinked:
            if read_file(path) != self._seen[path]:
                problem = "someone else changed this file meanwhile, so nothing was changed"
                raise FileError("changed_meanwhile", problem, Place(path), "run the command again")

    def _note(self, journal: dict[str, Any]) -> None:
        write_stored(self._journal, "journal", _VERSION, {"open": journal})

    def _finish(self, journal: dict[str, Any]) -> None:
        self._note({**journal, "moves": []})
        for folder in journal["folders"]:
            shutil.rmtree(folder, ignore_errors=True)
        os.unlink(self._journal)

    def _prune(self) -> None:
        for path in (path for path, file in self.writes.items() if file is None):
            with suppress(OSError):
                for folder in ancestors(os.path.dirname(path), self.base)[:-1]:
                    os.rmdir(folder)


def _undo(moves: list[list[str]]) -> None:
    """Safe to repeat, also after the staging folder has gone."""
    for source, target in reversed(moves):
        is_done = os.path.lexists(target) and not os.path.lexists(source)
        if is_done and os.path.isdir(os.path.dirname(source)):
            os.rename(target, source)


@contextmanager
def transaction(base: str, state: str, *, is_dry: bool) -> Iterator[Transaction]:
    """Hold the lock, with any earlier run cleared up. A dry run writes nothing at all."""
    opened = Transaction(base, state)
    if is_dry:
        yield opened
        return
    with locked(os.path.join(state, "transaction.lock")):
        opened.recover()
        yield opened
