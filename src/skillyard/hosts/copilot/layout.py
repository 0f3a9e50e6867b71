"""Where Copilot CLI looks."""

import os

from skillyard import limits
from skillyard.errors import FileError
from skillyard.system.environment import Environment

# At the top of a checkout, weakest first.
CLAUDE_SETTINGS = (".claude/settings.json", ".claude/settings.local.json")
OWN_SETTINGS = (".github/copilot/settings.json", ".github/copilot/settings.local.json")
LSP_FILE = ".github/lsp.json"
# In each folder up to the top, the first that exists.
SERVER_FILES = (".mcp.json", ".github/mcp.json")


def user_path(environment: Environment, *names: str) -> str:
    folder = environment.resolve(environment.variables.get("COPILOT_HOME") or "~/.copilot")
    return os.path.join(folder, *names)


def user_settings(environment: Environment) -> str:
    return user_path(environment, "settings.json")


def user_servers(environment: Environment) -> str:
    return user_path(environment, "mcp-config.json")


def state_file(environment: Environment) -> str:
    """What the host keeps for itself: the folders that it trusts, and its copies of plugins."""
    return user_path(environment, "config.json")


def shared_skills(environment: Environment) -> str | None:
    """The user's folder for all hosts, which a home of the host's own replaces."""
    if environment.variables.get("COPILOT_HOME"):
        return None
    return environment.skills_folder(globally=True)


def top(environment: Environment) -> str:
    return environment.worktree or environment.cwd


def hooks_top(environment: Environment) -> str:
    """For hooks, the host takes the nearest `.git` and does not ask whether it is a repository."""
    return _marked_folder(environment) or environment.cwd


def settings_names(environment: Environment, folder: str) -> tuple[str, ...]:
    """Weakest first. The `.claude` in the home folder is not a project's."""
    if folder == environment.real_home:
        return OWN_SETTINGS
    return (*CLAUDE_SETTINGS, *OWN_SETTINGS)


def _marked_folder(environment: Environment) -> str | None:
    """The nearest with a `.git` folder or pointer. Any other `.git` file ends the search."""
    files = environment.files
    for folder in environment.walk:
        marker = os.path.join(folder, ".git")
        if folder == environment.worktree or files.is_folder(marker):
            return folder
        if files.is_file(marker):
            try:
                is_pointer = files.text(marker, limits.CONFIG_BYTES).startswith("gitdir:")
            except FileError:
                return None
            return folder if is_pointer else None
    return None


def at_top(environment: Environment, name: str) -> str:
    return environment.resolve(name, top(environment))


def checkout_walk(environment: Environment) -> list[str]:
    """The working folder, and its parents within the checkout."""
    return environment.walk if environment.worktree else [environment.cwd]


def tool_folders(environment: Environment, *names: str) -> list[tuple[str, str]]:
    """Each folder of these names with its parent, strongest first: by name, and then by nearness.

    Outside git the search goes on to the home folder, where `.claude` is not read.
    """
    walk = environment.walk
    if environment.real_home in walk:
        walk = walk[: walk.index(environment.real_home) + 1]
    return [
        (os.path.join(parent, name), parent)
        for name in names
        for parent in walk
        if (parent, name) != (environment.real_home, ".claude")
    ]


def agent_folders(environment: Environment) -> list[tuple[str, str | None]]:
    """Each with its project folder, strongest first. Unlike a skill, the user's own copy wins."""
    projects = [
        (os.path.join(folder, "agents"), environment.project_folder_at(parent))
        for folder, parent in tool_folders(environment, ".github", ".claude")
    ]
    return [(user_path(environment, "agents"), None), *projects]


def named_folders(environment: Environment, variable: str) -> list[str]:
    """The folders in a comma-separated variable. A `~` is no more than a name."""
    entries = (entry.strip() for entry in environment.variables.get(variable, "").split(","))
    return [literal_path(entry, environment.cwd) for entry in entries if entry]


def literal_path(entry: str, base: str) -> str:
    return os.path.normpath(os.path.join(base, entry))
