"""Opens a journal of format 1. That was one file for all projects, and listed renames."""

import os
import shutil
from contextlib import suppress

from skillyard.core.changes.trash import KEPT_FOR, trash_folder
from skillyard.errors import Diagnostic
from skillyard.formats.shapes import TEXTS, list_of, record
from skillyard.system.environment import Environment
from skillyard.system.stored import Format

_FORMAT = Format("journal", 1, record("folders", "moves", folders=TEXTS, moves=list_of(TEXTS)))


def is_open(environment: Environment, top: str) -> bool:
    journal = _FORMAT.read(_path(environment)).get("open", {})
    return top in map(os.path.dirname, journal.get("folders", ()))


def recover(environment: Environment, top: str) -> list[Diagnostic]:
    """Finish the change. It cannot be undone safely, since nothing says what was edited since."""
    if not is_open(environment, top):
        return []
    journal = _FORMAT.read(_path(environment))["open"]
    for source, target in journal["moves"]:
        if os.path.lexists(source) and not os.path.lexists(target):
            with suppress(FileNotFoundError):  # The user has deleted the folder that it was for.
                os.rename(source, target)
    notes = []
    for folder in filter(os.path.isdir, journal["folders"]):
        if journal["moves"]:
            kept = trash_folder(environment, os.path.basename(folder).removeprefix(".skillyard-"))
            shutil.move(folder, kept)
            os.utime(kept)
            problem = (
                f"an earlier change in {top} was interrupted, and has been finished; "
                f"the files that it replaced are kept at {kept} {KEPT_FOR}"
            )
            notes.append(Diagnostic("recovered", "warning", problem))
        else:
            shutil.rmtree(folder)
    os.unlink(_path(environment))
    return notes


def _path(environment: Environment) -> str:
    return os.path.join(environment.own_folder("STATE"), "transaction.json")
