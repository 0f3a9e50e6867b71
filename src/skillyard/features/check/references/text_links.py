"""Symbolic links that git checked out as files, each holding only the path that it led to."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from skillyard.core.view import View
from skillyard.errors import Diagnostic, FileError, Severity
from skillyard.records.skills import SKILL_FILE
from skillyard.system.files import Files
from skillyard.system.paths import ancestors, is_within

_LONGEST_TARGET = 1024
_HELP = "run `git config core.symlinks true` and check it out again, or commit a copy in its place"


def links_as_text(
    view: View, instructions: Iterable[str], is_wanted: Callable[[str], bool]
) -> Iterator[Diagnostic]:
    files = view.environment.files
    for path in filter(is_wanted, instructions):
        if target := _target(path, files):
            yield _finding(path, target, "warning", "the model gets only that name")
    for path in dict.fromkeys(filter(is_wanted, _among_skills(view))):
        if not (target := _target(path, files)):
            continue
        real = files.realpath(os.path.join(os.path.dirname(path), target))
        if _holds_skills(real, files) or os.path.basename(path) == SKILL_FILE:
            if any(is_within(files.realpath(f.location), real) for f in view.registry.files):
                yield _finding(path, target, "warning", "other hosts may not find what is there")
            else:
                yield _finding(path, target, "error", "the host loads no skill through it")
        elif files.is_folder(real):
            yield _finding(path, target, "warning", "the host finds nothing through it")


def _among_skills(view: View) -> Iterator[str]:
    """The files that stand where a skill, its folder or a folder of skills should."""
    files = view.environment.files
    # A host may take a link's text for the description.
    described = (file for file in view.registry.files if file.description)
    loaded = {file.location for file in described if " " in str(file.description)}
    for root in view.unchecked_setup.skills.roots:
        if root.off or root.owner or root.kind != "skill":
            continue
        if not files.is_folder(root.path):
            yield from filter(files.is_file, ancestors(root.path)[:2])
            continue
        with suppress(OSError):  # The search for skills reports it.
            for entry in list(files.entries(root.path)):
                path = f"{entry.path}{os.sep}{SKILL_FILE}" if entry.is_dir() else entry.path
                if path not in loaded:
                    yield path


def _holds_skills(folder: str, files: Files) -> bool:
    with suppress(OSError):
        names = ("", *files.names(folder))
        return any(files.is_file(os.path.join(folder, name, SKILL_FILE)) for name in names)
    return False


def _target(path: str, files: Files) -> str | None:
    try:
        text = files.text(path, _LONGEST_TARGET).strip()
    except FileError:
        return None
    if "\n" in text or not text.strip("./") or os.path.isabs(text):
        return None
    target = os.path.normpath(os.path.join(os.path.dirname(path), text))
    return text if target != path and files.exists(target) else None


def _finding(path: str, target: str, severity: Severity, effect: str) -> Diagnostic:
    problem = f"this link to `{target}` was checked out as a text file, so {effect}"
    return Diagnostic("link_as_text", severity, problem, path, help=_HELP)
