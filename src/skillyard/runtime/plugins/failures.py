"""The two ways in which a hook ends badly."""

from skillyard.errors import SkillyardError


class HookRaisedError(Exception):
    """The plugin's own code raised. In a guard, that is how it blocks a call."""


class PluginError(SkillyardError):
    """A plugin failed to load, crashed or hung. Nothing goes on without it."""

    code = "plugin_failed"

    def __init__(self, plugin: str, problem: str, help: str | None = None) -> None:
        super().__init__(f"the plugin {plugin} {problem}", help=help or "fix it or remove it")
