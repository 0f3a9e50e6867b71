"""`add`: takes skills, or a whole set-up, from a source."""

import os
import posixpath
import re
from collections.abc import Collection, Sequence
from importlib import import_module
from threading import Thread

from skillyard.core.lockfile import INSTRUCTIONS, kind_of
from skillyard.errors import Diagnostic, FileError, NotFoundError, Place
from skillyard.features.share.discovery import Item, find_parts, find_skills
from skillyard.features.share.fetching import Version
from skillyard.features.share.finishing import finish
from skillyard.features.share.installation import Installation, with_installation
from skillyard.features.share.pins import as_installed
from skillyard.features.share.records import Options, Review, Shared
from skillyard.features.share.sources import Origin, parse_source
from skillyard.features.share.trees import Tree
from skillyard.formats.bundle import require_safe
from skillyard.formats.urls import without_credentials, without_secrets
from skillyard.hosts.folders import locked_folder
from skillyard.records.progress import Progress, no_progress
from skillyard.workspace import Workspace


def add(
    workspace: Workspace,
    source: str,
    *,
    skills: Sequence[str] = (),
    skills_only: bool = False,
    owner: str | None = None,
    globally: bool = False,
    dry_run: bool = False,
    yes: bool = False,
    accept_risk: bool = False,
    ask: bool = False,
    review: Review | None = None,
    on_progress: Progress = no_progress,
) -> Shared:
    """Install what `source` offers, or only these `skills`."""
    options = Options(
        globally=globally,
        dry_run=dry_run,
        yes=yes,
        accept_risk=accept_risk,
        ask=ask,
        review=review,
        on_progress=on_progress,
    )
    origin = parse_source(source, workspace.environment)
    named = {skills} if isinstance(skills, str) else set(skills)
    if origin.skill:
        named.add(origin.skill)

    def add_all(work: Installation) -> Shared:
        versions = _fetch(work, origin, named, skills_only=skills_only)
        if not versions:
            message = f"{without_secrets(source)} holds no skill"
            raise NotFoundError(message, code="source_empty", diagnostics=work.change.notes)
        require_safe(f"{key}/file" for key in {*work.installed.entries, *versions})
        for key, (entry, files) in sorted(versions.items()):
            _add_one(work, key, as_installed(key, Version(entry._replace(owner=owner), files)))
        result = finish(work)
        if not (globally or dry_run):
            work.pins.own_sources.remember(version.entry for version in versions.values())
        return result

    return with_installation(workspace, options, add_all)


def _fetch(
    work: Installation, origin: Origin, named: Collection[str], *, skills_only: bool
) -> dict[str, Version]:
    # Importing the audit takes as long as a small fetch, which mostly waits.
    importing = Thread(target=import_module, args=["skillyard.features.audit.auditing"])
    importing.start()
    try:
        opened = work.fetcher.open(origin)
        if opened.tree is None:
            return work.fetcher.from_index(opened, named)
        items = _items(work, opened.origin, opened.tree, named, skills_only=skills_only)
        return {item.key: work.fetcher.pin(opened, item) for item in items}
    finally:
        importing.join()


def _items(
    work: Installation, origin: Origin, tree: Tree, named: Collection[str], *, skills_only: bool
) -> list[Item]:
    name = _source_name(origin)
    skills = find_skills(tree, origin.folder, name, named)
    is_one_skill = any(skill.path == origin.folder for skill in skills)
    if named or skills_only or is_one_skill:
        return skills
    commands = locked_folder("command", work.workspace.environment, globally=False)
    config_folder = os.path.basename(os.path.dirname(commands))
    in_skills = tuple(f"{skill.path}/" for skill in skills)
    found = find_parts(tree, origin.folder, config_folder)
    parts = [part for part in found if not part.path.startswith(in_skills)]
    path = posixpath.join(origin.folder, INSTRUCTIONS)
    if path not in tree.leaves:
        return skills + parts
    # A set-up keeps its skills in a host's dot folder. A collection has them out in the open.
    dot_folder = posixpath.join(origin.folder, ".")
    if not parts and not all(skill.path.startswith(dot_folder) for skill in skills):
        problem = (
            f"its {INSTRUCTIONS} is left out: in a collection of skills it is for contributors"
        )
        work.change.notes.append(Diagnostic("instructions_left_out", "warning", problem))
        return skills
    (files,) = tree.bundles([path])
    if files:
        parts.append(Item(f"instructions/{name}", path, files))
    return skills + parts


def _source_name(origin: Origin) -> str:
    """Its last part, as in `setup` for `git@host:team/setup.git`."""
    *_, last = re.split(r"[/\\:]", without_credentials(origin.location).rstrip("/"))
    return re.sub(r"[^\w.-]+", "-", last.removesuffix(".git")).strip(".-") or "team"


def _add_one(work: Installation, key: str, version: Version) -> None:
    old = work.installed.entries.get(key)
    new = version.entry
    slot = work.installed.slot(key)
    place = Place(work.installed.path(key))
    if old is None:
        if _is_taken(work, key, new.files):
            problem = "Skillyard did not install this, so it is never replaced"
            raise FileError("name_taken", problem, place, "move it away, or pick with --skill")
        work.put(key, version, "added")
    elif old.origin != new.origin:
        problem = f"`{key}` is installed from {old.source}"
        raise FileError("name_taken", problem, place, f"`skillyard remove {key}` first")
    elif (
        old == new._replace(owner=new.owner or old.owner)
        and slot.read(new.files).keys() == new.files.keys()
    ):
        work.report(key, new, "unchanged")
        if work.options.ask:
            work.guarded.add(key)
    else:
        work.put(key, version, "updated")


def _is_taken(work: Installation, key: str, names: Collection[str]) -> bool:
    """Whether something of the user's stands where an item with these files would go."""
    placement = work.installed.placements.get(key)
    if placement.now:
        return False  # What has left the lock with a pull or a branch switch is still ours.
    slot = work.installed.slot(key)
    # After `remove`, the folder stays if the user added files to it. They are not in the way.
    if kind_of(key) == "skill" and not placement.steps:
        return os.path.lexists(slot.path)
    return bool(slot.read(names))
