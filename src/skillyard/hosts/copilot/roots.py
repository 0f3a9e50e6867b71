"""The folders in which Copilot CLI finds skills and commands."""

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal

from skillyard.errors import Place
from skillyard.hosts.copilot import layout
from skillyard.hosts.copilot.config import Config
from skillyard.records.skills import NamedPath, Owner, Root, Scan

if TYPE_CHECKING:
    from skillyard.hosts.copilot.plugins import Bundle

# The host's own words for where a root comes from. They steer the order of the catalog.
Origin = Literal[
    "project", "inherited", "personal-copilot", "personal-agents", "plugin", "custom", "builtin"
]
_SCAN = Scan(dot_folders=False, nested=False)


def find_roots(config: Config) -> dict[Root, Origin]:
    """Strongest first. A folder that is named twice counts at its first place."""
    ignored = dict(config.user.listed("ignoredSkillsLocations"))
    first: dict[tuple[str, Scan], tuple[Root, Origin]] = {}
    for root, origin in (*_skill_roots(config), *_command_roots(config)):
        if root.path in ignored:
            root = root._replace(off=f"`ignoredSkillsLocations` names it ({ignored[root.path]})")
        first.setdefault((root.path, root.scan), (root, origin))
    return dict(first.values())


def _skill_roots(config: Config) -> Iterator[tuple[Root, Origin]]:
    environment = config.environment
    for folder, parent in layout.tool_folders(environment, ".github", ".agents", ".claude"):
        root = Root(os.path.join(folder, "skills"), _SCAN, environment.project_folder_at(parent))
        yield root, _origin_at(parent, config)
    yield Root(layout.user_path(environment, "skills"), _SCAN, None), "personal-copilot"
    if shared := layout.shared_skills(environment):
        yield Root(shared, _SCAN, None), "personal-agents"
    for plugin in config.plugins:
        for path in plugin.manifest.skill_folders():
            yield _of_plugin(Root(path, _SCAN, plugin.project_folder), plugin), "plugin"
    for path in layout.named_folders(environment, "COPILOT_SKILLS_DIRS"):
        yield Root(path, _SCAN, environment.project_folder_of(path)), "custom"
    for entry, place in config.user.listed("skillDirectories"):
        yield _added_root(entry, place, config), "custom"


def _added_root(entry: str, place: Place, config: Config) -> Root:
    environment = config.environment
    path = layout.literal_path(entry, environment.cwd)
    if entry.startswith("~") and not environment.files.is_folder(path):
        problem = f"`{entry}` is not read: the host does not take `~` for the home folder"
        config.reader.note("skills_path_missing", "warning", problem, place, "write the full path")
    return Root(path, _SCAN, environment.project_folder_of(path, entry), place)


def _command_roots(config: Config) -> Iterator[tuple[Root, Origin]]:
    environment = config.environment
    for folder, parent in layout.tool_folders(environment, ".claude"):
        path = os.path.join(folder, "commands")
        root = _command_root(path, path, environment.project_folder_at(parent))
        yield root, _origin_at(parent, config)
    for plugin in config.plugins:
        for path in plugin.manifest.paths("commands"):
            root = _command_root(plugin.folder, path, plugin.project_folder)
            yield _of_plugin(root, plugin), "plugin"


def _command_root(folder: str, named: str, project_folder: str | None) -> Root:
    return Root(folder, Scan(named=(NamedPath(named),)), project_folder, kind="command")


def _origin_at(parent: str, config: Config) -> Origin:
    return "project" if parent == config.environment.cwd else "inherited"


def _of_plugin(root: Root, plugin: "Bundle") -> Root:
    off = None if plugin.is_on else f"the plugin `{plugin.id}` is off: {plugin.offer.cause}"
    return root._replace(off=off, owner=Owner(plugin.id, plugin.scope))
