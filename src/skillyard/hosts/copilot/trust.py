"""The folders that Copilot CLI trusts. Skills, instructions and subagents load without that."""

from skillyard.formats.tree import Map
from skillyard.records.offers import Cause
from skillyard.system.environment import Environment
from skillyard.system.paths import is_within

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
        realpath = self._environment.files.realpath
        return any(is_within(folder, realpath(trusted)) for trusted in self._folders)

    def lets_in(self, what: str, folder: str) -> bool:
        """Without trust, a variable can let one part of the working folder into a headless run."""
        environment = self._environment
        opts_in = environment.variables.get(f"GITHUB_COPILOT_PROMPT_MODE_{what}") == "true"
        return (opts_in and folder == environment.cwd) or self.covers(folder)
