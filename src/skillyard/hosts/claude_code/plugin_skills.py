"""The skills and commands of plugins: their roots and their order."""

import os
from collections.abc import Sequence

from skillyard.hosts.claude_code.manifest import Bundle
from skillyard.records.scope import Scope
from skillyard.records.skills import SKILL_FILE, NamedPath, Owner, Root, Scan
from skillyard.system.files import Files


def plugin_roots(bundles: Sequence[Bundle], files: Files) -> list[Root]:
    """Strongest first, as in the catalog: every plugin's commands, and then their skills."""
    present = [bundle for bundle in bundles if bundle.folder]
    commands = [
        _root(bundle, Scan(every_file=True, named=tuple(paths)))._replace(kind="command")
        for bundle in present
        if (paths := bundle.paths("commands", "commands"))
    ]
    skills = [_root(b, Scan(named=tuple(_skill_folders(b, files)))) for b in present]
    return [*commands, *skills]


def _root(bundle: Bundle, scan: Scan) -> Root:
    scope: Scope = "project" if bundle.scope in ("project", "local") else "user"
    owner = Owner(bundle.id, scope, f"{bundle.name}:")
    # A project's skills are read while their plugin is off, so that trust covers what they run.
    off = None if bundle.project_folder or bundle.is_on else str(bundle.offer.cause)
    folder = bundle.folder or ""
    return Root(folder, scan, bundle.project_folder, bundle.enabled_by, off, owner=owner)


def _skill_folders(bundle: Bundle, files: Files) -> list[NamedPath]:
    folder = bundle.folder or ""
    usual = NamedPath(os.path.join(folder, "skills"))
    named = bundle.named("skills")
    if not named:
        return [NamedPath(folder) if bundle.has(SKILL_FILE) and not bundle.has("skills") else usual]
    # Plugins that share a marketplace's folder each pick their own skills from it.
    is_choice = bundle.is_whole_marketplace and "skills" in bundle.entry
    if is_choice and any(n.path != folder and files.is_folder(n.path) for n in named):
        return named
    return [usual, *named]
