"""The one hook chain: Python and JavaScript plugins, called in the host's load order."""

import json
from collections.abc import Callable, Iterator
from functools import partial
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
    """Each hook is keyed by OpenCode's name for it, and changes its values in place."""

    name: str
    project_folder: str | None
    hooks: dict[str, Callable[..., object]]
    tools: dict[str, CustomTool]


class Chain:
    def __init__(self) -> None:
        self.plugins: list[Plugin] = []
        self.diagnostics: list[Diagnostic] = []
        self.require_alive: Callable[[], None] = lambda: None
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
        for plugin, hook in self._with("tool.execute.before"):
            try:
                hook(input, {"args": arguments})
            except HookRaisedError as error:
                raise DeniedError(
                    f"blocked by the plugin {plugin.name}: {error}", code="blocked"
                ) from None
        return arguments

    def emit(self, type: str, **properties: Any) -> None:
        self.notify("event", {"event": {"type": type, "properties": properties}})

    def notify(self, name: str, *values: Data) -> None:
        for plugin, hook in self._with(name):
            _strictly(plugin, name, partial(hook, *values))

    def amend(self, config: Map, vouch: Callable[[str, str | None], None]) -> Map:
        """The config as the `config` hooks leave it. Each change is placed in its plugin."""
        for plugin, hook in self._with("config"):
            plain = {"agent": {}, "command": {}, "mode": {}, "plugin": [], **to_plain(config)}
            key = plugin.name, json.dumps(plain)
            if key not in self._configs:
                _strictly(plugin, "config", partial(hook, plain))
                self._configs[key] = plain
            vouch(plugin.name, plugin.project_folder)
            config = reconciled(config, self._configs[key], Place(plugin.name, 1))
        return config

    def _with(self, name: str) -> Iterator[tuple[Plugin, Callable[..., object]]]:
        return ((plugin, plugin.hooks[name]) for plugin in self.plugins if name in plugin.hooks)


def _strictly(plugin: Plugin, hook: str, call: Callable[[], object]) -> None:
    try:
        call()
    except HookRaisedError as error:
        raise PluginError(plugin.name, f"failed in `{hook}`: {error}") from None
