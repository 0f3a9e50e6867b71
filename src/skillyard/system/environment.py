"""Where Skillyard runs. No other module reads the process's variables, home or working folder."""

import os
import sys
from collections.abc import Callable, Iterable, Mapping
from typing import Literal, NamedTuple

from skillyard.errors import SkillyardError, UsageError
from skillyard.system.cache import Cache
from skillyard.system.files import DISK, Files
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

HOME_PREFIXES = ("~/", f"~{os.sep}")
LOCK_NAME = "skillyard.lock"
# It lies with the copies, so it is committed or ignored along with them.
SYNC_RECORD_NAME = ".skillyard-sync.json"


def process_variables() -> Mapping[str, str]:
    return os.environ


def _as_the_system_has(variables: Mapping[str, str]) -> Mapping[str, str]:
    if os.name != "nt":
        return dict(variables)
    from skillyard.system.windows_variables import WindowsVariables

    return WindowsVariables(variables)


class Environment(NamedTuple):
    """`files` is what gets read. Replace it to see the same place after a planned change."""

    cwd: str
    home: str
    real_home: str
    worktree: str | None
    variables: Mapping[str, str]
    is_offline: bool = False
    files: Files = DISK
    # Tells the user something that cannot wait for the result.
    notify: Callable[[str], None] | None = None

    @classmethod
    def capture(
        cls, cwd: str | os.PathLike[str] | None = None, variables: Mapping[str, str] | None = None
    ) -> "Environment":
        variables = _as_the_system_has(process_variables() if variables is None else variables)
        folder = os.path.realpath(os.getcwd() if cwd is None else cwd)
        if not os.path.isdir(folder):
            raise UsageError(f"{folder} is not a folder")
        named_home = variables.get("USERPROFILE" if os.name == "nt" else "HOME")
        home = os.path.abspath(named_home or os.path.expanduser("~"))
        return cls(folder, home, os.path.realpath(home), find_worktree(folder, DISK), variables)

    @property
    def project(self) -> str:
        """The checkout, or else the working folder."""
        # A checkout that holds the home folder is the user's dotfiles, not one project.
        if self.worktree is None or is_within(self.real_home, self.worktree):
            return self.cwd
        return self.worktree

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
        folder = self.files.realpath(os.path.join(self.own_folder("STATE"), "neutral"))
        return self._replace(cwd=folder, worktree=find_worktree(folder, self.files))

    def with_variables(self, added: Mapping[str, str]) -> "Environment":
        return self._replace(variables=_as_the_system_has({**self.variables, **added}))

    def with_file(self, path: str, text: str) -> "Environment":
        """As if this file were there. Nothing is written."""
        from skillyard.system.overlay import Overlay

        planned = {self.files.realpath(path): text.encode(errors="surrogateescape")}
        return self._replace(files=Overlay(self.files, planned))

    def xdg_folder(self, kind: str, *names: str) -> str:
        """For programs that follow XDG on every platform."""
        base = self.variables.get(f"XDG_{kind}_HOME") or os.path.join(self.home, _XDG_FOLDERS[kind])
        return os.path.normpath(os.path.join(self.cwd, base, *names))

    def own_folder(self, kind: Literal["CACHE", "STATE"]) -> str:
        base = self.variables.get(f"XDG_{kind}_HOME", "")
        if not os.path.isabs(base):
            base = os.path.join(self.home, _OWN_FOLDERS.get(sys.platform, _XDG_FOLDERS)[kind])
        return os.path.normpath(os.path.join(base, "skillyard"))

    def programs(self, name: str) -> list[str]:
        """Every program of this name on PATH. A relative entry would mean the project's own."""
        endings = self.variables.get("PATHEXT", ".EXE;.CMD").split(";") if os.name == "nt" else [""]
        folders = filter(os.path.isabs, dict.fromkeys(os.get_exec_path(self.variables)))
        paths = (os.path.join(folder, name + ending) for folder in folders for ending in endings)
        return [path for path in paths if os.access(path, os.X_OK) and os.path.isfile(path)]

    def program(self, *names: str) -> str:
        """The first of these programs that is on PATH."""
        for name in names:
            if paths := self.programs(name):
                return paths[0]
        raise SkillyardError(f"this needs {' or '.join(names)} on PATH", code="program_missing")

    def resolve(self, entry: str, base: str | None = None) -> str:
        """An absolute path for an entry that may be relative, or start at `~`."""
        if entry.startswith(HOME_PREFIXES):
            entry = os.path.join(self.home, entry[2:])
        return os.path.normpath(os.path.join(base or self.cwd, entry))

    def existing(self, entries: Iterable[str | os.PathLike[str]]) -> list[str]:
        """The absolute paths of these entries, each of which must exist."""
        paths = list(dict.fromkeys(self.resolve(os.fspath(entry)) for entry in entries))
        for path in paths:
            if not self.files.is_taken(path):
                raise UsageError(f"{path} does not exist", code="path_missing")
        return paths

    def top(self, globally: bool) -> str:
        """The folder that holds the user's own set-up, or the project's."""
        return self.home if globally else self.project

    def skills_folder(self, globally: bool) -> str:
        """Where new skills go: the folder that most hosts read."""
        return os.path.join(self.top(globally), ".agents", "skills")

    def lock_path(self, globally: bool) -> str:
        folder = os.path.join(self.home, ".agents") if globally else self.project
        return os.path.join(folder, LOCK_NAME)

    def project_folder_at(self, folder: str) -> str | None:
        """The project folder that answers for what lies in `folder`. Home is the user's own."""
        return None if folder == self.real_home else folder

    def project_folder_of(self, path: str, entry: str = "/") -> str | None:
        """The project folder that answers for `path`, which a user's own `entry` led to."""
        if is_within(path, self.project):
            return self.project_folder_at(self.project)
        if os.path.isabs(entry) or entry.startswith((*HOME_PREFIXES, "/")):
            return None
        # A relative entry finds whatever lies around the working folder.
        for folder in ancestors(self.cwd):
            if is_within(path, folder):
                return None if is_within(self.real_home, folder) else folder
        return None

    def is_projects_own(self, program: str) -> bool:
        """Whether a program on PATH comes with the checkout, and so may be anyone's code."""
        return bool(self.worktree and self.project_folder_of(self.files.realpath(program)))

    def leaves(self, project_folder: str | None, path: str) -> bool:
        """Whether `path`, which `project_folder` names or holds, really lies outside it."""
        if project_folder is None:
            return False
        real = self.files.realpath(path)
        # A project that holds the home folder does not get to speak for it.
        if is_within(real, self.real_home) and is_within(self.real_home, project_folder):
            return True
        # In any case, because macOS opens `.git/config` for `.GIT/config`.
        if ".git" in real.lower().split(os.sep):
            return True
        own = filter(None, (project_folder, self.project_folder_at(self.project)))
        return not any(is_within(real, folder) for folder in own)
