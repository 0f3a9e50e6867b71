"""File globs with braces and `**`, bounded so that a pattern cannot search the whole disk."""

import os
from fnmatch import fnmatchcase

from skillyard import limits
from skillyard.errors import FileError, LimitError
from skillyard.system.walk import Walk


def glob_files(pattern: str, base: str, *, dot: bool) -> list[str]:
    """The files that match `pattern` from `base`, sorted. `dot` lets wildcards match dot names."""
    if any(f"{mark}(" in pattern for mark in "@!+*?"):
        help = "write it with `*`, `**` and `{a,b}`"
        raise FileError("not_evaluated", "Skillyard does not match `@(...)` groups", help=help)
    found: set[str] = set()
    for expanded in expand_braces(pattern.replace(os.sep, "/")):
        drive, rest = os.path.splitdrive(expanded)
        paths = {f"{drive}{os.sep}" if rest.startswith("/") else base}
        segments = [segment for segment in rest.split("/") if segment]
        for segment in [*segments, "*"] if segments[-1:] == ["**"] else segments:
            paths = _step(paths, segment, dot)
        found.update(filter(os.path.isfile, paths))
    return sorted(found)


def expand_braces(pattern: str) -> list[str]:
    if "{" not in pattern:
        return [pattern]
    import bracex

    try:
        return bracex.expand(pattern, keep_escapes=True)
    except (bracex.ExpansionLimitException, RecursionError):
        raise LimitError("the braces in this pattern expand to over 1,000 forms") from None


def _step(paths: set[str], segment: str, dot: bool) -> set[str]:
    if not set(segment) & set("*?["):
        return {os.path.normpath(os.path.join(path, segment)) for path in paths}
    reached: set[str] = set()
    for path in sorted(filter(os.path.isdir, paths)):
        if segment != "**":
            reached.update(_matches(path, segment, dot))
        elif path not in reached:
            reached.update(_folders_below(path, dot))
        if len(reached) > limits.GLOB_FOLDERS:
            raise LimitError(f"this pattern reaches more than {limits.GLOB_FOLDERS:,} paths")
    return reached


def _matches(folder: str, segment: str, dot: bool) -> list[str]:
    _, _, files, subfolders = next(iter(Walk(folder)))
    names = [*files, *(entry.name for entry in subfolders)]
    visible = names if dot or segment.startswith(".") else [n for n in names if n[0] != "."]
    pattern = segment.replace("[^", "[!")
    return [os.path.join(folder, name) for name in visible if fnmatchcase(name, pattern)]


def _folders_below(root: str, dot: bool) -> list[str]:
    folders = []
    for folder, _, _, subfolders in Walk(root, follow_links=False, limit=limits.GLOB_FOLDERS + 1):
        folders.append(folder)
        subfolders[:] = [entry for entry in subfolders if dot or entry.name[0] != "."]
    return folders
