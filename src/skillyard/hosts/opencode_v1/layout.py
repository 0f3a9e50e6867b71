"""Where OpenCode v1 looks, and the variables that change it."""

import os
from typing import NamedTuple

from skillyard.core.config.reader import ConfigReader
from skillyard.core.host import Root, Scan
from skillyard.errors import FileError, Place
from skillyard.hosts.opencode.common import is_on, system_folder
from skillyard.system.paths import ancestors

EXTERNAL = Scan()
OWN = Scan(dot_folders=False)
INSTRUCTION_NAMES = ("AGENTS.md", "CLAUDE.md", "CONTEXT.md")
_TRUE, _FALSE = ("true", "yes", "on", "1", "y"), ("false", "no", "off", "0", "n")
_NEVER_ALIASED = ("DISABLE_CLAUDE_CODE_SKILLS", "DISABLE_EXTERNAL_SKILLS")


class Dialect(NamedTuple):
    """`names` are the product names in paths and variables, weakest first."""

    names: tuple[str, ...] = ("opencode",)
    stacks_instructions: bool = True


class Folder(NamedTuple):
    """A config folder. `off` says why it is not read."""

    path: str
    project_folder: str | None
    has_json: bool = True
    off: str | None = None


class Layout:
    def __init__(self, reader: ConfigReader, dialect: Dialect) -> None:
        self.reader, self.dialect, self.environment = reader, dialect, reader.environment
        self.global_folders = [self.environment.xdg_folder("CONFIG", n) for n in dialect.names]
        self.extra_folder = self.path_in("CONFIG_DIR")
        is_off = is_on(self.variable("DISABLE_PROJECT_CONFIG"))
        self.project_off = f"{self.name_of('DISABLE_PROJECT_CONFIG')} is set" if is_off else None
        self.external_off = self._flag("DISABLE_EXTERNAL_SKILLS")
        claude_off = self._flag("DISABLE_CLAUDE_CODE")
        self.claude_skills_off = self._flag("DISABLE_CLAUDE_CODE_SKILLS") or claude_off
        self.claude_prompt_off = self._flag("DISABLE_CLAUDE_CODE_PROMPT") or claude_off

    def name_of(self, setting: str) -> str:
        """The variable that is in force for a setting such as `CONFIG_DIR`."""
        products = self.dialect.names[:1] if setting in _NEVER_ALIASED else self.dialect.names
        names = [f"{product.upper()}_{setting}" for product in products]
        return next((n for n in reversed(names) if n in self.environment.variables), names[0])

    def variable(self, setting: str) -> str | None:
        return self.environment.variables.get(self.name_of(setting))

    def path_in(self, setting: str) -> str | None:
        value = self.variable(setting)
        return os.path.normpath(os.path.join(self.environment.cwd, value)) if value else None

    @property
    def managed_folder(self) -> str:
        return self.path_in("TEST_MANAGED_CONFIG_DIR") or system_folder(self.environment)

    @property
    def instruction_names(self) -> list[str]:
        return [
            name
            for name in INSTRUCTION_NAMES
            if not (name == "CLAUDE.md" and self.claude_prompt_off)
        ]

    def json_files(self, folder: str) -> list[str]:
        names = self.dialect.names
        return [os.path.join(folder, name + end) for name in names for end in (".json", ".jsonc")]

    def global_files(self, folder: str) -> list[str]:
        return [os.path.join(folder, "config.json"), *self.json_files(folder)]

    def config_folders(self) -> list[Folder]:
        """Weakest first, each at its first position."""
        extra = self.extra_folder
        folders = [Folder(path, None, has_json=path == extra) for path in self.global_folders]
        for base, project_folder, off in [
            *self._bases(self.project_off),
            (self.environment.home, None, None),
        ]:
            paths = (os.path.join(base, f".{name}") for name in self.dialect.names)
            folders += [Folder(path, project_folder, off=off) for path in paths]
        folders += [Folder(extra, self.environment.project_folder_of(extra))] if extra else []
        read: dict[str, Folder] = {}
        for folder in sorted(folders, key=lambda folder: bool(folder.off)):
            read.setdefault(folder.path, folder)
        return list(read.values())

    def skill_roots(self) -> list[Root]:
        switches = {".claude": self.claude_skills_off, ".agents": None}
        external = [
            Root(
                os.path.join(base, tool, "skills"),
                EXTERNAL,
                project_folder,
                off=self.external_off or off,
            )
            for base, project_folder, beyond in [
                (self.environment.home, None, None),
                *self._bases(None),
            ]
            for tool, switch in switches.items()
            for off in [switch or beyond]
        ]
        own = [
            Root(os.path.join(folder.path, name), OWN, folder.project_folder, off=folder.off)
            for folder in self.config_folders()
            for name in ("skill", "skills")
        ]
        return external + own

    def _bases(self, off: str | None) -> list[tuple[str, str | None, str | None]]:
        """Every ancestor, nearest first, with its owner and the reason that it is not read."""
        environment = self.environment
        walk, above = environment.walk, f"it is above the git root, {environment.worktree}"
        return [
            (base, environment.project_folder_at(base), off if base in walk else above)
            for base in ancestors(environment.cwd)
        ]

    def _flag(self, setting: str) -> str | None:
        name, value = self.name_of(setting), self.variable(setting)
        if value is not None and value not in _TRUE + _FALSE:
            help = f"use one of {', '.join(_TRUE + _FALSE)}, in lower case"
            self.reader.stop(FileError("flag_invalid", "its value is unknown", Place(name), help))
        return f"{name} is set" if value in _TRUE else None
