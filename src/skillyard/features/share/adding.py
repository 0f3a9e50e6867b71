"""`add`: takes skills, or a whole set-up, from a source."""

import os
import posixpath
import re
from collections.abc import Collection, Sequence
from importlib import import_module
from threading import Thread
from typing import Any

from skillyard.errors import Diagnostic, FileError, NotFoundError, Place
from skillyard.features.share.discovery import Item, find_parts, find_skills
from skillyard.features.share.fetching import Opened, Version
from skillyard.features.share.installation import Installation, as_installed, installation
from skillyard.features.share.records import Options, Shared
from skillyard.features.share.slots import INSTRUCTIONS
from skillyard.features.share.sources import parse_source
from skillyard.features.share.trees import Tree
from skillyard.formats.bundle import require_safe
from skillyard.formats.urls import without_credentials, without_secrets
from skillyard.hosts.folders import locked_folder
from skillyard.workspace import Workspace


def add(
    workspace: Workspace,
    source: str,
    *,
    skills: Sequence[str] = (),
    skills_only: bool = False,
    owner: str | None = None,
    **settings: Any,
) -> Shared:
    """Install what `source` offers, or only these `skills`. `settings` are `Options`' fields."""
    origin = parse_source(source, workspace.environment)
    named = {*([skills] if isinstance(skills, str) else skills), *filter(None, [origin.skill])}
    with installation(workspace, Options(**settings)) as work:
        # Loading the audit takes as long as a small fetch, which mostly waits.
        (
            loading := Thread(target=import_module, args=["skillyard.features.audit.auditing"])
        ).start()
        opened = work.fetcher.open(origin)
        if opened.tree:
            items = _items(work, opened, opened.tree, named, skills_only=skills_only)
            versions = {item.key: work.fetcher.pin(opened, item) for item in items}
        else:
            versions = work.fetcher.from_index(opened, named)
        if not versions:
            message = f"{without_secrets(source)} holds no skill"
            raise NotFoundError(message, code="source_empty", diagnostics=work.notes)
        require_safe(f"{key}/file" for key in {*work.entries, *versions})
        for key, (entry, files) in sorted(versions.items()):
            _add_one(work, key, as_installed(key, Version(entry._replace(owner=owner), files)))
        loading.join()
        result = work.finish()
        if not (work.options.globally or work.options.dry_run):
            work.own.remember(version.entry for version in versions.values())
        return result


def _items(
    work: Installation, opened: Opened, tree: Tree, named: Collection[str], *, skills_only: bool
) -> list[Item]:
    folder = opened.origin.folder
    last = re.split(r"[/\\:]", without_credentials(opened.origin.location).rstrip("/"))[-1]
    name = re.sub(r"[^\w.-]+", "-", last.removesuffix(".git")).strip(".-") or "team"
    skills = find_skills(tree, folder, name, named)
    if named or skills_only or any(skill.path == folder for skill in skills):
        return skills
    own = os.path.basename(
        os.path.dirname(locked_folder("command", work.workspace.environment, globally=False))
    )
    parts = [
        p
        for p in find_parts(tree, folder, own)
        if not any(p.path.startswith(f"{s.path}/") for s in skills)
    ]
    if (path := posixpath.join(folder, INSTRUCTIONS)) not in tree.leaves:
        return skills + parts
    if parts or all(skill.path.startswith(posixpath.join(folder, ".")) for skill in skills):
        (files,) = tree.bundles([path])
        return [*skills, *parts, *([Item(f"instructions/{name}", path, files)] if files else [])]
    problem = f"its {INSTRUCTIONS} is left out: in a collection of skills it is for contributors"
    work.notes.append(Diagnostic("instructions_left_out", "warning", problem))
    return skills


def _add_one(work: Installation, key: str, version: Version) -> None:
    old, new, slot = work.entries.get(key), version.entry, work.slot(key)
    step = work.step(key, new, "unchanged")
    if old and old[:2] != new[:2]:
        problem, help = f"`{key}` is installed from {old.source}", f"`skillyard remove {key}` first"
        raise FileError("name_taken", problem, Place(step.path), help)
    if not old and (slot.read(new.files) if "/" in key else os.path.lexists(slot.path)):
        problem = "Skillyard did not install this, so it is never replaced"
        raise FileError(
            "name_taken", problem, Place(step.path), "move it away, or pick with --skill"
        )
    if old == new._replace(owner=new.owner or (old and old.owner)) and len(
        slot.read(new.files)
    ) == len(new.files):
        work.steps.append(step)
    else:
        work.put(key, version, "updated" if old else "added")
