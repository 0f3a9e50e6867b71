"""Finds the skill files in one root, and reads each file's header only when it has changed."""

import os
from collections.abc import Iterator
from typing import Any

from skillyard.errors import Diagnostic, FileError, Place
from skillyard.host import SKILL_FILE, Header, Host, Root, Scan
from skillyard.system.cache import Cache, Stamps
from skillyard.system.files import ancestors, read_with_status
from skillyard.system.walk import Walk

# Plain tuples, so that the cache can hold them: headers by path, diagnostics, links.
Scanned = tuple[dict[str, tuple[str, str, str | None, str | None]], list[Any], list[str]]


def scan_root(root: Root, host: Host, cache: Cache) -> Scanned:
    def compute(stamps: Stamps, earlier: Scanned | None) -> Scanned:
        # Stamping the folders adds a tenth to a scan, and a one-off run never gains from it.
        stamps.are_complete = earlier is not None
        walk = Walk(root.path, stamps if earlier else None)
        paths, problems = find_skill_files(walk, root.scan)
        headers = {}
        for path in paths:
            if earlier and path in earlier[0] and stamps.is_unchanged(path):
                headers[path] = earlier[0][path]
                continue
            try:
                headers[path] = _read_header(path, host, stamps)[:]
            except FileError as error:
                problems.append(error.diagnostic(path))
        problems += [_walk_problem(error) for error in walk.problems]
        return headers, [problem[:] for problem in problems], walk.links

    return cache.remembered(f"skills {host.id} {root.path} {root.scan}", compute)


def find_skill_files(walk: Walk, scan: Scan) -> tuple[list[str], list[Diagnostic]]:
    """The files that the host takes for skills, sorted, and the near misses beside them."""
    found: list[str] = []
    skill_folders: set[str] = set()
    near_misses: list[Diagnostic] = []
    is_choosy = bool(scan.skipped) or not scan.dot_folders
    for folder, depth, files, subfolders in walk:
        if SKILL_FILE in files:
            found.append(f"{folder}{os.sep}{SKILL_FILE}")
            skill_folders.add(folder)
            if not scan.nested:
                near_misses += _hidden_by_stray(folder, subfolders) if depth == 0 else []
                subfolders.clear()
        elif depth == 0 and scan.flat_files:
            flat = (name for name in files if name.endswith(".md") and name[0] != ".")
            found += [os.path.join(folder, name) for name in flat]
        elif "skill.md" in "/".join(files).lower() and skill_folders.isdisjoint(ancestors(folder)):
            near_misses += _misnamed(folder, files)
        if depth >= scan.depth:
            subfolders.clear()
        elif subfolders and is_choosy:
            subfolders[:] = [entry for entry in subfolders if enters(scan, entry.name)]
    return sorted(found), near_misses


def enters(scan: Scan, name: str) -> bool:
    return name not in scan.skipped and (scan.dot_folders or name[0] != ".")


def _read_header(path: str, host: Host, stamps: Stamps) -> Header:
    try:
        data, status = read_with_status(path)
    except FileError:
        stamps.note(path)
        raise
    stamps.note(path, status)
    return host.read_header(data, path)


def _misnamed(folder: str, files: list[str]) -> Iterator[Diagnostic]:
    for name in files:
        if name.lower() in ("skill.md", "skill.md.txt", "skill.md.md"):
            problem = f"the host reads only a file named exactly {SKILL_FILE}"
            place = Place(os.path.join(folder, name))
            yield Diagnostic("file_name", "error", problem, *place, f"rename it to {SKILL_FILE}")


def _hidden_by_stray(root: str, subfolders: list[os.DirEntry[str]]) -> list[Diagnostic]:
    count = sum(os.path.exists(os.path.join(entry, SKILL_FILE)) for entry in subfolders)
    problem = f"this file makes the whole folder one skill, which hides the {count} below it"
    place, help = Place(os.path.join(root, SKILL_FILE)), "move it into a folder of its own"
    return [Diagnostic("hides_skills", "error", problem, *place, help)] if count else []


def _walk_problem(error: FileError) -> Diagnostic:
    return error.diagnostic(severity="warning" if error.code.startswith("link_") else "error")
