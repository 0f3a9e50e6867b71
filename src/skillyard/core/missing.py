"""Looks wherever a user may have put a skill, and says why the host does not load it there."""

import os
import re
from collections.abc import Iterator

from skillyard import limits
from skillyard.core.view import View
from skillyard.errors import Diagnostic, FileError
from skillyard.formats import frontmatter
from skillyard.records.skills import SKILL_FILE, Root
from skillyard.system.paths import ancestors, is_within
from skillyard.system.walk import CLUTTER, Walk

_SKILL_FOLDERS = ("skills", "skill", "Skills")
_NAME_LINE = r"""(?m)^\W*name:\s*["']?{}["']?\s*$"""
_HEAD_CHARS = 4096


class MissingSkill:
    """The search for one id that the host does not register."""

    def __init__(self, view: View, id: str) -> None:
        self._id = id
        self._title = view.host.title
        self._roots = view.setup.skills.roots
        self._registry = view.registry
        self._environment = view.environment
        self._files = view.environment.files

    def reasons(self) -> list[Diagnostic]:
        """A reason for each file that answers to the id and is not registered under it."""
        return [*self._under_other_ids(), *self._unread_files(), *self._broken_links()]

    def _under_other_ids(self) -> Iterator[Diagnostic]:
        for file in self._registry.files:
            names = map(_folded, (file.id, file.name, _label(file.location)))
            if file.id != self._id and _folded(self._id) in names:
                problem = f"this skill is loaded, but its id is `{file.id}`, not `{self._id}`"
                help = f"use `{file.id}` in rules and calls"
                yield Diagnostic("other_id", "info", problem, file.location, help=help)

    def _unread_files(self) -> Iterator[Diagnostic]:
        registered = {file.location for file in self._registry.files}
        reported = {problem.path: problem for problem in reversed(self._registry.diagnostics)}
        seen = {self._files.realpath(path) for path in registered if _label(path) == self._id}
        for path in self._candidates():
            if path in registered or not self._answers(path):
                continue
            real = self._files.realpath(path)
            if real not in seen:
                seen.add(real)
                yield reported.get(path) or self._why_unread(path)

    def _broken_links(self) -> Iterator[Diagnostic]:
        for problem in self._registry.diagnostics:
            last_names = (problem.path or "").split(os.sep)[-2:]
            if problem.code == "link_broken" and self._id in last_names:
                yield problem

    def _candidates(self) -> Iterator[str]:
        folders = dict.fromkeys([*(root.path for root in self._roots), *self._look_alikes()])
        for folder in filter(self._files.is_folder, folders):
            yield from self._skill_like_files(folder, takes_flat_files=True)
        worktree = self._environment.worktree
        if worktree and self._environment.project_folder_at(worktree):
            yield from self._skill_like_files(worktree, skip=CLUTTER.union(folders))

    def _look_alikes(self) -> Iterator[str]:
        """Folders like a root: `skills`, in any tool's folder, here, further up or at home."""
        environment = self._environment
        config = os.path.join(environment.home, ".config")
        tools = [os.path.join(config, name) for name in self._names(config)]
        for base in dict.fromkeys([*ancestors(environment.cwd), environment.home]):
            hidden = (name for name in self._names(base) if name.startswith("."))
            tools += [base, *(os.path.join(base, name) for name in hidden)]
        return (os.path.join(tool, name) for tool in tools for name in _SKILL_FOLDERS)

    def _names(self, folder: str) -> list[str]:
        try:
            return self._files.names(folder)
        except OSError:
            return []  # A folder that we cannot list is no place for the user's skill.

    def _skill_like_files(
        self, root: str, *, takes_flat_files: bool = False, skip: frozenset[str] = frozenset()
    ) -> Iterator[str]:
        for folder, depth, names, subfolders in Walk(root, self._files, limit=limits.GLOB_FOLDERS):
            subfolders[:] = [e for e in subfolders if e.name not in skip and e.path not in skip]
            any_name_will_do = takes_flat_files and depth <= 1 and SKILL_FILE not in names
            for name in names:
                if _is_meant_as_main(name) or (any_name_will_do and name.lower().endswith(".md")):
                    yield os.path.join(folder, name)

    def _answers(self, path: str) -> bool:
        if _folded(_label(path)) == _folded(self._id):
            return True
        try:
            head = self._files.text(path)[: limits.FRONTMATTER_CHARS]
        except FileError:
            return False
        try:
            return self._id in head and frontmatter.parse(head).fields["name"] == self._id
        except (FileError, KeyError):
            return bool(re.search(_NAME_LINE.format(re.escape(self._id)), head[:_HEAD_CHARS]))

    def _why_unread(self, path: str) -> Diagnostic:
        holding = [root for root in self._roots if is_within(path, root.path)]
        if holding:
            return _why_unread_in(min(holding, key=lambda root: bool(root.off)), path)
        environment = self._environment
        roots = [r for r in self._roots if not (r.off or r.named_by or r.scan.every_file)]
        problem = f"{self._title} does not read this folder"
        help = f"move the skill's folder into {self._best_root(roots).path}"
        is_users_own = not environment.project_folder_of(path)
        if is_within(path, environment.skills_folder(globally=is_users_own)):
            help = f"run `skillyard sync`, or {help}"
        if start := self._start_folder(path, roots):
            problem = "the host looks upward only"
            help = f"start it in {start}, or {help}"
        return Diagnostic("folder_not_read", "error", problem, path, help=help)

    def _best_root(self, roots: list[Root]) -> Root:
        """The project's before the user's, the shared folder first, and `skills` before `skill`."""
        near = [root for root in roots if root.project_folder == self._environment.project]
        return max(
            near or roots, key=lambda root: (".agents" in root.path, root.path.endswith("s"))
        )

    def _start_folder(self, path: str, roots: list[Root]) -> str | None:
        """The folder in which the host would have to start to see `path`."""
        cwd = self._environment.cwd
        for root in roots:
            start, found, _ = path.partition(root.path[len(cwd) :] + os.sep)
            if root.project_folder == cwd and found and is_within(start, self._environment.project):
                return start
        return None


def _why_unread_in(root: Root, path: str) -> Diagnostic:
    if root.off:
        problem = f"{root.path} is not read: {root.off}"
        return Diagnostic("root_off", "error", problem, path, help="change that, or move the skill")
    if os.path.basename(path) != SKILL_FILE:
        problem = f"the host reads only a file named exactly {SKILL_FILE}"
        help = f"save it as {SKILL_FILE} in a folder of its own"
        return Diagnostic("file_name", "error", problem, path, help=help)
    problem = "the host does not enter a folder on the way"
    return Diagnostic("folder_skipped", "error", problem, path, help=f"move it into {root.path}")


def _is_meant_as_main(name: str) -> bool:
    return name.lower().startswith("skill.md")


def _label(path: str) -> str:
    """What a user would call the file: its folder's name, or a flat file's own."""
    folder, name = os.path.split(path)
    return os.path.basename(folder) if _is_meant_as_main(name) else os.path.splitext(name)[0]


def _folded(name: str) -> str:
    return name.casefold().replace("_", "-").replace(" ", "-")
