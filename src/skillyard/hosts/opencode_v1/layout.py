"""Where OpenCode v1 looks, and the variables that change it."""

import os
from typing import NamedTuple

from skillyard.core.config.reader import ConfigReader
from skillyard.errors import FileError, Place
from skillyard.hosts.opencode.config import is_on, system_folder
from skillyard.records.skills import Root, Scan
from skillyard.system.paths import ancestors

_EXTERNAL_SCAN = Scan()
OWN_SCAN = Scan(dot_folders=False)
INSTRUCTION_NAMES = ("AGENTS.md", "CLAUDE.md", "CONTEXT.md")
_TRUE = ("true", "yes", "on", "1", "y")
_FALSE = ("false", "no", "off", "0", "n")
# A dialect has no variable of its own for these.
_NEVER_ALIASED = ("DISABLE_CLAUDE_CODE_SKILLS", "DISABLE_EXTERNAL_SKILLS")


class Dialect(NamedTuple):
    """`names` are the product names in paths and variables, weakest first."""

    names: tuple[str, ...] = ("opencode",)
    stacks_instructions: bool = True

    @property
    def product(self) -> str:
        return self.names[-1]


class Folder(NamedTuple):
    """A folder that the host looks in. `off` says why it does not."""

    path: str
    project_folder: str | None
    has_json: bool = True
    off: str | None = None


class Layout:
    """Each `..._off` says why something is not read, or is None."""

    def __init__(self, reader: ConfigReader, dialect: Dialect) -> None:
        self.reader = reader
        self.dialect = dialect
        self.environment = reader.environment
        self.json_names = [name + end for name in dialect.names for end in (".json", ".jsonc")]
        self.global_folders = [self.environment.xdg_folder("CONFIG", n) for n in dialect.names]
        self.extra_folder = self.path_in("CONFIG_DIR")
        self.project_off = None
        if is_on(self.variable("DISABLE_PROJECT_CONFIG")):
            self.project_off = f"{self.name_of('DISABLE_PROJECT_CONFIG')} is set"
        self.external_off = self._flag("DISABLE_EXTERNAL_SKILLS")
        self.plugins_off = self._flag("PURE")
        claude_off = self._flag("DISABLE_CLAUDE_CODE")
        self.claude_skills_off = self._flag("DISABLE_CLAUDE_CODE_SKILLS") or claude_off
        self.claude_prompt_off = self._flag("DISABLE_CLAUDE_CODE_PROMPT") or claude_off

    def name_of(self, setting: str) -> str:
        """The variable that is in force for a setting such as `CONFIG_DIR`."""
        usual, *aliases = (f"{product.upper()}_{setting}" for product in self.dialect.names)
        if setting in _NEVER_ALIASED:
            return usual
        return next((n for n in reversed(aliases) if n in self.environment.variables), usual)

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
        if self.claude_prompt_off:
            return [name for name in INSTRUCTION_NAMES if name != "CLAUDE.md"]
        return list(INSTRUCTION_NAMES)

    @property
    def global_files(self) -> list[str]:
        names = ["config.json", *self.json_names]
        return [os.path.join(folder, name) for folder in self.global_folders for name in names]

    def config_folders(self) -> list[Folder]:
        """Weakest first, each at its first position."""
        extra = self.extra_folder
        folders = [Folder(path, None, has_json=path == extra) for path in self.global_folders]
        for base in (*self._upward(self.project_off), Folder(self.environment.home, None)):
            for name in self.dialect.names:
                folders.append(base._replace(path=os.path.join(base.path, f".{name}")))
        if extra:
            folders.append(Folder(extra, self.environment.project_folder_of(extra)))
        # A folder that is off in one role may be read in another.
        first: dict[str, Folder] = {}
        for folder in sorted(folders, key=lambda folder: bool(folder.off)):
            first.setdefault(folder.path, folder)
        return list(first.values())

    def skill_roots(self) -> list[Root]:
        roots = []
        for base in (Folder(self.environment.home, None), *self._upward(None)):
            for tool, tool_off in ((".claude", self.claude_skills_off), (".agents", None)):
                path = os.path.join(base.path, tool, "skills")
                off = self.external_off or tool_off or base.off
                roots.append(Root(path, _EXTERNAL_SCAN, base.project_folder, off=off))
        for folder in self.config_folders():
            for name in ("skill", "skills"):
                path = os.path.join(folder.path, name)
                roots.append(Root(path, OWN_SCAN, folder.project_folder, off=folder.off))
        return roots

    def _upward(self, off: str | None) -> list[Folder]:
        """The working folder and every parent. `off` holds for those up to the git root."""
        environment = self.environment
        walk = environment.walk
        above = f"it is above the git root, {environment.worktree}"
        return [
            Folder(path, environment.project_folder_at(path), off=off if path in walk else above)
            for path in ancestors(environment.cwd)
        ]

    def _flag(self, setting: str) -> str | None:
        name = self.name_of(setting)
        value = self.variable(setting)
        if value is not None and value not in _TRUE + _FALSE:
            help = f"use one of {', '.join(_TRUE + _FALSE)}, in lower case"
            self.reader.stop(FileError("flag_invalid", "its value is unknown", Place(name), help))
        return f"{name} is set" if value in _TRUE else None
