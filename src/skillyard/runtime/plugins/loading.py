"""Finds the plugins that apply, starts them, and stops them again."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from importlib.metadata import entry_points
from typing import Any

import pluggy

from skillyard import limits
from skillyard.core.host import Extension
from skillyard.core.trust.consent import HOW_TO_TRUST
from skillyard.errors import Diagnostic, FileError
from skillyard.formats.tree import to_plain
from skillyard.formats.urls import without_secrets
from skillyard.runtime.plugins import hooks
from skillyard.runtime.plugins.chain import Chain, CustomTool, Data, Plugin
from skillyard.runtime.plugins.failures import HookRaisedError, PluginError
from skillyard.runtime.plugins.javascript import Bridge
from skillyard.system.files import read_text
from skillyard.system.paths import ancestors
from skillyard.workspace import Workspace

_HELPERS = "@opencode-ai/plugin"


class _Manager(pluggy.PluginManager):
    def parse_hookimpl_opts(self, plugin: object, name: str) -> Any:
        """A hook's name is enough. A guard must not lapse because its decorator was forgotten."""
        is_hook = hasattr(self.hook, name) and name[0] != "_" and callable(getattr(plugin, name))
        return super().parse_hookimpl_opts(plugin, name) or ({} if is_hook else None)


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
        self._workspace, self._stack, self._on_log = workspace, stack, on_log
        self._chain, self._manager = Chain(), _Manager(hooks.PROJECT)
        self._manager.add_hookspecs(hooks)
        self._served = {name.replace("_", "."): name for name in vars(self._manager.hook)}
        self._bridge: Bridge | None = None

    def load_all(self) -> Chain:
        for point in sorted(entry_points(group=hooks.PROJECT), key=lambda point: point.name):
            self._add(point.name, partial(self._python, point.name, None, point.load))
        for extension in self._wanted():
            name = without_secrets(extension.name)
            if extension.project_folder and not self._workspace.trust.obtain():
                problem = f"the plugin {name} was not run: the project is not trusted"
                self._chain.diagnostics.append(
                    Diagnostic("untrusted", "warning", problem, help=HOW_TO_TRUST)
                )
            elif name.endswith(".py"):
                from skillyard.runtime.plugins.python import load_file

                self._add(
                    name,
                    partial(
                        self._python,
                        name,
                        extension.project_folder,
                        partial(load_file, extension.name),
                    ),
                )
            else:
                self._add(name, partial(self._javascript, name, extension))
        return self._chain

    def _wanted(self) -> list[Extension]:
        """A plugin that is named twice loads once, as its last mention."""
        self._workspace.view.require_every_rule()
        wanted: dict[str, Extension] = {}
        for extension in self._workspace.view.setup.extensions:
            if extension.kind in ("plugin", "tool"):
                identity = re.sub(r"(?<=.)@[^/\\]*$", "", extension.name)
                wanted.pop(identity, None)
                wanted[identity] = extension
        return list(wanted.values())

    def _add(self, name: str, load: Callable[[], Plugin]) -> None:
        try:
            self._chain.plugins.append(load())
        except (HookRaisedError, FileError, pluggy.PluginValidationError, KeyError) as error:
            raise PluginError(name, f"failed to load: {error}") from None

    def _python(self, name: str, project_folder: str | None, load: Callable[[], object]) -> Plugin:
        from skillyard.runtime.plugins.python import supervised

        module = supervised(name, "its start", load)
        self._manager.register(module, name)
        self._manager.check_pending()

        def call(hook: str, impl: Any, *values: Data) -> Any:
            given = dict(
                zip(
                    getattr(self._manager.hook, self._served[hook]).spec.argnames,
                    values,
                    strict=True,
                )
            )
            given = values[0] if hook == "event" else given
            return supervised(
                name, f"`{hook}`", impl.function, *(given[arg] for arg in impl.argnames)
            )

        found: dict[str, Callable[..., Any]] = {
            hook: partial(call, hook, impl)
            for hook, attribute in self._served.items()
            for impl in getattr(self._manager.hook, attribute).get_hookimpls()
            if impl.plugin is module
        }
        tools = {
            key: CustomTool(
                tool["description"],
                {
                    "type": "object",
                    "properties": tool.get("args", {}),
                    "required": [*tool.get("args", {})],
                },
                partial(supervised, name, f"the tool `{key}`", tool["execute"]),
            )
            for key, tool in (found.pop("tool", dict)() or {}).items()
        }
        return Plugin(name, project_folder, found, tools)

    def _javascript(self, name: str, extension: Extension) -> Plugin:
        request = self._load_request(extension)
        ask = partial(self._started_bridge(name).ask, name)
        loaded = ask("its start", do="load", **request)
        for hook in sorted(set(loaded["hooks"]) - self._served.keys()):
            self._note("warning", f"{name}: Skillyard never calls the hook `{hook}`")

        def call(hook: str, *values: Data) -> None:
            changed = ask(f"`{hook}`", do="hook", name=hook, values=values)
            target, result = (values[-1], changed[-1]) if values else ({}, {})
            if hook == "tool.execute.before":
                target, result = target["args"], result["args"]
            target.clear()
            target.update(result)

        def execute(tool: str, args: Data, context: Data) -> Any:
            return ask(
                f"the tool `{tool}`",
                limits.SHELL_SECONDS,
                do="execute",
                name=tool,
                args=args,
                context=context,
            )

        tools = {
            key: CustomTool(**tool, execute=partial(execute, key))
            for key, tool in loaded["tools"].items()
        }
        return Plugin(
            name,
            extension.project_folder,
            {hook: partial(call, hook) for hook in loaded["hooks"]},
            tools,
        )

    def _load_request(self, extension: Extension) -> Data:
        from skillyard.runtime.plugins.packages import installed_package

        environment, path = self._workspace.environment, extension.name
        if not os.path.isabs(path):
            path = installed_package(path, environment)
        code = "" if os.path.isdir(path) else read_text(path)
        needs_helpers = re.search(rf"(?m)^import (?!type )[^;'\"]*['\"]({_HELPERS}|zod)", code)
        own = (os.path.join(folder, "node_modules", _HELPERS) for folder in ancestors(path))
        return {
            "kind": extension.kind,
            "path": path,
            "options": to_plain(extension.settings),
            "style": self._workspace.host.plugin_style,
            "isModule": path.endswith(".js") and bool(re.search(r"(?m)^\s*export\b", code)),
            "helpers": needs_helpers
            and not any(map(os.path.isdir, own))
            and installed_package(_HELPERS, environment),
        }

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
