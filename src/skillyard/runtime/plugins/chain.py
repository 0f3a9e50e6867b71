"""The one hook chain: Python and JavaScript plugins, called in the host's load order."""

import json
from collections.abc import Callable
from typing import Any, NamedTuple

from skillyard.errors import DeniedError, Diagnostic, Place
from skillyard.formats.tree import Map, reconciled, to_plain
from skillyard.runtime.plugins.failures import HookRaisedError, PluginError

Data = dict[str, Any]


class CustomTool(NamedTuple):
    description: str
    parameters: Data
    execute: Callable[[Data, Data], Any]


class Plugin(NamedTuple):
    """Each hook is keyed by its name, such as `chat.params`, and changes its values in place."""

    name: str
    project_folder: str | None
    hooks: dict[str, Callable[..., object]]
    tools: dict[str, CustomTool]


class Chain:
    """The loaded plugins, in order. `require_alive` raises if their process has died."""

    def __init__(self) -> None:
        self.plugins: list[Plugin] = []
        self.diagnostics: list[Diagnostic] = []
        self.require_alive: Callable[[], None] = lambda: None
        # What each plugin made of each config, so that its hook does not run at every refresh.
        self._configs: dict[tuple[str, str], Data] = {}

    def has(self, hook: str) -> bool:
        return any(hook in plugin.hooks for plugin in self.plugins)

    def call(self, hook: str, input: Data, output: Data) -> Data:
        """`output`, once every plugin has had its turn."""
        self.notify(hook, input, output)
        return output

    def guard(self, input: Data, arguments: Data) -> Data:
        """The arguments that a tool is to run with. Raises DeniedError if a plugin blocks it."""
        self.require_alive()
        for plugin in self._plugins_with("tool.execute.before"):
            try:
                plugin.hooks["tool.execute.before"](input, {"args": arguments})
            except HookRaisedError as error:
                message = f"blocked by the plugin {plugin.name}: {error}"
                raise DeniedError(message, code="blocked") from None
        return arguments

    def emit(self, type: str, **properties: Any) -> None:
        self.notify("event", {"event": {"type": type, "properties": properties}})

    def notify(self, name: str, *values: Data) -> None:
        for plugin in self._plugins_with(name):
            _run_hook(plugin, name, *values)

    def amend(self, config: Map, vouch: Callable[[str, str | None], None]) -> Map:
        """The config as the `config` hooks leave it. Each change is placed in its plugin."""
        for plugin in self._plugins_with("config"):
            changed = self._config_from(plugin, config)
            vouch(plugin.name, plugin.project_folder)
            config = reconciled(config, changed, Place(plugin.name, 1))
        return config

    def _config_from(self, plugin: Plugin, config: Map) -> Data:
        # Plugins write into these four without looking whether they are there.
        plain = {"agent": {}, "command": {}, "mode": {}, "plugin": [], **to_plain(config)}
        key = (plugin.name, json.dumps(plain))
        if key not in self._configs:
            _run_hook(plugin, "config", plain)
            self._configs[key] = plain
        return self._configs[key]

    def _plugins_with(self, hook: str) -> list[Plugin]:
        return [plugin for plugin in self.plugins if hook in plugin.hooks]


def _run_hook(plugin: Plugin, hook: str, *values: Data) -> None:
    """Only a guard may raise. In any other hook, that is a failure of the plugin."""
    try:
        plugin.hooks[hook](*values)
    except HookRaisedError as error:
        raise PluginError(plugin.name, f"failed in `{hook}`: {error}") from None
