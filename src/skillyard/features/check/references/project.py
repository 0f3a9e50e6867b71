"""The names in the project's folders, from one walk that waits until it is needed."""

import os
from functools import cached_property

from skillyard import limits
from skillyard.core.config.plain_json import object_in
from skillyard.system.environment import Environment
from skillyard.system.paths import is_within
from skillyard.system.walk import CLUTTER, Walk


class Project:
    def __init__(self, environment: Environment) -> None:
        self.top = environment.project
        self.files = environment.files
        self._is_home = environment.project_folder_at(self.top) is None
        self._walk = Walk(self.top, self.files, limit=limits.GLOB_FOLDERS)
        self._by_parent: dict[str, dict[str, list[str]]] = {}

    def holds(self, path: str) -> bool:
        return not self._is_home and is_within(path, self.top)

    @cached_property
    def folders(self) -> dict[str, list[str]]:
        """Each folder, shallowest first, with the names in it. Other checkouts are left out."""
        folders: dict[str, list[str]] = {}
        for folder, depth, names, subfolders in () if self._is_home else self._walk:
            every_name = [*names, *(entry.name for entry in subfolders)]
            if depth and ".git" in every_name:
                subfolders.clear()
                continue
            folders[folder] = every_name
            subfolders[:] = [e for e in subfolders if e.name not in CLUTTER and not e.is_symlink()]
        return folders

    @property
    def is_whole(self) -> bool:
        """Whether the walk saw every folder. If not, a name that it lacks may still exist."""
        return bool(self.folders) and all(p.code.startswith("link_") for p in self._walk.problems)

    def named(self, name: str) -> list[str]:
        """The paths whose last part is `name`, in any letter case, with or without an extension."""
        return [os.path.join(folder, found) for folder, found in self._index.get(name.lower(), ())]

    def in_other_case(self, path: str) -> str | None:
        others = self._ending_alike(path)
        return next((p for p in others if p != path and p.lower() == path.lower()), None)

    def ending_in(self, ending: str) -> list[str]:
        """The paths that end this way. As in an import, `lib/db` finds `src/lib/db.ts`."""
        ending = os.sep + os.path.normpath(ending)
        has_folder = ending.count(os.sep) > 1
        paths = self._ending_alike(ending) if has_folder else self.named(os.path.basename(ending))
        return [p for p in paths if p.endswith(ending) or os.path.splitext(p)[0].endswith(ending)]

    def json_object(self, path: str) -> dict[str, object]:
        return object_in(path, self.files)

    def _ending_alike(self, path: str) -> list[str]:
        """By the last two parts, since a name such as SKILL.md may occur thousands of times."""
        folder, name = os.path.split(path.lower())
        if name not in self._by_parent:
            by_parent = self._by_parent[name] = {}
            for found in self.named(name):
                parent = os.path.basename(os.path.dirname(found)).lower()
                by_parent.setdefault(parent, []).append(found)
        return self._by_parent[name].get(os.path.basename(folder), [])

    @cached_property
    def _index(self) -> dict[str, list[tuple[str, str]]]:
        index: dict[str, list[tuple[str, str]]] = {}
        for folder, names in self.folders.items():
            for name in names:
                key = name.lower()
                index.setdefault(key, []).append((folder, name))
                if stem := key.rpartition(".")[0]:
                    index.setdefault(stem, []).append((folder, name))
        return index


def keys_of(value: object) -> set[str]:
    return set(value) if isinstance(value, dict) else set()
