"""Where Skillyard runs. No other module reads the process's variables, home or working folder."""

import os
import sys
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from skillyard.errors import SkillyardError, UsageError
from skillyard.system.cache import Cache
from skillyard.system.paths import ancestors, is_within
from skillyard.system.worktree import find_worktree

_OWN_FOLDERS = {
    "darwin": {"CACHE": "Library/Caches", "STATE": "Library/Application Support"},
    "win32": {"CACHE": "AppData/Local/Cache", "STATE": "AppData/Local"},
}
_XDG_FOLDERS = {
    "CACHE": ".cache",
    "CONFIG": ".config",
    "DATA": ".local/share",
    "STATE": ".local/state",
}


def process_variables() -> Mapping[str, str]:
    return os.environ


class Environment(NamedTuple):
    cwd: str
    home: str
    real_home: str
    worktree: str | None
    variables: Mapping[str, str]
    is_offline: bool = False

    @classmethod
    def capture(
        cls, cwd: str | os.PathLike[str] | None = None, variables: Mapping[str, str] | None = None
    ) -> "Environment":
        variables = dict(process_variables() if variables is None else variables)
        folder = os.path.realpath(os.getcwd() if cwd is None else cwd)
        if not os.path.isdir(folder):
            raise UsageError(f"{folder} is not a folder")
        named_home = variables.get("USERPROFILE" if os.name == "nt" else "HOME")
        home = os.path.abspath(named_home or os.path.expanduser("~"))
        return cls(folder, home, os.path.realpath(home), find_worktree(folder), variables)

    @property
    def project(self) -> str:
        """A checkout that holds the home folder is the user's dotfiles, not one project."""
        is_project = self.worktree and not is_within(self.real_home, self.worktree)
        return self.worktree if self.worktree and is_project else self.cwd

    @property
    def walk(self) -> list[str]:
        """The working folder and its parents, up to the top of the checkout or of the disk."""
        return ancestors(self.cwd, self.worktree)

    @property
    def cache(self) -> Cache:
        return Cache(os.path.join(self.own_folder("CACHE"), "parsed"))

    @property
    def neutral(self) -> "Environment":
        """The same user, in a folder that no project has a say over."""
        folder = os.path.realpath(os.path.join(self.own_folder("STATE"), "neutral"))
        return self._replace(cwd=folder, worktree=find_worktree(folder))

    def xdg_folder(self, kind: str, *names: str) -> str:
        """OpenCode follows XDG on every platform."""
        base = self.variables.get(f"XDG_{kind}_HOME") or os.path.join(self.home, _XDG_FOLDERS[kind])
        return os.path.normpath(os.path.join(self.cwd, base, *names))

    def own_folder(self, kind: str) -> str:
        """Skillyard's `CACHE` or `STATE` folder."""
        named = self.variables.get(f"XDG_{kind}_HOME", "")
        usual = os.path.join(self.home, _OWN_FOLDERS.get(sys.platform, _XDG_FOLDERS)[kind])
        return os.path.normpath(os.path.join(named if os.path.isabs(named) else usual, "skillyard"))

    def programs(self, name: str) -> list[str]:
        """Every program of this name on PATH. A relative entry would mean the project's own."""
        endings = self.variables.get("PATHEXT", ".EXE;.CMD").split(";") if os.name == "nt" else [""]
        folders = filter(os.path.isabs, dict.fromkeys(os.get_exec_path(self.variables)))
        paths = (os.path.join(folder, name + ending) for folder in folders for ending in endings)
        return [path for path in paths if os.access(path, os.X_OK) and os.path.isfile(path)]

    def program(self, *names: str) -> str:
        """The first of these programs that is on PATH."""
        for name in names:
            for path in self.programs(name):
                return path
        raise SkillyardError(f"this needs {' or '.join(names)} on PATH", code="program_missing")

    def shell(self) -> str:
        return self.program("bash", "sh")

    def resolve(self, entry: str, base: str | None = None) -> str:
        """An absolute path for an entry that may be relative or start with `~/`."""
        path = os.path.join(self.home, entry[2:]) if entry.startswith("~/") else entry
        return os.path.normpath(os.path.join(base or self.cwd, path))

    def existing(self, entries: Iterable[str | os.PathLike[str]]) -> list[str]:
        paths = list(dict.fromkeys(self.resolve(os.fspath(entry)) for entry in entries))
        for path in paths:
            if not os.path.lexists(path):
                raise UsageError(f"{path} does not exist", code="path_missing")
        return paths

    def skills_folder(self, globally: bool) -> str:
        """Where new skills go: the folder that most hosts read."""
        return os.path.join(self.home if globally else self.project, ".agents", "skills")

    def project_folder_at(self, folder: str) -> str | None:
        """Who vouches for the files in a folder on the walk: that folder, or None for the user."""
        return None if folder == self.real_home else folder

    def project_folder_of(self, path: str, entry: str = "/") -> str | None:
        """The project folder that has the say over `path`, which a user's own `entry` led to."""
        if is_within(path, self.project):
            return self.project_folder_at(self.project)
        is_relative = not (os.path.isabs(entry) or entry.startswith(("~/", "/")))
        around = (
            folder for folder in ancestors(self.cwd) if is_relative and is_within(path, folder)
        )
        folder = next(around, self.real_home)
        return None if is_within(self.real_home, folder) else folder

    def leaves(self, project_folder: str | None, path: str) -> bool:
        """Whether `path`, which `owner` names or holds, really lies outside the project."""
        if project_folder is None:
            return False
        real = os.path.realpath(path)
        # A project that holds the home folder does not get to speak for it.
        if is_within(real, self.real_home) and is_within(self.real_home, project_folder):
            return True
        folders = filter(None, (project_folder, self.project_folder_at(self.project)))
        return ".git" in real.split(os.sep) or not any(is_within(real, f) for f in folders)
