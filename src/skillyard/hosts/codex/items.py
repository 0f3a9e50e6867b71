"""What Codex runs: hooks, MCP servers and the notifier."""

import os
from collections.abc import Iterator
from functools import partial

from skillyard import limits
from skillyard.errors import FileError, Place
from skillyard.formats.toml import parse_placed_toml
from skillyard.formats.tree import Map
from skillyard.hosts.codex.config import Config
from skillyard.hosts.codex.layout import CONFIG_NAME
from skillyard.hosts.shared.items import Declarations
from skillyard.records.items import Item, Run, Setting

_HOOKS_NAME = "hooks.json"
_COMMAND_KEYS = ("http_headers_helper", "commandWindows", "command_windows")

_declarations = partial(Declarations, command_keys=_COMMAND_KEYS)


def items(config: Config) -> Iterator[Item]:
    """A project's count even before Codex trusts it, since that is when one reviews them."""
    environment = config.environment
    own = _declarations(environment, None)
    yield from _in_config(config.own, own)
    # The host ignores this key in a project's config.
    yield from own.command(config.own, "notify")
    yield from own.hooks_file(os.path.join(config.home, _HOOKS_NAME))
    for folder, path in config.project_files(CONFIG_NAME):
        if environment.files.is_file(path):
            yield from _in_project_config(path, _declarations(environment, folder))
    for folder, path in config.project_files(_HOOKS_NAME):
        yield from _declarations(environment, folder).hooks_file(path)


def _in_project_config(path: str, declared: Declarations) -> Iterator[Item]:
    try:
        layer = parse_placed_toml(declared.environment.files.text(path, limits.CONFIG_BYTES), path)
    except FileError:
        yield declared.unread(path)
        return
    if layer:
        # Much else in it steers what runs, such as the sandbox.
        run = Run("config", CONFIG_NAME, Place(path), layer)
        yield declared.item("setting", CONFIG_NAME, Setting(layer), run)
        yield from _in_config(layer, declared)


def _in_config(layer: Map, declared: Declarations) -> Iterator[Item]:
    yield from declared.hooks(layer.section("hooks"))
    yield from declared.servers(layer.section("mcp_servers"))
