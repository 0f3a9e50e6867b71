"""Where OpenCode v2 looks, and the variables that change it."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from skillyard.hosts.opencode.config import is_on, system_folder
from skillyard.records.skills import Root, Scan
from skillyard.system.environment import Environment
from skillyard.system.paths import ancestors

SCAN = Scan(
    depth=6,
    dot_folders=False,
    skipped=("node_modules", "venv", "__pycache__"),
    nested=False,
    flat_files=True,
)
JSON_NAMES = ("opencode.json", "opencode.jsonc")
_PROJECT_FLAGS = ("OPENCODE_CONFIG_PROJECT_DISABLE", "OPENCODE_DISABLE_PROJECT_CONFIG")
_CLAUDE_FLAGS = ("OPENCODE_DISABLE_CLAUDE_CODE", "OPENCODE_DISABLE_CLAUDE_CODE_SKILLS")


class Located(NamedTuple):
    path: str
    project_folder: str | None


class Layout:
    """Each `..._off` says why something is not read, or is None."""

    def __init__(self, environment: Environment) -> None:
        self.environment = environment
        self._files = environment.files
        moved = environment.variables.get("OPENCODE_CONFIG_DIR")
        usual = environment.xdg_folder("CONFIG", "opencode")
        self.global_folder = os.path.normpath(os.path.join(environment.cwd, moved or usual))
        self.system_folder = system_folder(environment)
        # Of the project's flags, only the first that is present counts.
        present = [name for name in _PROJECT_FLAGS if name in environment.variables]
        self.project_off = self._set_flag(present[:1])
        self._claude_off = self._set_flag(_CLAUDE_FLAGS)
        homes = [os.path.join(environment.home, name) for name in (".claude", ".agents")]
        folders = [self.global_folder, self.system_folder]
        configs = [os.path.join(folder, name) for folder in folders for name in JSON_NAMES]
        self._already_read = set(map(self._files.realpath, [*homes, *folders, *configs]))
        self._walk_off = self.project_off
        if not self._walk_off and environment.cwd in map(self._files.realpath, folders):
            self._walk_off = "the host runs in its config folder"

    def project_paths(self, *names: str) -> list[Located]:
        """These names in every ancestor, farthest first."""
        return [] if self._walk_off else self._above(*names)

    def config_folders(self) -> list[Located]:
        return [
            Located(self.global_folder, self.environment.project_folder_of(self.global_folder)),
            *self.project_paths(".opencode"),
            Located(self.system_folder, None),
        ]

    def skill_roots(self) -> list[Root]:
        roots = [*self._tool_roots(".claude", self._claude_off), *self._tool_roots(".agents", None)]
        for folder in self.config_folders():
            roots += _own_roots(folder, None)
        if self._walk_off:
            for folder in self._above(".opencode"):
                roots += _own_roots(folder, self._walk_off)
        return roots

    def _tool_roots(self, tool: str, off: str | None) -> list[Root]:
        def root(folder: Located, off: str | None) -> Root:
            path = self._files.realpath(os.path.join(folder.path, "skills"))
            return Root(path, SCAN, folder.project_folder, off=off)

        own = root(Located(os.path.join(self.environment.home, tool), None), off)
        return [own, *(root(folder, off or self._walk_off) for folder in self._above(tool))]

    def _above(self, *names: str) -> list[Located]:
        found = []
        for base in reversed(ancestors(self.environment.cwd)):
            for name in names:
                path = os.path.join(base, name)
                is_global = (
                    self._files.exists(path) and self._files.realpath(path) in self._already_read
                )
                if not is_global:
                    found.append(Located(path, self.environment.project_folder_at(base)))
        return found

    def _set_flag(self, names: Sequence[str]) -> str | None:
        for name in names:
            if is_on(self.environment.variables.get(name)):
                return f"{name} is set"
        return None


def _own_roots(folder: Located, off: str | None) -> list[Root]:
    paths = (os.path.join(folder.path, name) for name in ("skill", "skills"))
    return [Root(path, SCAN, folder.project_folder, off=off) for path in paths]
