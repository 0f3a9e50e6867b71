"""Makes items of what one of Codex's layers, or one of its plugins, declares."""

from skillyard.hosts.codex.config import Config
from skillyard.hosts.shared.items import Declarations

_COMMAND_KEYS = ("http_headers_helper", "commandWindows", "command_windows")


def declarations(
    config: Config, project_folder: str | None, plugin: str | None = None, folder: str | None = None
) -> Declarations:
    return Declarations(config.environment, project_folder, plugin, folder, _COMMAND_KEYS)
