"""Where Codex looks."""

import os
from collections.abc import Callable, Sequence

from skillyard.system import worktree
from skillyard.system.environment import Environment
from skillyard.system.paths import ancestors

CONFIG_NAME = "config.toml"
HOOKS_NAME = "hooks.json"
# The folder among the user's skills into which Codex unpacks its own.
BUILT_IN_FOLDER = ".system"
# The folders of a plugin that may hold its plugin.json. The first that does is the only one read.
MANIFEST_FOLDERS = (".codex-plugin", ".claude-plugin", ".cursor-plugin")


def user_folder(environment: Environment) -> str:
    return environment.resolve(environment.variables.get("CODEX_HOME") or "~/.codex")


def system_folder(environment: Environment) -> str:
    if os.name != "nt":
        return "/etc/codex"
    program_data = environment.variables.get("PROGRAMDATA", r"C:\ProgramData")
    return os.path.join(program_data, "OpenAI", "Codex")


def user_config(environment: Environment) -> str:
    return os.path.join(user_folder(environment), CONFIG_NAME)


def built_in_skills(home: str) -> str:
    return os.path.join(home, "skills", BUILT_IN_FOLDER)


def plugin_cache(home: str) -> str:
    """Holds a folder MARKETPLACE/PLUGIN/VERSION for each installed plugin."""
    return os.path.join(home, "plugins", "cache")


def project_folders(environment: Environment, markers: Sequence[str]) -> list[str]:
    """From the nearest folder that has one of these markers, down to the working folder."""
    return _down_from_marker(environment.cwd, markers, environment.files.exists)


def layer_folders(environment: Environment, markers: Sequence[str]) -> list[str]:
    """Like `project_folders`, but a `.git` folder without a HEAD is no marker."""
    files = environment.files

    def is_marker(path: str) -> bool:
        if os.path.basename(path) == ".git" and files.is_folder(path):
            return files.exists(os.path.join(path, "HEAD"))
        return files.exists(path)

    return _down_from_marker(environment.cwd, markers, is_marker)


def main_checkout(environment: Environment) -> str | None:
    """The checkout that this linked worktree belongs to. A folder needs a `.git` to be one."""
    folder = worktree.main_checkout(environment.worktree, environment.files)
    return folder if folder and environment.files.exists(os.path.join(folder, ".git")) else None


def _down_from_marker(
    cwd: str, markers: Sequence[str], is_marker: Callable[[str], bool]
) -> list[str]:
    for folder in ancestors(cwd):
        if any(is_marker(os.path.join(folder, marker)) for marker in markers):
            return list(reversed(ancestors(cwd, folder)))
    return [cwd]
