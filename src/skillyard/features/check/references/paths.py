"""The paths that a text quotes, and that are nowhere in the project."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from skillyard.errors import Diagnostic
from skillyard.features.check.references.documents import Document, Suspect
from skillyard.features.check.references.project import Project
from skillyard.features.check.references.quotes import Quote
from skillyard.features.check.references.wording import Wording, is_placeholder
from skillyard.system.paths import ancestors

# `src/app.ts`, perhaps with `:12`, `#L12` or `::test_name`.
_PATH = re.compile(r"(?P<path>[\w.][\w.-]*(?:/[\w.-]+)*/?)(?:[:#][\w:.,-]*)?", re.ASCII)
_EXTENSION = re.compile(r"\.[a-z][a-z0-9]{0,5}$")
_RUNNERS = {"bash", "sh", "source", "node", "tsx", "bun", "python", "python3", "cd", "cat"}
# Made by a tool, whether or not the project's own ignore files say so.
_MADE = {".git", "node_modules", "dist", "build", "out", "target", "coverage", "tmp", "temp"}
_MADE |= {".venv", "venv", "generated", "logs", "vendor"}
_PERSONAL = re.compile(r"[./]local\b|(?:^|/)\.env\b")
_USUAL_FOLDERS = ("src", "docs", "scripts")


class _Mention(NamedTuple):
    """`is_firm` if the text needs the path to be there. A command's argument may be its output."""

    path: str
    quote: Quote
    is_firm: bool


def missing_paths(document: Document, project: Project) -> Iterator[Suspect]:
    by_path: dict[str, list[_Mention]] = {}
    for mention in _mentions(document):
        by_path.setdefault(mention.path, []).append(mention)
    if not by_path:
        return
    bases = _bases(document, project)
    unplaced = [path for path in by_path if not _is_in_place(path, bases, project)]
    ours = {path for path in unplaced if _could_be_ours(path, bases, project)}
    if not ours:
        return  # To look further takes a walk of the project.
    absent = [path for path in unplaced if not _is_elsewhere(path, bases, project)]
    missing = [path for path in absent if path in ours]
    if not missing or not project.is_whole:
        return
    found = len(by_path) - len(absent)
    is_about_project = document.speaks_of_project(found, len(missing))
    for path in missing:
        mentions = by_path[path]
        wordings = [Wording(document.lines, mention.quote.line) for mention in mentions]
        if any(wording.says_absent for wording in wordings):
            continue
        is_sure = (
            any(mention.is_firm for mention in mentions)
            and (
                _is_bundled(path, document, project)
                or (is_about_project and _is_anchored(path, bases, project))
            )
            and not any(wording.leaves_doubt for wording in wordings)
        )
        problem = f"`{path}` does not exist"
        line = mentions[0].quote.line
        help = "correct the path, or take it out"
        finding = Diagnostic("path_stale", "warning", problem, document.path, line, help=help)
        if places := list(filter(project.holds, (_joined(base, path) for base in bases))):
            nearby = document.lines[max(line - 2, 0) : line + 1]
            yield Suspect(finding, places, needs_proof=not is_sure, nearby_lines=nearby)


def _mentions(document: Document) -> Iterator[_Mention]:
    for quote in document.quotes:
        if quote.folder:
            continue
        words = quote.words
        for index, word in enumerate(words):
            if "/" not in word or not (match := _PATH.fullmatch(word)):
                continue
            path = match["path"]
            if "/" not in path.removeprefix("./").rstrip("/"):
                continue  # `tests/` could be in any project, and `./app` is often an import.
            if not _MADE.isdisjoint(path.split("/")) or _PERSONAL.search(path):
                continue
            is_alone = quote.is_span and len(words) == 1
            is_run = path.startswith("./") if index == 0 else index == 1 and words[0] in _RUNNERS
            # A bare name at the start of a sample's line is a tree drawing, or output.
            if is_alone or is_run or (index and words[0][0].isalpha()):
                yield _Mention(path, quote, is_firm=is_alone or is_run)


def _bases(document: Document, project: Project) -> list[str]:
    own = filter(project.holds, document.folders)
    return list(dict.fromkeys(above for folder in own for above in ancestors(folder, project.top)))


def _joined(base: str, path: str) -> str:
    return os.path.normpath(os.path.join(base, path))


def _is_in_place(path: str, bases: list[str], project: Project) -> bool:
    return any(project.files.is_taken(_joined(base, path)) for base in reversed(bases))


def _is_elsewhere(path: str, bases: list[str], project: Project) -> bool:
    if any(project.in_other_case(_joined(base, path)) for base in bases):
        return False
    ending = re.sub(r"^(?:\.\.?/)+", "", path)
    # TypeScript imports `x.ts` as `x.js`.
    return bool(project.ending_in(re.sub(r"\.js$", "", ending)))


def _has_form(path: str) -> bool:
    """Unlike `async/await` or `tools/list`."""
    return path.endswith("/") or bool(_EXTENSION.search(path))


def _first_folder(path: str) -> str:
    return path.removeprefix("./").partition("/")[0]


def _could_be_ours(path: str, bases: list[str], project: Project) -> bool:
    if is_placeholder(path):
        return False
    starts = (os.path.join(base, _first_folder(path)) for base in bases)
    return _has_form(path) or any(map(project.files.is_folder, starts))


def _is_anchored(path: str, bases: list[str], project: Project) -> bool:
    """Whether it starts in one of the project's folders, and stays out of any submodule."""
    if path.startswith("..") or not _has_form(path):
        return False
    # No one works in the folder that holds a host's rules, so no path starts there.
    for base in (base for base in bases if os.sep + "." not in base.removeprefix(project.top)):
        way = ancestors(os.path.dirname(_joined(base, path)), base)
        nearest = next(filter(project.files.is_taken, way), base)
        if nearest != base and project.folders.get(nearest):
            return True
    return _first_folder(path) in _USUAL_FOLDERS and not project.named(_first_folder(path))


def _is_bundled(path: str, document: Document, project: Project) -> bool:
    """Whether it names one of a skill's own references."""
    is_reference = document.kind == "skill" and _first_folder(path) == "references"
    folder = os.path.join(document.folders[0], "references")
    return is_reference and _has_form(path) and project.files.is_folder(folder)
