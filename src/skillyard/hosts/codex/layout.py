"""Where Codex looks."""

import os
from collections.abc import Sequence

from skillyard.system.environment import Environment
from skillyard.system.paths import ancestors

CONFIG_NAME = "config.toml"
SYSTEM_FOLDER = "/etc/codex"


def user_folder(environment: Environment) -> str:
    return environment.resolve(environment.variables.get("CODEX_HOME") or "~/.codex")


def user_config(environment: Environment) -> str:
    return os.path.join(user_folder(environment), CONFIG_NAME)


def project_folders(environment: Environment, markers: Sequence[str]) -> list[str]:
    """From the nearest folder that has one of these markers, down to the working folder."""
    top = environment.cwd
    for folder in ancestors(environment.cwd):
        if any(environment.files.exists(os.path.join(folder, marker)) for marker in markers):
            top = folder
            break
    return list(reversed(ancestors(environment.cwd, top)))
