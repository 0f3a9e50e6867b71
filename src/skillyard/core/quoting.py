"""Keeps the text of a file out of reports while an untrusted project links to it from outside."""

import os
from collections.abc import Callable, Iterable
from functools import cached_property

from skillyard.errors import Diagnostic
from skillyard.system.environment import Environment
from skillyard.system.paths import is_within

# What a report shows in place of the text.
WITHHELD = "(not quoted: the project is not trusted, and reaches a file that is not its own)"
_HELP = "add --trust to see it, or run `skillyard trust`"
# These findings are about where a file is or how large it is, and hold none of its text.
_WITHOUT_TEXT = (
    "catalog_cut",
    "collision",
    "file_name",
    "folder_",
    "instruction_skipped",
    "link_broken",
    "link_escapes",
    "link_loop",
    "missing",
    "not_a_file",
    "policy_removed",
    "unreadable",
    "untrusted",
)


class Quoting:
    """`is_trusted` is called only once such a file turns up, and must not ask the user."""

    def __init__(
        self, environment: Environment, is_trusted: Callable[[], bool] = lambda: False
    ) -> None:
        self._environment = environment
        self._ask_trust = is_trusted
        self._withheld: dict[str, bool] = {}
        self._named_folders: set[str] = set()

    def named_by_project(self, folder: str) -> None:
        """Treat a folder outside the project that its config names like one that it links to."""
        self._named_folders.add(folder)
        self._withheld.clear()

    def withholds(self, path: str | None) -> bool:
        """Whether the text of the file at `path` must stay out of a report."""
        if not path or not os.path.isabs(path):
            return False  # It is a URL, or the name of a variable.
        if path not in self._withheld:
            self._withheld[path] = self._is_not_its_own(path) and not self.is_trusted
        return self._withheld[path]

    def finding(self, found: Diagnostic) -> Diagnostic:
        """The finding, with only its code and its place if the rest could quote such a file."""
        if found.code.startswith(_WITHOUT_TEXT) and not found.line:
            return found
        if not self.withholds(found.path):
            return found
        # Without evidence, even empty, the file's own line would be shown in its place.
        if found.code.startswith(_WITHOUT_TEXT):
            return found._replace(evidence="")
        return found._replace(message=f"`{found.code}` {WITHHELD}", help=_HELP, evidence="")

    def findings(self, found: Iterable[Diagnostic]) -> list[Diagnostic]:
        return list(map(self.finding, found))

    @cached_property
    def is_trusted(self) -> bool:
        return self._ask_trust()

    def _is_not_its_own(self, path: str) -> bool:
        if any(is_within(path, folder) for folder in self._named_folders):
            return True
        environment = self._environment
        project_folder = environment.project_folder_of(path, ".")
        if project_folder is None:
            return False
        if environment.leaves(project_folder, path):
            return True
        if not environment.files.is_link(path):
            return False
        from skillyard.system.privacy import private_name

        # The user's `.env` lies in the project, but did not come with it.
        return bool(private_name(os.path.basename(environment.files.realpath(path))))
