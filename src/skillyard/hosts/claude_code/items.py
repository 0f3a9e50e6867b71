"""What Claude Code runs: hooks, MCP servers, helper commands, and the shell blocks in skills."""

import os
import re
from collections.abc import Iterator, Sequence

from skillyard.errors import FileError, Place
from skillyard.formats.template import SHELL_BLOCK
from skillyard.formats.tree import Map, from_plain
from skillyard.hosts.claude_code.config import Config
from skillyard.hosts.claude_code.frontmatter import read_fields
from skillyard.hosts.claude_code.layout import Layout
from skillyard.hosts.claude_code.skills import MANIFEST_FOLDER
from skillyard.hosts.shared.items import Declarations
from skillyard.hosts.shared.own_files import as_object
from skillyard.records.items import Item, Run
from skillyard.records.skills import Root
from skillyard.system.environment import Environment
from skillyard.system.walk import files_below

# Settings that are a command, that have a `command`, and that steer what else gets run.
_COMMAND_KEYS = ("apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "otelHeadersHelper")
_HOLDER_KEYS = ("statusLine", "fileSuggestion")
_STEERING_KEYS = ("env", "enabledPlugins", "extraKnownMarketplaces")
_FENCED_SHELL_BLOCK = r"(?s)```!\s*\n(.*?)\n?```"


def items(config: Config, roots: Sequence[Root]) -> Iterator[Item]:
    layout = config.layout
    environment = layout.environment
    for layer in config.layers:
        yield from _in_settings(layer.settings, Declarations(environment, layer.project_folder))
    yield from _users_servers(layout)
    yield from _subagent_hooks(layout.user_folder, Declarations(environment, None))
    for folder in layout.walk:
        declared = Declarations(environment, folder)
        yield from declared.servers_file(os.path.join(folder, ".mcp.json"))
        yield from _subagent_hooks(os.path.join(folder, ".claude"), declared)
    for root in roots:
        if root.scan.companions:
            for name in environment.files.names(root.path):
                yield from _in_plugin(os.path.join(root.path, name), root, environment)


def skill_runs(path: str, environment: Environment) -> list[Run]:
    try:
        data = environment.files.read(path)
    except FileError:
        return []
    text = data.decode(errors="replace")
    folders = (environment.project, os.path.dirname(path))
    scripts = [*re.findall(SHELL_BLOCK, text), *re.findall(_FENCED_SHELL_BLOCK, text)]
    runs = [Run("shell block", script, Place(path), script, script, folders) for script in scripts]
    declared = Declarations(environment, None, plugin_folder=os.path.dirname(path))
    return runs + [run for hook in _frontmatter_hooks(data, path, declared) for run in hook.runs]


def _in_settings(settings: Map, declared: Declarations) -> Iterator[Item]:
    yield from declared.hooks(settings.section("hooks"))
    for key in _COMMAND_KEYS:
        yield from declared.setting(settings, key, settings.get(key))
    for key in _HOLDER_KEYS:
        yield from declared.setting(settings, key, settings.section(key).get("command"))
    for key in _STEERING_KEYS:
        yield from declared.setting(settings, key)


def _users_servers(layout: Layout) -> Iterator[Item]:
    declared = Declarations(layout.environment, None)
    for holder in (layout.state, layout.project_state(layout.top)):
        servers = as_object(holder.get("mcpServers"))
        yield from declared.servers(from_plain(servers, Place(layout.state_file)))


def _subagent_hooks(folder: str, declared: Declarations) -> Iterator[Item]:
    files = declared.environment.files
    agents = os.path.join(folder, "agents")
    if not files.is_folder(agents):
        return
    for path in files_below(agents, files):
        if path.endswith(".md"):
            try:
                yield from _frontmatter_hooks(files.read(path), path, declared)
            except FileError:
                yield declared.unread(path)


def _frontmatter_hooks(data: bytes, path: str, declared: Declarations) -> Iterator[Item]:
    if b"hooks" not in data:
        return
    fields, _ = read_fields(data, path)
    for hook in declared.hooks(fields.section("hooks")):
        # These fields know their line, and not their file.
        place = hook.place._replace(path=path)
        yield hook._replace(place=place, runs=tuple(r._replace(place=place) for r in hook.runs))


def _in_plugin(folder: str, root: Root, environment: Environment) -> Iterator[Item]:
    path = os.path.join(folder, MANIFEST_FOLDER, "plugin.json")
    if not environment.files.is_file(path):
        return
    declared = Declarations(environment, root.project_folder, os.path.basename(folder), folder)
    manifest = declared.read(path)
    if manifest is None:
        yield declared.unread(path)
        manifest = Map()
    declared = declared._replace(plugin=str(manifest.get("name") or declared.plugin))
    yield declared.plugin_item(path)
    inline_hooks = manifest.section("hooks")
    yield from declared.hooks(inline_hooks.section("hooks") or inline_hooks)
    yield from declared.servers(manifest.section("mcpServers"))
    for name in _named_files(manifest, "hooks", "hooks/hooks.json"):
        yield from declared.hooks_file(environment.resolve(name, folder))
    for name in _named_files(manifest, "mcpServers", ".mcp.json"):
        yield from declared.servers_file(environment.resolve(name, folder))


def _named_files(manifest: Map, key: str, usual: str) -> list[str]:
    """A manifest may name one more file for a part, or several."""
    named = [manifest.get(key), *(name for name, _ in manifest.listed(key))]
    names = (name for name in (usual, *named) if isinstance(name, str))
    return list(dict.fromkeys(map(os.path.normpath, names)))
