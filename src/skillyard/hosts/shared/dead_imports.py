"""Tells an `@path` import that loads nothing from `@someone`, `@scope/package` and a decorator."""

import os
import re
from contextlib import suppress

from skillyard.core.instructions import InstructionNotes
from skillyard.errors import Diagnostic, FileError
from skillyard.system.files import Files

_PATH = r"[\w.][\w./-]*\.\w+"
_DOCUMENT = r"(?i).+\.(?:md|mdx|mdc|txt|rst)|[^/]+\.(?:json|toml|ya?ml)"
# A file that each person may or may not have, one that an install brings, and an example.
_NEED_NOT_EXIST = r"(?i)\b(?:local|personal|private|node_modules|path/to|file(?:name)?\.\w+$)"


def note_if_dead(name: str, importer: str, files: Files, notes: InstructionNotes) -> None:
    folder = os.path.dirname(importer)
    target = os.path.normpath(os.path.join(folder, name))
    if files.exists(target) or not _is_meant_as_import(name.rstrip(".,;:!?)"), folder, files):
        return
    problem = f"`@{name}` imports nothing: there is no such file"
    help = "correct the path, which starts at this file's folder, or put it in backticks"
    line = _line_of(f"@{name}", importer, files)
    notes.add(Diagnostic("import_dead", "warning", problem, importer, line, help=help))


def _is_meant_as_import(name: str, folder: str, files: Files) -> bool:
    if not re.fullmatch(_PATH, name) or re.search(_NEED_NOT_EXIST, name):
        return False
    first, slash, _ = name.partition("/")
    starts_at_a_folder = bool(slash) and files.is_folder(os.path.join(folder, first))
    return starts_at_a_folder or bool(re.fullmatch(_DOCUMENT, name))


def _line_of(text: str, path: str, files: Files) -> int | None:
    with suppress(FileError):
        whole = files.text(path)
        if found := re.search(f"(?<!`){re.escape(text)}", whole):
            return whole.count("\n", 0, found.start()) + 1
    return None
