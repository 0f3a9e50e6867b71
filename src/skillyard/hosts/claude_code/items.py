"""What Claude Code runs: hooks, servers, helper commands, and the shell blocks in skills."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from skillyard.errors import FileError, Place
from skillyard.formats.template import SHELL_BLOCK
from skillyard.formats.tree import Map, from_plain
from skillyard.hosts.claude_code.config import Config
from skillyard.hosts.claude_code.frontmatter import read_fields
from skillyard.hosts.claude_code.layout import MANIFEST_FOLDER, Layout
from skillyard.hosts.shared.items import Declarations, as_map
from skillyard.hosts.shared.lenient_json import as_object
from skillyard.records.items import Item, Plugin, Run
from skillyard.system.environment import Environment
from skillyard.system.paths import ancestors

if TYPE_CHECKING:
    from skillyard.hosts.claude_code.manifest import Bundle

# Settings that are a command, that have a `command`, and that steer what else gets run.
_COMMAND_KEYS = (
    "apiKeyHelper",
    "awsAuthRefresh",
    "awsCredentialExport",
    "gcpAuthRefresh",
    "otelHeadersHelper",
    "proxyAuthHelper",
)
_HOLDER_KEYS = ("statusLine", "subagentStatusLine", "fileSuggestion")
_STEERING_KEYS = ("env", "enabledPlugins", "extraKnownMarketplaces")
_SERVERS_NAME = ".mcp.json"
# The `!` must start a word or the body, so console.log(`Done!`) opens no block.
_INLINE_SHELL_BLOCK = rf"(?:(?<!\S)|(?<=---)){SHELL_BLOCK}"
_FENCED_SHELL_BLOCK = r"(?s)```!\s*+(.*?)\n?```"

_declarations = partial(Declarations, command_keys=("headersHelper",))


def items(config: Config, bundles: Sequence["Bundle"]) -> Iterator[Item]:
    layout = config.layout
    environment = layout.environment
    for layer in config.layers:
        yield from _in_settings(layer.settings, _declarations(environment, layer.project_folder))
    yield from _users_servers(layout)
    yield from _projects_servers(layout)
    yield from _in_subagents(layout.user_folder, _declarations(environment, None))
    for folder in layout.walk:
        yield from _in_subagents(
            os.path.join(folder, ".claude"), _declarations(environment, folder)
        )
    for bundle in bundles:
        yield from _in_plugin(bundle, environment)


def skill_runs(path: str, environment: Environment) -> list[Run]:
    try:
        data = environment.files.read(path)
        fields = _fields(data, path)
    except FileError:
        return []
    text = data.decode(errors="replace")
    folder = os.path.dirname(path)
    # The second is for `${CLAUDE_SKILL_DIR}`, and the third for `${CLAUDE_PLUGIN_ROOT}`.
    folders = (environment.project, folder, *_plugin_folders(folder, environment))
    scripts = [*re.findall(_INLINE_SHELL_BLOCK, text), *re.findall(_FENCED_SHELL_BLOCK, text)]
    runs = [Run("shell block", script, Place(path), script, script, folders) for script in scripts]
    declared = _declarations(environment, None, plugin_folder=folder, path=path)
    return runs + [run for hook in declared.hooks(fields.section("hooks")) for run in hook.runs]


def _plugin_folders(folder: str, environment: Environment) -> Iterator[str]:
    for above in ancestors(folder, environment.project):
        if environment.files.is_folder(os.path.join(above, MANIFEST_FOLDER)):
            yield above


def _in_settings(settings: Map, declared: Declarations) -> Iterator[Item]:
    yield from declared.hooks(settings.section("hooks"))
    for key in _COMMAND_KEYS:
        yield from declared.command(settings, key)
    for key in _HOLDER_KEYS:
        yield from declared.command(settings.section(key), "command", name=key)
    for key in _STEERING_KEYS:
        yield from declared.setting(settings, key)
    yield from declared.command(settings.section("env"), "CLAUDE_CODE_SHELL_PREFIX")


def _users_servers(layout: Layout) -> Iterator[Item]:
    declared = _declarations(layout.environment, None)
    for holder in (layout.state, layout.project_state(layout.top)):
        servers = as_object(holder.get("mcpServers"))
        yield from declared.servers(from_plain(servers, Place(layout.state_file)))


def _projects_servers(layout: Layout) -> Iterator[Item]:
    """This one search goes on past the top of the checkout."""
    environment = layout.environment
    for folder in ancestors(environment.cwd):
        path = os.path.join(folder, _SERVERS_NAME)
        project_folder: str | None = folder
        if folder not in layout.walk:
            project_folder = environment.project_folder_of(path, _SERVERS_NAME)
        declared = _declarations(environment, project_folder)
        yield from declared.in_file(path, partial(_servers, declared))


def _servers(declared: Declarations, content: Map) -> Iterator[Item]:
    """Only a plugin may leave out the `mcpServers` around its servers."""
    is_bare = declared.plugin and "mcpServers" not in content
    return declared.servers(content if is_bare else content.section("mcpServers"))


def _in_subagents(folder: str, declared: Declarations) -> Iterator[Item]:
    return declared.in_folder(os.path.join(folder, "agents"), ".md", _in_subagent)


def _in_subagent(data: bytes, declared: Declarations) -> Iterator[Item]:
    fields = _fields(data, declared.path or "")
    yield from declared.hooks(fields.section("hooks"))
    for servers, _ in fields.listed("mcpServers"):
        yield from declared.servers(as_map(servers))


def _fields(data: bytes, path: str) -> Map:
    """Most files declare nothing that runs, and need no parsing."""
    if b"hooks" not in data and b"mcpServers" not in data:
        return Map()
    fields, _ = read_fields(data, path)
    return fields


def _in_plugin(bundle: "Bundle", environment: Environment) -> Iterator[Item]:
    folder = bundle.folder
    declared = _declarations(environment, bundle.project_folder, bundle.id, folder)
    path = bundle.manifest_path
    record = Plugin(
        folder or bundle.id,
        marketplace=bundle.marketplace,
        scope=bundle.scope,
        enabled_by=bundle.enabled_by,
        version=bundle.version or bundle.declared.get("version"),
    )
    yield declared.plugin_item(path, record, bundle.offer, bundle.declared.get("description"))
    if not folder or not (bundle.is_on or bundle.project_folder):
        return
    manifest = declared.read(path)
    if manifest is None:
        yield declared.unread(path)
        manifest = Map()
    for key, (usual_file, find) in _PLUGIN_PARTS.items():
        # A part is written in the manifest, or in files that the manifest may name.
        value = manifest.get(key)
        yield from find(declared, as_map(value))
        named = value if isinstance(value, list) else [value]
        names = (name for name in (usual_file, *named) if isinstance(name, str))
        for file in dict.fromkeys(environment.resolve(name, folder) for name in names):
            yield from declared.in_file(file, partial(find, declared))


def _plugin_hooks(declared: Declarations, content: Map) -> Iterator[Item]:
    return declared.hooks(content.section("hooks") or content)


def _monitors(declared: Declarations, monitors: Map) -> Iterator[Item]:
    for monitor in monitors.values():
        yield from declared.command(as_map(monitor), "command", name="monitor")


_PLUGIN_PARTS: dict[str, tuple[str, Callable[[Declarations, Map], Iterator[Item]]]] = {
    "hooks": ("hooks/hooks.json", _plugin_hooks),
    "mcpServers": (_SERVERS_NAME, _servers),
    "lspServers": (".lsp.json", Declarations.language_servers),
    "monitors": ("monitors/monitors.json", _monitors),
}
