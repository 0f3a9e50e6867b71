"""Finds the skill files in one root, and reads each file's header only when it has changed."""

import math
import os
from collections.abc import Iterator
from typing import Any

from skillyard.core.host import Header, Host, Root, Scan
from skillyard.errors import Diagnostic, FileError
from skillyard.records.skills import SKILL_FILE
from skillyard.system.cache import Cache
from skillyard.system.files import read_text, read_with_status
from skillyard.system.paths import ancestors
from skillyard.system.stamps import Stamps
from skillyard.system.walk import CLUTTER, Walk

# Plain tuples, so that the cache can hold them: headers by path, diagnostics, links, and the
# headers that other files add or change.
Headers = dict[str, tuple[str, str, str | None, str | None]]
Scanned = tuple[Headers, list[Any], list[str], Headers]
# Why the host does not look in a folder, and what to do about it.
_Bar = tuple[str, str]
_MOVE_UP = "move its folder up into the skills folder"


def scan_root(root: Root, host: Host, cache: Cache) -> Scanned:
    def compute(stamps: Stamps, earlier: Scanned | None) -> Scanned:
        # Stamping the folders adds a tenth to a scan, and a one-off run never gains from it.
        stamps.are_complete = earlier is not None
        walk = Walk(root.path, stamps=stamps if earlier else None)
        accompanied: list[str] = []
        paths, problems = find_skill_files(walk, root.scan, accompanied)
        headers: Headers = {}
        faulty = {problem[3] for problem in earlier[1]} if earlier else ()
        for path in paths:
            if earlier and path in earlier[0] and path not in faulty and stamps.is_unchanged(path):
                headers[path] = earlier[0][path]
                continue
            try:
                header = _read_header(path, root, host, stamps)
                headers[path] = header[:4]
                problems += [header.fault.diagnostic(path)] if header.fault else []
            except FileError as error:
                problems.append(error.diagnostic(path))
        amended: Headers = {}

        def exists(path: str) -> bool:
            stamps.note(path)
            return os.path.exists(path)

        if host.read_companions and root.scan.companions:
            own = {path: Header(*header) for path, header in headers.items()}
            amended = {
                p: h[:4] for p, h in host.read_companions(root, accompanied, own, exists).items()
            }
        problems = [p for p in problems if p.path in headers or p.path not in amended]
        problems += [walk_problem(error) for error in walk.problems]
        return headers, [problem[:] for problem in problems], walk.links, amended

    if root.is_download:  # There is one for each skill, and they would crowd out the cache.
        cache.used.append(stamps := Stamps())
        return compute(stamps, None)
    return cache.remembered(f"skills {host.id} {root.path} {root.scan}", compute)


def find_skill_files(
    walk: Walk, scan: Scan, accompanied: list[str] | None = None
) -> tuple[list[str], list[Diagnostic]]:
    """The files that the host takes for skills, sorted, and the near misses around them."""
    found: list[str] = []
    near_misses: list[Diagnostic] = []
    skill_folders: set[str] = set()
    barred: dict[str, _Bar] = {}
    is_choosy, room = scan != Scan(), (scan.most_folders or math.inf) - 1
    for folder, depth, files, subfolders in walk:
        bar = barred.get(folder) if barred else None
        if scan.every_file:
            names = [SKILL_FILE] if SKILL_FILE in files else files
            found += [os.path.join(folder, name) for name in names if name.endswith(".md")]
        elif SKILL_FILE in files:
            path = f"{folder}{os.sep}{SKILL_FILE}"
            skill_folders.add(folder)
            if unfit := bar or (_unfit(scan, path, depth) if is_choosy else None):
                near_misses.append(
                    Diagnostic("folder_skipped", "warning", unfit[0], path, help=unfit[1])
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
            if accompanied is not None and any(e.name in scan.companions for e in subfolders):
                accompanied.append(folder)
            if scan.most_folders:
                entered = sorted(path for path, why in bars.items() if not why)
                beyond = set(entered[max(int(room), 0) :])
                subfolders[:] = [entry for entry in subfolders if entry.path not in beyond]
                near_misses += [_too_many(scan, walk.root)] * (room >= 0 and bool(beyond))
                room -= len(entered)
    return sorted(found), near_misses


def _unfit(scan: Scan, path: str, depth: int) -> _Bar | None:
    if depth < scan.least_depth:
        return "the host reads no skill at the top of the folder", "give it a folder of its own"
    if not scan.linked_files and os.path.islink(path):
        return f"the host does not follow a {SKILL_FILE} that is a link", "link its folder instead"
    return None


def _too_many(scan: Scan, root: str) -> Diagnostic:
    problem = (
        f"the host stops after {scan.most_folders:,} folders here, and misses any skill beyond"
    )
    return Diagnostic("folder_skipped", "warning", problem, root, help="move some to another root")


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


def _read_header(path: str, root: Root, host: Host, stamps: Stamps) -> Header:
    try:
        data, status = read_with_status(path)
    except FileError:
        stamps.note(path)
        raise
    stamps.note(path, status)
    header = host.read_header(data, path)
    if not root.scan.every_file:
        return header
    id = (
        path[len(root.path) + 1 :]
        .removesuffix(os.sep + SKILL_FILE)
        .removesuffix(".md")
        .replace(os.sep, ":")
    )
    return header._replace(id=id, name=id)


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
