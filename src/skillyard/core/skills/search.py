"""Walks one root as a host would, for the files that it takes for skills and the near misses."""

import os
from collections.abc import Callable, Iterable
from typing import NamedTuple

from skillyard.errors import Diagnostic, FileError, Severity
from skillyard.records.skills import SKILL_FILE, Scan
from skillyard.system.files import Entry
from skillyard.system.paths import ancestors
from skillyard.system.walk import CLUTTER, Walk

_MOVE_UP = "move its folder up into the skills folder"
_OTHER_KINDS = {"agents", "commands"}
_HEAD_CHARS = 4096
# Given a folder, it takes out the names and subfolders that a host passes over, and says why.
Sifter = Callable[[str, list[str], list[Entry]], Iterable[Diagnostic]]


class _Barrier(NamedTuple):
    """Why the host does not look at a place, and what to do about it."""

    reason: str
    help: str


class SkillSearch:
    """`paths` are the skill files, sorted. `accompanied` are the folders that have companions."""

    def __init__(self, walk: Walk, scan: Scan, sifter: Sifter | None = None) -> None:
        self.paths: list[str] = []
        self.near_misses: list[Diagnostic] = []
        self.accompanied: list[str] = []
        self._walk = walk
        self._scan = scan
        self._skill_folders: set[str] = set()
        self._barriers: dict[str, _Barrier] = {}
        # The root itself is the first folder that counts.
        self._folders_entered = 1
        is_limited = scan != Scan()
        if scan.only_file:
            self.paths.append(os.path.join(walk.root, scan.only_file))
            return
        for folder, depth, names, subfolders in walk:
            if sifter and folder not in self._barriers:
                self.near_misses += sifter(folder, names, subfolders)
            if depth == 0:
                subfolders[:] = [entry for entry in subfolders if entry.name not in scan.reserved]
            barrier = self._visit(folder, depth, names)
            if subfolders and is_limited:
                self._limit(folder, depth, subfolders, barrier)
        self.paths.sort()
        # A disk lists a folder in any order, and a report must not depend on that.
        self.near_misses.sort(key=lambda found: found.path or "")

    def _visit(self, folder: str, depth: int, names: list[str]) -> _Barrier | None:
        """Take the skills in one folder. Gives what keeps the host out of its subfolders."""
        scan = self._scan
        barrier = self._barriers.get(folder)
        if scan.every_file:
            taken = [SKILL_FILE] if SKILL_FILE in names else names
            self.paths += [os.path.join(folder, name) for name in taken if name.endswith(".md")]
        elif SKILL_FILE in names:
            return self._visit_skill(folder, depth, barrier)
        elif not barrier and (scan.flat_files_below if depth else scan.flat_files):
            flat = (name for name in names if name.endswith(".md") and not name.startswith("."))
            self.paths += [os.path.join(folder, name) for name in flat]
        elif names and not barrier and not self._is_in_a_skill(folder, depth):
            for name in names:
                self._note_if_misnamed(folder, name, depth)
        return barrier

    def _visit_skill(self, folder: str, depth: int, barrier: _Barrier | None) -> _Barrier | None:
        path = f"{folder}{os.sep}{SKILL_FILE}"
        self._skill_folders.add(folder)
        if refusal := barrier or self._refusal(path, depth):
            self._note_skipped(path, refusal)
            return barrier
        self.paths.append(path)
        return None if self._scan.nested else _inside_skill(path, depth)

    def _refusal(self, path: str, depth: int) -> _Barrier | None:
        if depth < self._scan.least_depth:
            reason = "the host reads no skill at the top of the folder"
            return _Barrier(reason, "give it a folder of its own")
        if not self._scan.linked_files and self._walk.files.is_link(path):
            reason = f"the host does not follow a {SKILL_FILE} that is a link"
            return _Barrier(reason, "link its folder instead")
        return None

    def _limit(
        self, folder: str, depth: int, subfolders: list[Entry], inherited: _Barrier | None
    ) -> None:
        """Note which subfolders the host stays out of. We still look there, to report on them."""
        entered = []
        for entry in subfolders:
            if barrier := inherited or _barrier_at(entry.name, depth + 1, self._scan):
                self._barriers[entry.path] = barrier
            else:
                entered.append(entry.path)
        if any(entry.name in self._scan.companions for entry in subfolders):
            self.accompanied.append(folder)
        beyond = self._beyond_most_folders(entered)
        subfolders[:] = [
            entry
            for entry in subfolders
            if entry.path not in beyond
            and not (entry.name in CLUTTER and entry.path in self._barriers)
        ]

    def _beyond_most_folders(self, entered: list[str]) -> set[str]:
        most = self._scan.most_folders
        if most is None:
            return set()
        room = most - self._folders_entered
        self._folders_entered += len(entered)
        beyond = set(sorted(entered)[max(room, 0) :])
        if beyond and room >= 0:
            reason = f"the host stops after {most:,} folders here, and misses any skill beyond"
            self._note_skipped(self._walk.root, _Barrier(reason, "move some to another root"))
        return beyond

    def _note_skipped(self, path: str, barrier: _Barrier) -> None:
        found = Diagnostic("folder_skipped", "warning", barrier.reason, path, help=barrier.help)
        self.near_misses.append(found)

    def _is_in_a_skill(self, folder: str, depth: int) -> bool:
        if folder.rpartition(os.sep)[0] in self._skill_folders:  # Much the commonest case.
            return True
        return depth > 1 and not self._skill_folders.isdisjoint(ancestors(folder))

    def _note_if_misnamed(self, folder: str, name: str, depth: int) -> None:
        path = os.path.join(folder, name)
        severity: Severity
        if name.lower().startswith("skill.md"):
            severity = "error"
        elif depth > 1 and not _OTHER_KINDS.isdisjoint(folder.split(os.sep)[1 - depth :]):
            return  # A plugin's commands and subagents open like skills too.
        elif name.lower().endswith(".md") and self._opens_like_a_skill(path, depth):
            severity = "warning"
        else:
            return
        home = folder if depth else os.path.splitext(path)[0]
        problem = f"the host reads only a file named exactly {SKILL_FILE}"
        help = f"rename it to {os.path.join(home, SKILL_FILE)}"
        self.near_misses.append(Diagnostic("file_name", severity, problem, path, help=help))

    def _opens_like_a_skill(self, path: str, depth: int) -> bool:
        try:
            head = self._walk.files.text(path)[:_HEAD_CHARS]
        except FileError:
            return False
        # A page of documentation has a description too, but a title in place of a name.
        is_page = "\nname:" not in head and (depth > 1 or "\ntitle:" in head)
        return head.startswith("---") and "\ndescription:" in head and not is_page


def _inside_skill(skill: str, depth: int) -> _Barrier:
    if depth == 0:
        reason = f"the stray {skill} makes its whole folder one skill, which hides this one"
        return _Barrier(reason, "move the stray file into a folder of its own")
    return _Barrier(f"it lies inside the skill {skill}, where the host does not look", _MOVE_UP)


def _barrier_at(name: str, depth: int, scan: Scan) -> _Barrier | None:
    if name in scan.skipped or (name.startswith(".") and not scan.dot_folders):
        return _Barrier(f"the host does not enter the folder `{name}`", "rename that folder")
    if depth > scan.depth:
        return _Barrier(f"it lies too deep: the host stops at {scan.depth} folders", _MOVE_UP)
    return None


def walk_problem(error: FileError) -> Diagnostic:
    return error.diagnostic(severity="warning" if error.code.startswith("link_") else "error")
