"""Registers Python plugins with pluggy, and gives each as a link in the chain."""

from collections.abc import Callable
from functools import partial
from typing import Any

import pluggy

from skillyard.runtime.plugins import hooks
from skillyard.runtime.plugins.chain import CustomTool, Data, Plugin
from skillyard.runtime.plugins.failures import PluginError
from skillyard.runtime.plugins.python import supervised


class PythonPlugins(pluggy.PluginManager):
    """`served` has pluggy's name for each hook that Skillyard calls, by its dotted name."""

    def __init__(self) -> None:
        super().__init__(hooks.PROJECT)
        self.add_hookspecs(hooks)
        self.served = {name.replace("_", "."): name for name in vars(self.hook)}

    def parse_hookimpl_opts(self, plugin: object, name: str) -> Any:
        """A hook's name is enough. A guard must not lapse because its decorator was forgotten."""
        if options := super().parse_hookimpl_opts(plugin, name):
            return options
        is_named_as_hook = hasattr(self.hook, name) and not name.startswith("_")
        return {} if is_named_as_hook and callable(getattr(plugin, name)) else None

    def start(self, name: str, project_folder: str | None, load: Callable[[], object]) -> Plugin:
        module = supervised(name, "its start", load)
        self.register(module, name)
        self.check_pending()
        found: dict[str, Callable[..., Any]] = {}
        for hook, attribute in self.served.items():
            for implementation in getattr(self.hook, attribute).get_hookimpls():
                if implementation.plugin is module:
                    found[hook] = partial(self._call, name, hook, implementation)
        declared = found.pop("tool")() if "tool" in found else None
        tools = {key: _tool(name, key, tool) for key, tool in (declared or {}).items()}
        return Plugin(name, project_folder, found, tools)

    def _call(self, name: str, hook: str, implementation: Any, *values: Data) -> Any:
        """An implementation takes the arguments that it names, as with any pluggy hook."""
        names = getattr(self.hook, self.served[hook]).spec.argnames
        # An event comes wrapped, as JavaScript plugins get it.
        given = values[0] if hook == "event" else dict(zip(names, values, strict=True))
        arguments = (given[argument] for argument in implementation.argnames)
        return supervised(name, f"`{hook}`", implementation.function, *arguments)


def _tool(plugin: str, key: str, declared: Data) -> CustomTool:
    for field in ("description", "execute"):
        if field not in declared:
            raise PluginError(plugin, f"failed to load: its tool `{key}` has no `{field}`")
    arguments = declared.get("args", {})
    schema = {"type": "object", "properties": arguments, "required": list(arguments)}
    execute = partial(supervised, plugin, f"the tool `{key}`", declared["execute"])
    return CustomTool(declared["description"], schema, execute)
