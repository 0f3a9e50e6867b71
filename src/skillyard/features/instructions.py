"""The instructions that arrive later in a conversation: nested files, and rules for some paths."""

import os
from typing import NamedTuple

from skillyard.core.instructions import InstructionFile
from skillyard.core.later import read_later
from skillyard.errors import Diagnostic
from skillyard.features.unrun import unrun_plugins
from skillyard.records.instructions import Trigger
from skillyard.records.scope import Scope
from skillyard.workspace import Workspace


class LaterInstruction(NamedTuple):
    """A file that arrives once the model reads a file in `folder` that matches `paths`, if any.

    `when` says the same in words.
    """

    source: str
    scope: Scope
    tokens: int
    when: str
    folder: str
    paths: tuple[str, ...]


class LaterInstructions(NamedTuple):
    """`complete` is false if a folder was not searched. `diagnostics` then says which."""

    files: tuple[LaterInstruction, ...]
    complete: bool
    diagnostics: tuple[Diagnostic, ...]


def later_instructions(workspace: Workspace) -> LaterInstructions:
    """The files that the host sends only once the model reads a certain file, and when.

    This searches the folders below the working folder, apart from links and installed packages.
    The diagnostics also cover the files that are sent at the start.
    """
    view = workspace.view
    cwd = workspace.environment.cwd
    files, notes = read_later(view.setup.instructions, workspace.environment, view.instructions)
    records = sorted((_record(file, cwd) for file in files), key=lambda record: record.folder)
    diagnostics = (*notes, *unrun_plugins(workspace))
    complete = not any(note.is_gap for note in diagnostics)
    return LaterInstructions(tuple(records), complete, diagnostics)


def _record(file: InstructionFile, cwd: str) -> LaterInstruction:
    trigger = file.source.when or Trigger(cwd)
    location, scope, tokens = file.record
    when = _in_words(trigger, cwd)
    return LaterInstruction(location, scope, tokens, when, trigger.folder, trigger.patterns)


def _in_words(trigger: Trigger, cwd: str) -> str:
    words = ["a file"]
    if trigger.folder != cwd:
        words.append(f"in {os.path.relpath(trigger.folder, cwd)}{os.sep}")
    if trigger.patterns:
        words.append(f"matching {' or '.join(trigger.patterns)}")
    return " ".join([*words, "is read"])
