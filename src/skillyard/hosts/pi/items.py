"""pi's packages, extensions and MCP servers, and the settings that run things.

It has no subagents and no hooks of its own: extensions supply those.
"""

from collections.abc import Iterator

from skillyard.hosts.pi.config import Config
from skillyard.hosts.pi.origins import Origins
from skillyard.records.items import Item

_COMMAND_KEYS = ("shellCommandPrefix", "shellPath", "npmCommand", "externalEditor")


def items(origins: Origins) -> Iterator[Item]:
    config = origins.config
    exists = config.reader.exists
    if origins.packages or any(exists(origin.path) for origin in origins.of("extensions")):
        from skillyard.hosts.pi.plugins import plugin_items

        yield from plugin_items(origins)
    if any(layer.servers for layer in config.layers):
        from skillyard.hosts.pi.servers import server_items

        yield from server_items(origins)
    yield from _settings(config)


def _settings(config: Config) -> Iterator[Item]:
    for layer in config.layers:
        for key in filter(layer.settings.get, _COMMAND_KEYS):
            from skillyard.hosts.shared.items import Declarations

            declared = Declarations(config.environment, layer.project_folder)
            yield from declared.command(layer.settings, key)
