"""The folders that Copilot CLI trusts. Skills, instructions and subagents load without that."""

import os
from contextlib import suppress

from skillyard.errors import FileError
from skillyard.formats.tree import Map
from skillyard.records.offers import Cause
from skillyard.system.environment import Environment
from skillyard.system.paths import is_within
from skillyard.system.worktree import main_checkout

DISTRUST = Cause(
    "Copilot CLI does not trust this folder", help="start `copilot` there, and trust the folder"
)


class FolderTrust:
    def __init__(self, state: Map, environment: Environment) -> None:
        self._environment = environment
        entries = (entry for entry, _ in state.listed("trustedFolders"))
        self._folders = [entry for entry in entries if isinstance(entry, str) and entry]

    def covers(self, folder: str) -> bool:
        if self._environment.variables.get("COPILOT_ALLOW_ALL") == "true":
            return True
        if self._names(folder):
            return True
        main = self._main_checkout() if self._folders else None
        return main is not None and self._names(main)

    def lets_in(self, what: str, folder: str) -> bool:
        """Without trust, a variable can let one part of the working folder into a headless run."""
        environment = self._environment
        opts_in = environment.variables.get(f"GITHUB_COPILOT_PROMPT_MODE_{what}") == "true"
        return (opts_in and folder == environment.cwd) or self.covers(folder)

    def _names(self, folder: str) -> bool:
        realpath = self._environment.files.realpath
        return any(is_within(folder, realpath(trusted)) for trusted in self._folders)

    def _main_checkout(self) -> str | None:
        """A linked worktree shares the trust of its checkout, if that points back to it."""
        worktree = self._environment.worktree
        files = self._environment.files
        main = main_checkout(worktree, files)
        if main is None:
            return None
        records = os.path.join(main, ".git", "worktrees")
        for name in files.names(records):
            with suppress(FileError):
                marker = files.text(os.path.join(records, name, "gitdir")).strip()
                if files.realpath(os.path.dirname(os.path.join(records, name, marker))) == worktree:
                    return main
        return None
