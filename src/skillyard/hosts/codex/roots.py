"""The folders in which Codex looks for skills, in the order that it looks."""

import os
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from skillyard.errors import FileError, Place
from skillyard.hosts.codex import builtins, layout
from skillyard.hosts.codex.config import Config
from skillyard.records.skills import Owner, Root, Scan

if TYPE_CHECKING:
    from skillyard.hosts.codex.manifest import Manifest
    from skillyard.hosts.codex.plugins import Installed

# When it installs a plugin, Codex makes a skill here of each command that takes no arguments.
MIGRATED_COMMANDS = os.path.join(".codex-plugin", "migrated-command-skills")

_PLUGIN_SCAN = Scan(
    depth=6, dot_folders=False, linked_files=False, most_folders=2_000, companions=("agents",)
)
_STANDARD_PLUGIN_SCAN = _PLUGIN_SCAN._replace(depth=1, least_depth=1)
_SCAN = _PLUGIN_SCAN._replace(companions=("agents", *layout.MANIFEST_FOLDERS))


def roots(config: Config, plugins: Sequence["Installed"]) -> Iterator[Root]:
    environment = config.environment
    for layer in reversed(config.layers[1:]):
        project_folder = environment.project_folder_at(os.path.dirname(layer.folder))
        yield Root(os.path.join(layer.folder, "skills"), _SCAN, project_folder)
    own_scan = _SCAN._replace(reserved=(layout.BUILT_IN_FOLDER,))
    yield Root(os.path.join(config.home, "skills"), own_scan, None)
    yield Root(os.path.join(environment.home, ".agents", "skills"), _SCAN, None)
    yield _built_in_root(config)
    yield Root(os.path.join(layout.system_folder(environment), "skills"), _SCAN, None)
    for plugin in plugins:
        if plugin.folder:
            yield from _plugin_roots(plugin, plugin.folder)
    for folder in config.walk:
        project_folder = environment.project_folder_at(folder)
        yield Root(os.path.join(folder, ".agents", "skills"), _SCAN, project_folder)


def _built_in_root(config: Config) -> Root:
    """A skill that someone adds to the built-in ones loads too, until Codex unpacks them again."""
    folder = layout.built_in_skills(config.home)
    root = Root(folder, _SCAN._replace(reserved=tuple(builtins.SKILLS)), None)
    if cause := builtins.why_off(config):
        return root._replace(off=str(cause))
    try:
        marker = config.environment.files.read(os.path.join(folder, builtins.MARKER_NAME))
    except FileError:
        marker = b""
    if marker.strip() != builtins.MARKER:
        return root._replace(off="the host replaces this folder when it starts")
    return root


def _plugin_roots(plugin: "Installed", folder: str) -> Iterator[Root]:
    manifest = plugin.manifest
    name = manifest.name if manifest else plugin.id.partition("@")[0]
    owner = Owner(plugin.id, plugin.scope, f"{name}:")
    usual = Root(os.path.join(folder, "skills"), _PLUGIN_SCAN, None, plugin.enabled_by, owner=owner)
    found = _named_roots(manifest, usual) if manifest else [usual]
    off = None if plugin.is_on else str(plugin.offer.cause)
    for root in sorted(found, key=lambda root: root.path.split(os.sep)):
        yield root._replace(off=off or root.off)


def _named_roots(manifest: "Manifest", usual: Root) -> list[Root]:
    """The paths in a manifest take the place of `skills/`, unless the host accepts none of them."""
    if manifest.is_standard:
        return [usual._replace(scan=_STANDARD_PLUGIN_SCAN)]
    named = dict(manifest.paths("skills"))
    found = {path: usual._replace(path=path, named_by=place) for path, place in named.items()}
    if named:
        off = f"`skills` at {manifest.fields.place('skills')} names other folders"
        usual = usual._replace(off=off)
    found.setdefault(usual.path, usual)
    for written, place in manifest.written_paths("skills"):
        path = manifest.resolve(written.replace("\0", ""))
        found.setdefault(path, usual._replace(path=path, off=_refused(place)))
    migrated = manifest.resolve(MIGRATED_COMMANDS)
    found[migrated] = usual._replace(path=migrated, off=None)
    return list(found.values())


def _refused(place: Place) -> str:
    return f"the path at {place} must start with `./`, and name a folder inside the plugin"
