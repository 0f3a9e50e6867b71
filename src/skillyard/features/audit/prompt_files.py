"""Finds the files from which a config takes a prompt, and decides which of them to read."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from skillyard.core.config.reader import Inclusion
from skillyard.core.view import View
from skillyard.errors import Diagnostic, SkillyardError
from skillyard.features.audit.contents import PROSE_EXTENSIONS
from skillyard.features.audit.gaps import gap, name_of
from skillyard.formats.tree import shown
from skillyard.records.items import Item
from skillyard.system.environment import Environment
from skillyard.system.privacy import private_files

_TRUST_HELP = "add --trust to review it, or run `skillyard trust`"


class PromptFiles(NamedTuple):
    paths: list[str]
    gaps: list[Diagnostic]


def prompt_files(item: Item, prompt: str, view: View) -> PromptFiles:
    """A finding quotes its file, so one that may hold a secret is a gap instead."""
    found = PromptFiles([], [])
    environment = view.environment
    subject = f"{name_of(item)} takes text from"
    for included in _inclusions(prompt, view):
        place = included.place
        path = environment.files.realpath(included.path)
        is_outside = environment.leaves(view.reader.project_folder(place), path)
        if is_outside and not view.quoting.is_trusted:
            found.gaps.append(gap(f"{subject} a file outside the project", place, _TRUST_HELP))
        elif os.path.splitext(path)[1].removeprefix(".").lower() not in PROSE_EXTENSIONS:
            found.gaps.append(gap(f"{subject} a file that is not Markdown or `.txt`", place))
        elif _may_be_private(path, environment):
            found.gaps.append(gap(f"{subject} a private file", place))
        else:
            found.paths.append(path)
    return found


def _inclusions(prompt: str, view: View) -> Iterator[Inclusion]:
    for included in view.reader.inclusions:
        # Two configs may write the same reference, and mean different files.
        if included.written in shown(prompt) and included.text.strip() in prompt:
            yield included


def _may_be_private(path: str, environment: Environment) -> bool:
    try:
        return bool(private_files({os.path.dirname(path): [path]}, None, environment))
    except SkillyardError:
        return True  # Git cannot say, and the rest of the audit can still go on.
