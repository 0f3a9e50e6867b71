"""Looks wherever a user may have put a skill, and says why the host does not load it there."""

import os
import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from skillyard import limits
from skillyard.core.inventory import Inventory
from skillyard.core.lookup import bare_name
from skillyard.core.unread import why_unread
from skillyard.core.view import View
from skillyard.errors import Diagnostic, FileError
from skillyard.formats import frontmatter
from skillyard.records.items import Item, Plugin
from skillyard.records.skills import SKILL_FILE, Root
from skillyard.system.paths import ancestors, is_within
from skillyard.system.walk import CLUTTER, Walk

_SKILL_FOLDERS = ("skills", "skill", "Skills")
_NAME_LINE = r"""(?m)^\W*name:\s*["']?{}["']?\s*$"""
_HEAD_CHARS = 4096


class _Candidate(NamedTuple):
    """A file, the name that would make it the skill, and the plugin or root that holds it."""

    path: str
    name: str
    holder: Root | Item | None = None


class MissingSkill:
    """The search for one id that the host does not register."""

    def __init__(self, view: View, id: str) -> None:
        self._id = id
        self._view = view
        self._roots = view.setup.skills.roots
        self._registry = view.registry
        self._environment = view.environment
        self._files = view.environment.files

    def reasons(self) -> list[Diagnostic]:
        """A reason for each file that answers to the id and is not registered under it."""
        return [*self._other_ids, *self._unread_files(), *self._broken_links()]

    @cached_property
    def _other_ids(self) -> list[Diagnostic]:
        return list(self._under_other_ids())

    def _under_other_ids(self) -> Iterator[Diagnostic]:
        for file in self._registry.files:
            prefix = file.root.owner.prefix if file.root.owner else ""
            own_names = [name.removeprefix(prefix) for name in (file.id, file.name)]
            own_names.append(_label(file.location))
            names = {_folded(start + name) for start in ("", prefix) for name in own_names}
            if file.id != self._id and _folded(self._id) in names:
                problem = f"this skill is loaded, but its id is `{file.id}`, not `{self._id}`"
                help = f"use `{file.id}` in rules and calls"
                yield Diagnostic("other_id", "info", problem, file.location, help=help)

    def _unread_files(self) -> Iterator[Diagnostic]:
        registered = {file.location for file in self._registry.files}
        reported = {problem.path: problem for problem in reversed(self._registry.diagnostics)}
        seen = {self._files.realpath(path) for path in registered if _label(path) == self._id}
        for path, name, holder in self._candidates():
            if (path in registered and name == self._id) or not self._answers(path, name):
                continue
            real = self._files.realpath(path)
            if self._is_copy_of_loaded(path):
                continue
            # Several plugins may share one folder, and each load a part of it.
            if real not in seen and not (holder and self._other_ids):
                seen.add(real)
                yield reported.get(path) or why_unread(self._view, path, holder)

    def _is_copy_of_loaded(self, path: str) -> bool:
        """An installed plugin's source, such as a clone of its marketplace, is not missing."""
        loaded = [found.path for found in self._other_ids if found.path]
        try:
            return any(self._files.read(path) == self._files.read(other) for other in loaded)
        except FileError:
            return False

    def _broken_links(self) -> Iterator[Diagnostic]:
        for problem in self._registry.diagnostics:
            last_names = (problem.path or "").split(os.sep)[-2:]
            if problem.code == "link_broken" and self._id in last_names:
                yield problem

    def _candidates(self) -> Iterator[_Candidate]:
        yield from self._in_plugins()
        own_roots = (root.path for root in self._roots if not root.owner)
        folders = dict.fromkeys([*own_roots, *self._look_alikes()])
        paths: list[str] = []
        for folder in filter(self._files.is_folder, folders):
            paths += self._skill_like_files(folder, takes_flat_files=True)
        project = self._environment.worktree or self._environment.cwd
        if not is_within(self._environment.real_home, project):
            paths += self._skill_like_files(project, skip=CLUTTER.union(folders))
        yield from (_Candidate(path, self._id) for path in paths)

    def _in_plugins(self) -> Iterator[_Candidate]:
        """A plugin's files answer to their own names, with or without the plugin's before them."""
        for root in self._roots:
            if root.owner and self._files.is_folder(root.path):
                for path in self._skill_like_files(root.path, takes_flat_files=True):
                    yield _Candidate(path, self._name_in(root.owner.id), root)
        for item in Inventory(self._view).beside_catalog("plugin"):
            if not isinstance(item.record, Plugin) or item.offer.lost == "shadowed":
                continue
            folder = item.record.source
            if os.path.isabs(folder) and self._files.is_folder(folder):
                for path in self._skill_like_files(folder, skip=CLUTTER):
                    yield _Candidate(path, self._name_in(item.id), item)

    def _name_in(self, plugin: str) -> str:
        """What the id would be called inside this plugin."""
        prefix = self._prefixes.get(plugin) or f"{bare_name(plugin)}:"
        return self._id.removeprefix(prefix)

    @cached_property
    def _prefixes(self) -> dict[str, str]:
        return {root.owner.id: root.owner.prefix for root in self._roots if root.owner}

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

    def _answers(self, path: str, name: str) -> bool:
        if _folded(_label(path)) == _folded(name):
            return True
        # A command in a subfolder is named by its path.
        if path.endswith(os.sep + name.replace(":", os.sep) + ".md"):
            return True
        try:
            head = self._files.text(path)[: limits.FRONTMATTER_CHARS]
        except FileError:
            return False
        try:
            return name in head and frontmatter.parse(head).fields["name"] == name
        except (FileError, KeyError):
            return bool(re.search(_NAME_LINE.format(re.escape(name)), head[:_HEAD_CHARS]))


def _is_meant_as_main(name: str) -> bool:
    return name.lower().startswith("skill.md")


def _label(path: str) -> str:
    """What a user would call the file: its folder's name, or a flat file's own."""
    folder, name = os.path.split(path)
    return os.path.basename(folder) if _is_meant_as_main(name) else os.path.splitext(name)[0]


def _folded(name: str) -> str:
    return name.casefold().replace("_", "-").replace(" ", "-")
