"""Finds the skill files in one root, and reads each file's header only when it has changed."""

import os
from collections.abc import Iterator
from typing import Any

from skillyard.errors import Diagnostic, FileError
from skillyard.host import SKILL_FILE, Header, Host, Root, Scan
from skillyard.system.cache import Cache, Stamps
from skillyard.system.files import ancestors, read_text, read_with_status
from skillyard.system.walk import CLUTTER, Walk

# Plain tuples, so that the cache can hold them: headers by path, diagnostics, links.
Scanned = tuple[dict[str, tuple[str, str, str | None, str | None]], list[Any], list[str]]
# Why the host does not look in a folder, and what to do about it.
_Bar = tuple[str, str]
_MOVE_UP = "move its folder up into the skills folder"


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
        problems += [walk_problem(error) for error in walk.problems]
        return headers, [problem[:] for problem in problems], walk.links

    if root.is_download:  # There is one for each skill, and they would crowd out the cache.
        cache.used.append(stamps := Stamps())
        return compute(stamps, None)
    return cache.remembered(f"skills {host.id} {root.path} {root.scan}", compute)


def find_skill_files(walk: Walk, scan: Scan) -> tuple[list[str], list[Diagnostic]]:
    """The files that the host takes for skills, sorted, and the near misses around them."""
    found: list[str] = []
    near_misses: list[Diagnostic] = []
    skill_folders: set[str] = set()
    barred: dict[str, _Bar] = {}
    is_choosy = scan != Scan()
    for folder, depth, files, subfolders in walk:
        bar = barred.get(folder) if barred else None
        if SKILL_FILE in files:
            path = f"{folder}{os.sep}{SKILL_FILE}"
            skill_folders.add(folder)
            if bar:
                near_misses.append(
                    Diagnostic("folder_skipped", "warning", bar[0], path, help=bar[1])
                )
            else:
                found.append(path)
                bar = None if scan.nested else _inside(path, depth)
        elif depth == 0 and scan.flat_files:
            flat = (name for name in files if name.endswith(".md") and name[0] != ".")
            found += [os.path.join(folder, name) for name in flat]
        elif files and not bar and not _is_in_a_skill(folder, depth, skill_folders):
            near_misses += _misnamed(folder, files, depth)
        if subfolders and is_choosy:
            bars = {entry.path: bar or _bar(scan, entry.name, depth + 1) for entry in subfolders}
            barred.update((path, why) for path, why in bars.items() if why)
            # Barred folders are searched to report what is in them, but clutter is not worth it.
            subfolders[:] = [e for e in subfolders if not (bars[e.path] and e.name in CLUTTER)]
    return sorted(found), near_misses


def _is_in_a_skill(folder: str, depth: int, skill_folders: set[str]) -> bool:
    if folder.rpartition(os.sep)[0] in skill_folders:  # Much the commonest case.
        return True
    return depth > 1 and not skill_folders.isdisjoint(ancestors(folder))


def _inside(skill: str, depth: int) -> _Bar:
    if depth == 0:
        problem = f"the stray {skill} makes its whole folder one skill, which hides this one"
        return problem, "move the stray file into a folder of its own"
    return f"it lies inside the skill {skill}, where the host does not look", _MOVE_UP


def _bar(scan: Scan, name: str, depth: int) -> _Bar | None:
    if name in scan.skipped or (name[0] == "." and not scan.dot_folders):
        return f"the host does not enter the folder `{name}`", "rename that folder"
    return (
        (f"it lies too deep: the host stops at {scan.depth} folders", _MOVE_UP)
        if depth > scan.depth
        else None
    )


def _read_header(path: str, host: Host, stamps: Stamps) -> Header:
    try:
        data, status = read_with_status(path)
    except FileError:
        stamps.note(path)
        raise
    stamps.note(path, status)
    return host.read_header(data, path)


def _misnamed(folder: str, files: list[str], depth: int) -> Iterator[Diagnostic]:
    for name in files:
        path = os.path.join(folder, name)
        is_meant = name.lower().startswith("skill.md")
        if is_meant or (name.lower().endswith(".md") and _opens_like_a_skill(path)):
            home = folder if depth else os.path.splitext(path)[0]
            problem = f"the host reads only a file named exactly {SKILL_FILE}"
            help = f"rename it to {os.path.join(home, SKILL_FILE)}"
            yield Diagnostic(
                "file_name", "error" if is_meant else "warning", problem, path, help=help
            )


def _opens_like_a_skill(path: str) -> bool:
    try:
        head = read_text(path)[:4096]
    except FileError:
        return False
    return head.startswith("---") and "\ndescription:" in head


def walk_problem(error: FileError) -> Diagnostic:
    return error.diagnostic(severity="warning" if error.code.startswith("link_") else "error")
