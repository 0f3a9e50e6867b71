"""Where Claude Code looks, and the state that it keeps for itself."""

import json
import os
import re
import sys
from functools import cached_property
from typing import Any, NamedTuple

from skillyard import limits
from skillyard.errors import FileError, Place
from skillyard.formats.shapes import NUMBER
from skillyard.hosts.shared.lenient_json import as_object, json_object
from skillyard.system.environment import Environment
from skillyard.system.worktree import main_repository

MANIFEST_FOLDER = ".claude-plugin"
_MANAGED_FOLDERS = {
    "darwin": "/Library/Application Support/ClaudeCode",
    "win32": r"C:\Program Files\ClaudeCode",
}
_LARGEST_COUNT = 2**53  # The host counts in JavaScript numbers.


class Usage(NamedTuple):
    times: int
    last_used_seconds: float


def slug(folder: str) -> str:
    """A project's name among the host's own folders."""
    return re.sub(r"[^a-zA-Z0-9]", "-", folder)


def with_slashes(path: str) -> str:
    """As the host spells a path on Windows too, in its state file and in its variables."""
    return path.replace(os.sep, "/")


class Layout:
    def __init__(self, environment: Environment) -> None:
        self.environment = environment
        moved = environment.variables.get("CLAUDE_CONFIG_DIR")
        self.user_folder = environment.resolve(moved or "~/.claude")
        state_folder = self.user_folder if moved else environment.home
        self.state_file = os.path.join(state_folder, ".claude.json")
        # The project's folders, nearest first. The search stops short of the home folder.
        self.walk = environment.walk
        if environment.real_home in self.walk:
            del self.walk[self.walk.index(environment.real_home) :]
        self.main_checkout = None
        if self.walk:
            self.main_checkout = main_repository(environment.worktree, environment.files)
        # A linked worktree shares its local settings and memory with its main checkout.
        self.top = self.main_checkout or environment.project
        # The project's key in the state file.
        self.state_key = with_slashes(self.top)
        self.user_settings = os.path.join(self.user_folder, "settings.json")
        self.local_settings = os.path.join(self.top, ".claude", "settings.local.json")
        managed = _MANAGED_FOLDERS.get(sys.platform, "/etc/claude-code")
        self.managed_settings = os.path.join(managed, "managed-settings.json")

    def folders_for(self, name: str) -> list[str]:
        """The project folders whose `.claude/NAME` is read, nearest first."""
        if not self.main_checkout:
            return self.walk
        has_own = self.environment.files.is_folder(os.path.join(self.walk[-1], ".claude", name))
        return self.walk if has_own else [*self.walk, self.main_checkout]

    @cached_property
    def state(self) -> dict[str, Any]:
        return json_object(self._state_data)

    @cached_property
    def _state_data(self) -> bytes:
        try:
            return self.environment.files.read(self.state_file, limits.SKILL_BYTES)
        except FileError:
            return b""

    def state_place(self, *keys: str) -> Place:
        """The line of a nested key, found by the host's own indentation since the file is large."""
        offset = 0
        for depth, key in enumerate(keys, 1):
            line = "\n" + "  " * depth + json.dumps(key, ensure_ascii=False) + ":"
            offset = self._state_data.find(line.encode(errors="replace"), offset)
            if offset < 0:
                return Place(self.state_file)
        return Place(self.state_file, self._state_data.count(b"\n", 0, offset) + 2)

    def project_state(self, folder: str) -> dict[str, Any]:
        return as_object(as_object(self.state.get("projects")).get(with_slashes(folder)))

    @cached_property
    def is_trusted(self) -> bool:
        folders = (*self.walk, self.top)
        return any(self.project_state(folder).get("hasTrustDialogAccepted") for folder in folders)

    @cached_property
    def usage(self) -> dict[str, Usage]:
        """How often each skill was loaded, in any project."""
        return self.counters("skillUsage")

    def counters(self, key: str) -> dict[str, Usage]:
        usage = {}
        for id, entry in as_object(self.state.get(key)).items():
            times: Any = as_object(entry).get("usageCount")
            milliseconds: Any = as_object(entry).get("lastUsedAt", 0)
            if _is_count(times) and _is_count(milliseconds):
                usage[id] = Usage(int(times), milliseconds / 1000)
        return usage


def _is_count(value: object) -> bool:
    return NUMBER.accepts(value) and isinstance(value, int | float) and 0 <= value <= _LARGEST_COUNT
