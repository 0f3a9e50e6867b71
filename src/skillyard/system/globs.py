"""File globs with braces and `**`, bounded so that a pattern cannot search the whole disk."""

import os
from fnmatch import fnmatchcase

from skillyard import limits
from skillyard.errors import FileError, LimitError
from skillyard.system.files import Files
from skillyard.system.walk import Walk


def glob_files(pattern: str, base: str, files: Files, *, dot: bool) -> list[str]:
    """The files that match `pattern` from `base`, sorted. `dot` lets wildcards match dot names."""
    return list(filter(files.is_file, glob_paths(pattern, base, files, dot=dot)))


def glob_paths(pattern: str, base: str, files: Files, *, dot: bool) -> list[str]:
    """Like `glob_files`, with the folders that match too."""
    if any(f"{mark}(" in pattern for mark in "@!+*?"):
        help = "write it with `*`, `**` and `{a,b}`"
        raise FileError("not_evaluated", "Skillyard does not match `@(...)` groups", help=help)
    found: set[str] = set()
    for expanded in expand_braces(pattern.replace(os.sep, "/")):
        drive, rest = os.path.splitdrive(expanded)
        paths = {f"{drive}{os.sep}" if rest.startswith("/") else base}
        segments = [segment for segment in rest.split("/") if segment]
        if segments and segments[-1] == "**":
            segments.append("*")
        for segment in segments:
            paths = _step(paths, segment, files, dot)
        found.update(filter(files.exists, paths))
    return sorted(found)


def expand_braces(pattern: str) -> list[str]:
    if "{" not in pattern:
        return [pattern]
    import bracex

    try:
        return bracex.expand(pattern, keep_escapes=True)
    except (bracex.ExpansionLimitException, RecursionError):
        raise LimitError("the braces in this pattern expand to over 1,000 forms") from None


def _step(paths: set[str], segment: str, files: Files, dot: bool) -> set[str]:
    """The paths that one more segment of the pattern leads to."""
    if set(segment).isdisjoint("*?["):
        return {os.path.normpath(os.path.join(path, segment)) for path in paths}
    reached: set[str] = set()
    for folder in sorted(filter(files.is_folder, paths)):
        if segment != "**":
            reached.update(_matches(folder, segment, files, dot))
        elif folder not in reached:
            reached.update(_folders_below(folder, files, dot))
        if len(reached) > limits.GLOB_FOLDERS:
            raise LimitError(f"this pattern reaches more than {limits.GLOB_FOLDERS:,} paths")
    return reached


def _matches(folder: str, segment: str, files: Files, dot: bool) -> list[str]:
    _, _, names, subfolders = next(iter(Walk(folder, files)))
    names += [entry.name for entry in subfolders]
    if not dot and not segment.startswith("."):
        names = [name for name in names if not name.startswith(".")]
    pattern = segment.replace("[^", "[!")
    return [os.path.join(folder, name) for name in names if fnmatchcase(name, pattern)]


def _folders_below(root: str, files: Files, dot: bool) -> list[str]:
    folders = []
    walk = Walk(root, files, follow_links=False, limit=limits.GLOB_FOLDERS + 1)
    for folder, _, _, subfolders in walk:
        folders.append(folder)
        if not dot:
            subfolders[:] = [entry for entry in subfolders if not entry.name.startswith(".")]
    return folders
