"""Where Gemini CLI looks."""

import os
import sys

from skillyard.system.environment import Environment

_SYSTEM_FOLDERS = {
    "darwin": "/Library/Application Support/GeminiCli",
    "win32": "C:\\ProgramData\\gemini-cli",
}
_SYSTEM_FOLDER = _SYSTEM_FOLDERS.get(sys.platform, "/etc/gemini-cli")


def user_folder(environment: Environment, name: str = ".gemini") -> str:
    home = environment.resolve(environment.variables.get("GEMINI_CLI_HOME") or "~/")
    return os.path.join(home, name)


def user_settings(environment: Environment) -> str:
    return os.path.join(user_folder(environment), "settings.json")


def project_settings(environment: Environment) -> str:
    """The host does not search upward."""
    return os.path.join(environment.cwd, ".gemini", "settings.json")


def system_settings(environment: Environment) -> str:
    named = environment.variables.get("GEMINI_CLI_SYSTEM_SETTINGS_PATH")
    return named or os.path.join(_SYSTEM_FOLDER, "settings.json")


def system_defaults(environment: Environment) -> str:
    return os.path.join(os.path.dirname(system_settings(environment)), "system-defaults.json")


def trusted_folders(environment: Environment) -> str:
    named = environment.variables.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH")
    return named or os.path.join(user_folder(environment), "trustedFolders.json")


def extensions_folder(environment: Environment) -> str:
    return os.path.join(user_folder(environment), "extensions")


def enablement(environment: Environment) -> str:
    return os.path.join(extensions_folder(environment), "extension-enablement.json")


def server_enablement(environment: Environment) -> str:
    return os.path.join(user_folder(environment), "mcp-server-enablement.json")


def acknowledged_agents(environment: Environment) -> str:
    return os.path.join(user_folder(environment), "acknowledgments", "agents.json")


def user_policies(environment: Environment) -> str:
    return os.path.join(user_folder(environment), "policies")


def system_policies() -> str:
    return os.path.join(_SYSTEM_FOLDER, "policies")
