"""Where pi looks."""

import os

from skillyard.system.environment import HOME_PREFIXES, Environment
from skillyard.system.paths import ancestors

SETTINGS_NAME = "settings.json"
SERVERS_NAME = "mcp.json"


def user_folder(environment: Environment) -> str:
    named = environment.variables.get("PI_CODING_AGENT_DIR")
    return resolve(named or "~/.pi/agent", environment.cwd, environment)


def project_folder(environment: Environment) -> str:
    """The host does not search upward for it."""
    return os.path.join(environment.cwd, ".pi")


def own_folder(environment: Environment, *, project: bool) -> str:
    return project_folder(environment) if project else user_folder(environment)


def shared_folders(environment: Environment) -> list[str]:
    """The project's `.agents` folders, nearest first. Any `.git` ends the search, sound or not."""
    folders = []
    for folder in ancestors(environment.cwd):
        if folder != environment.home:
            folders.append(os.path.join(folder, ".agents"))
        if environment.files.exists(os.path.join(folder, ".git")):
            break
    return folders


def resolve(entry: str, base: str, environment: Environment) -> str:
    """The path that a setting names. It may be a `file:` URL."""
    return os.path.normpath(os.path.join(base, expanded(entry.strip(), environment)))


def expanded(entry: str, environment: Environment) -> str:
    if entry.startswith("file://"):
        from urllib.request import url2pathname

        return url2pathname(entry.removeprefix("file://"))
    if entry == "~" or entry.startswith(HOME_PREFIXES):
        return environment.home + entry.removeprefix("~")
    return entry
