"""Loads one JavaScript plugin over the bridge, and gives it as a link in the chain."""

import os
import re
from collections.abc import Callable
from functools import partial
from typing import Any

from skillyard import limits
from skillyard.formats.tree import to_plain
from skillyard.records import items
from skillyard.runtime.plugins.chain import CustomTool, Data, Plugin
from skillyard.runtime.plugins.javascript import Bridge
from skillyard.system.environment import Environment
from skillyard.system.paths import ancestors

Ask = Callable[..., Any]


def load_request(record: items.Plugin, api: items.PluginApi, environment: Environment) -> Data:
    """What the bridge needs to load a plugin. Packages are installed first."""
    from skillyard.runtime.plugins.packages import installed_package

    files = environment.files
    path = record.source
    if not os.path.isabs(path):
        path = installed_package(path, environment)
    code = "" if files.is_folder(path) else files.text(path)
    helpers = None
    if _imports_helpers(code, api.helpers):
        nearby = (os.path.join(folder, "node_modules", api.helpers) for folder in ancestors(path))
        if not any(map(files.is_folder, nearby)):
            helpers = {
                "package": api.helpers,
                "folder": installed_package(api.helpers, environment),
            }
    return {
        "kind": "tool" if record.is_tool else "plugin",
        "path": path,
        "options": to_plain(record.options),
        "style": {"prefersSetup": api.prefers_setup, "renamed": api.renamed},
        "isModule": path.endswith(".js") and bool(re.search(r"(?m)^\s*export\b", code)),
        "helpers": helpers,
    }


def start(bridge: Bridge, item: items.Item, request: Data) -> Plugin:
    ask = partial(bridge.ask, item.id)
    loaded = ask("its start", do="load", **request)
    hooks: dict[str, Callable[..., Any]] = {h: partial(_call, ask, h) for h in loaded["hooks"]}
    tools = {
        key: CustomTool(**tool, execute=partial(_execute, ask, key))
        for key, tool in loaded["tools"].items()
    }
    return Plugin(item.id, item.project_folder, hooks, tools)


def _imports_helpers(code: str, package: str) -> bool:
    """The helper package brings zod with it. An import of types alone needs neither."""
    statement = rf"""(?m)^import (?!type )[^;'"]*['"](?:{re.escape(package)}|zod)"""
    return bool(re.search(statement, code))


def _call(ask: Ask, hook: str, *values: Data) -> None:
    """A hook answers by changing its last argument in place."""
    changed = ask(f"`{hook}`", do="hook", name=hook, values=values)
    if not values:
        return
    target = values[-1]
    result = changed[-1]
    if hook == "tool.execute.before":
        target = target["args"]
        result = result["args"]
    target.clear()
    target.update(result)


def _execute(ask: Ask, tool: str, args: Data, context: Data) -> Any:
    what = f"the tool `{tool}`"
    return ask(what, limits.SHELL_SECONDS, do="execute", name=tool, args=args, context=context)
