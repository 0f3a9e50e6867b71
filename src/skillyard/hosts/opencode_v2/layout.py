"""Where OpenCode v2 looks, and the variables that change it."""

import os

from skillyard.core.host import Root, Scan
from skillyard.hosts.opencode.common import is_on, system_folder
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


class Layout:
    def __init__(self, environment: Environment) -> None:
        self.environment = environment
        variables = environment.variables
        moved = variables.get("OPENCODE_CONFIG_DIR")
        usual = environment.xdg_folder("CONFIG", "opencode")
        self.global_folder = os.path.normpath(os.path.join(environment.cwd, moved or usual))
        self.system_folder = system_folder(environment)
        flag = next((name for name in _PROJECT_FLAGS if name in variables), "")
        self.project_off = f"{flag} is set" if is_on(variables.get(flag)) else None
        flags = (name for name in _CLAUDE_FLAGS if is_on(variables.get(name)))
        self._claude_off = next((f"{name} is set" for name in flags), None)
        homes = [os.path.join(environment.home, name) for name in (".claude", ".agents")]
        folders = [self.global_folder, self.system_folder]
        files = [os.path.join(folder, name) for folder in folders for name in JSON_NAMES]
        self._already_read = set(map(os.path.realpath, [*homes, *folders, *files]))
        inside = environment.cwd in map(os.path.realpath, folders)
        self._walk_off = self.project_off or ("the host runs in its config folder" * inside or None)

    def project_paths(self, *names: str) -> list[tuple[str, str | None]]:
        """These names in every ancestor, farthest first, each with its owner."""
        return [] if self._walk_off else self._above(*names)

    def config_folders(self) -> list[tuple[str, str | None]]:
        folders = self.project_paths(".opencode")
        return [
            (self.global_folder, self.environment.project_folder_of(self.global_folder)),
            *folders,
            (self.system_folder, None),
        ]

    def skill_roots(self) -> list[Root]:
        roots = []
        for tool, off in ((".claude", self._claude_off), (".agents", None)):
            home = os.path.join(self.environment.home, tool)
            bases = [(home, None, off), *((*at, off or self._walk_off) for at in self._above(tool))]
            roots += [
                Root(os.path.realpath(os.path.join(base, "skills")), SCAN, project_folder, off=why)
                for base, project_folder, why in bases
            ]
        unread = self._above(".opencode") if self._walk_off else []
        for folders, off in ((self.config_folders(), None), (unread, self._walk_off)):
            roots += [
                Root(os.path.join(folder, name), SCAN, project_folder, off=off)
                for folder, project_folder in folders
                for name in ("skill", "skills")
            ]
        return roots

    def _above(self, *names: str) -> list[tuple[str, str | None]]:
        return [
            (path, self.environment.project_folder_at(base))
            for base in reversed(ancestors(self.environment.cwd))
            for path in (os.path.join(base, name) for name in names)
            if not os.path.exists(path) or os.path.realpath(path) not in self._already_read
        ]
