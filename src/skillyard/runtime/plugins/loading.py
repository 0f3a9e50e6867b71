"""Finds the plugins that apply, starts them, and stops them again."""

import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from importlib.metadata import entry_points

import pluggy

from skillyard.core.trust.consent import HOW_TO_TRUST
from skillyard.errors import Diagnostic, FileError
from skillyard.formats.urls import without_secrets
from skillyard.records import items
from skillyard.records.items import Item
from skillyard.runtime.plugins import hooks, javascript_plugins
from skillyard.runtime.plugins.chain import Chain, Plugin
from skillyard.runtime.plugins.failures import HookRaisedError, PluginError
from skillyard.runtime.plugins.javascript import Bridge
from skillyard.runtime.plugins.python import load_file
from skillyard.runtime.plugins.python_plugins import PythonPlugins
from skillyard.workspace import Workspace

# The `@1.2.3` after a package's name.
_VERSION = r"(?<=.)@[^/\\]*$"


@contextmanager
def running_plugins(
    workspace: Workspace, on_log: Callable[[str], None] = lambda line: None
) -> Iterator[Chain]:
    """Run the workspace's plugins for the length of the block, with their config applied to it.

    An untrusted project's plugins are left out, and named in the chain's `diagnostics`.
    """
    with ExitStack() as stack:
        chain = _Loader(workspace, stack, on_log).load_all()
        stack.callback(workspace.amend, None)
        workspace.amend(chain.amend)
        yield chain
        chain.notify("dispose")
        chain.require_alive()


class _Loader:
    def __init__(
        self, workspace: Workspace, stack: ExitStack, on_log: Callable[[str], None]
    ) -> None:
        self._workspace = workspace
        self._stack = stack
        self._on_log = on_log
        self._chain = Chain()
        self._python = PythonPlugins()
        self._bridge: Bridge | None = None

    def load_all(self) -> Chain:
        for point in sorted(entry_points(group=hooks.PROJECT), key=lambda point: point.name):
            with _loading(point.name):
                self._chain.plugins.append(self._python.start(point.name, None, point.load))
        for item in self._wanted():
            if item.project_folder and not self._workspace.trust.obtain():
                problem = f"the plugin {item.id} was not run: the project is not trusted"
                found = Diagnostic("untrusted", "warning", problem, help=HOW_TO_TRUST)
                self._chain.diagnostics.append(found)
            else:
                with _loading(item.id):
                    self._chain.plugins.append(self._start(item))
        return self._chain

    def _wanted(self) -> list[Item]:
        """The plugins that we can run. One that is named twice loads once, as its last mention."""
        view = self._workspace.view
        view.require_every_rule()
        wanted: dict[str, Item] = {}
        for item in view.setup.items():
            if isinstance(item.record, items.Plugin) and item.record.api:
                identity = re.sub(_VERSION, "", item.record.source)
                wanted.pop(identity, None)
                is_off = item.offer.effect == "deny" and not item.offer.lost
                if not is_off:
                    # Messages and the bridge name a plugin by its source.
                    wanted[identity] = item._replace(id=without_secrets(item.record.source))
        return list(wanted.values())

    def _start(self, item: Item) -> Plugin:
        record = item.record
        assert isinstance(record, items.Plugin) and record.api
        if record.source.endswith(".py"):
            return self._python.start(
                item.id, item.project_folder, partial(load_file, record.source)
            )
        request = javascript_plugins.load_request(record, record.api, self._workspace.environment)
        plugin = javascript_plugins.start(self._started_bridge(item.id), item, request)
        for hook in sorted(plugin.hooks.keys() - self._python.served.keys()):
            self._note("warning", f"{item.id}: Skillyard never calls the hook `{hook}`")
        return plugin

    def _started_bridge(self, plugin: str) -> Bridge:
        if self._bridge is None:
            self._bridge = Bridge(self._workspace.environment, plugin, self._note)
            self._stack.callback(self._bridge.close)
            self._chain.require_alive = self._bridge.require_alive
        return self._bridge

    def _note(self, level: str, message: str) -> None:
        found = Diagnostic("not_served", "warning", message)
        if level == "log":
            self._on_log(message)
        elif found not in self._chain.diagnostics:
            self._chain.diagnostics.append(found)


@contextmanager
def _loading(name: str) -> Iterator[None]:
    try:
        yield
    except (HookRaisedError, FileError, pluggy.PluginValidationError) as error:
        raise PluginError(name, f"failed to load: {error}") from None
