"""Puts a change's files in place: all of them, or none."""

import os
import re
import stat
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress

from skillyard.core.changes.change import Change, Edit
from skillyard.core.changes.journal import Journal, staging_name
from skillyard.core.changes.moves import plan_moves
from skillyard.errors import SkillyardError
from skillyard.formats.differences import merge
from skillyard.records.skills import SKILL_FILE
from skillyard.system.bundles import read_file, write_new
from skillyard.system.paths import ancestors, is_within
from skillyard.system.writing import (
    ChangedMeanwhileError,
    flush,
    keep_owner,
    read_exactly,
    swap_text,
)

_FLUSHES_AT_ONCE = 16


class Transaction:
    """The caller holds the journal's lock."""

    def __init__(self, change: Change, journal: Journal) -> None:
        self._change = change
        self._journal = journal
        # A skill comes after the rule that holds it back, so that no kill leaves it open.
        self._moves = dict(sorted(plan_moves(change).items(), key=_brings_a_skill))
        self._staged = {
            target: os.path.join(self._staging_folder(target), str(number))
            for number, target in enumerate(self._moves)
        }

    def commit(self, confirm: Callable[[], None] | None) -> None:
        """`confirm` sees the files in place, and undoes them by raising."""
        staging = set(map(os.path.dirname, self._staged.values()))
        # Even an empty one lets the journal find a project that was moved after a kill.
        staging |= self._project_staging()
        staged = {
            path: self._staged[target] + path.removeprefix(target)
            for target, paths in self._moves.items()
            for path in paths
        }
        try:
            self._journal.begin(self._change.stamp, staging)
            _flush_all([*self._stage(staging, staged), *self._journal.back_up(self._change.edits)])
            require_unchanged(self._change)
            self._journal.note_edits(self._change.edits, staged, self._made_folders())
        except BaseException:
            self._journal.close()
            raise
        try:
            self._move()
            self._journal.mark_done()
            if confirm:
                confirm()
        except BaseException as error:
            # If this fails too, the journal stays, and the next change tries again.
            self._roll_back(error)
            self._journal.close()
            raise
        self._journal.close()
        for folder in sorted(self._change.emptied, reverse=True):
            with suppress(OSError):
                os.rmdir(folder)

    def _staging_folder(self, target: str) -> str:
        """Away from the folders that hosts search, unless a rename could not cross over."""
        environment = self._change.environment
        base = environment.project
        if not (is_within(target, base) and os.access(base, os.W_OK)):
            base = environment.own_folder("STATE")
        beside = os.path.dirname(target)
        if os.stat(base).st_dev != os.stat(beside).st_dev:
            base = beside
        return os.path.join(base, staging_name(self._change.stamp))

    def _project_staging(self) -> set[str]:
        project = self._change.environment.project
        if self._change.top != project or not os.access(project, os.W_OK):
            return set()
        return {os.path.join(project, staging_name(self._change.stamp))}

    def _stage(self, folders: Iterable[str], staged: Mapping[str, str]) -> list[str]:
        """Write every new file under a name of its own. Gives what has to be flushed."""
        for folder in folders:
            os.mkdir(folder, mode=0o700)
            # A kill may leave the folder behind for a while, and git must not pick it up.
            with open(os.path.join(folder, ".gitignore"), "x", encoding="ascii") as ignore:
                ignore.write("*\n")
        for path, edit in self._change.edits.items():
            if edit.new:
                _stage_file(staged[path], path, edit)
        return [*staged.values(), *set(map(os.path.dirname, staged.values()))]

    def _made_folders(self) -> set[str]:
        return {
            folder
            for target, paths in self._moves.items()
            for path in paths
            if path != target
            for folder in ancestors(os.path.dirname(path), target)
        }

    def _move(self) -> None:
        edits = self._change.edits
        deleted = [path for path, edit in edits.items() if edit.new is None]
        for path in deleted:
            _require_as_seen(path, edits[path])
            os.unlink(path)
        for target, staged in self._staged.items():
            if target in self._moves[target]:
                _make_room(target, edits[target])
            os.replace(staged, target)
        _flush_all({os.path.dirname(path) for path in (*deleted, *self._staged)})

    def _roll_back(self, error: BaseException) -> None:
        # A file that we never got to replace has no edit of ours to take out.
        replaced = [
            target for target, staged in self._staged.items() if not os.path.lexists(staged)
        ]
        edits = self._change.edits
        merged = [path for path in replaced if path in edits and _merge_back(path, edits[path])]
        left = self._journal.undo(skip=merged)
        if isinstance(error, SkillyardError) and not isinstance(error, ChangedMeanwhileError):
            error.diagnostics += left
            outcome = f", apart from {left[0].path}" if left else ""
            error.message += f"; the change was rolled back{outcome}"
            error.args = (error.message,)


def require_unchanged(change: Change) -> None:
    """Everything that the plan read must still be so."""
    if path := change.first_stale_path():
        raise ChangedMeanwhileError(path)


def _brings_a_skill(move: tuple[str, list[str]]) -> bool:
    _, paths = move
    return any(os.path.basename(path) == SKILL_FILE for path in paths)


def _require_as_seen(path: str, edit: Edit) -> None:
    """A last look, since putting many files in place takes a while."""
    if read_file(path) != edit.old:
        raise ChangedMeanwhileError(path)


def _make_room(path: str, edit: Edit) -> None:
    _require_as_seen(path, edit)
    # Where a file replaces a folder, that holds only empty folders by now.
    for folder, _, _ in os.walk(path, topdown=False):
        os.rmdir(folder)


def _stage_file(staged: str, path: str, edit: Edit) -> None:
    assert edit.new
    write_new(staged, edit.new)
    if edit.old is None:
        return
    # A file that is replaced keeps its owner and who may read it.
    status = os.stat(path)
    mode = stat.S_IMODE(status.st_mode)
    if edit.new.is_executable != edit.old.is_executable:
        readers_may_run = (mode & 0o444) >> 2
        mode = mode | readers_may_run if edit.new.is_executable else mode & ~0o111
    keep_owner(staged, status)
    os.chmod(staged, mode & edit.new.mask)


def _merge_back(path: str, edit: Edit) -> bool:
    """Take our edit out of a text that someone has edited further, if the two do not touch."""
    if not (edit.old and edit.new):
        return False
    old, new = (file.data.decode(errors="surrogateescape") for file in (edit.old, edit.new))
    with suppress(SkillyardError, OSError):
        current = read_exactly(path)
        if current is None or current in (old, new):
            return False
        restored = merge(*(re.findall(r"\w+|\W", text) for text in (new, old, current)))
        if restored is not None:
            swap_text(path, current, restored)
            return True
    return False


def _flush_all(paths: Iterable[str]) -> None:
    paths = list(paths)
    if len(paths) <= _FLUSHES_AT_ONCE:
        _flush_each(paths)
        return
    from concurrent.futures import ThreadPoolExecutor

    # The system joins flushes that wait together into one write.
    shares = (paths[start::_FLUSHES_AT_ONCE] for start in range(_FLUSHES_AT_ONCE))
    with ThreadPoolExecutor(_FLUSHES_AT_ONCE) as pool:
        list(pool.map(_flush_each, shares))  # Reading the results raises what a thread raised.


def _flush_each(paths: Iterable[str]) -> None:
    for path in paths:
        flush(path)
