"""`test --init`: first cases for a skill, for its author to edit. No model is asked."""

import json
import os
from collections.abc import Sequence
from typing import NamedTuple

from skillyard.core.changes.apply import apply
from skillyard.core.changes.change import Change
from skillyard.core.changes.preview import preview
from skillyard.errors import Diagnostic, SkillyardError
from skillyard.features.writing import changing, hosts_to_protect
from skillyard.formats.differences import diff
from skillyard.hosts.folders import copy_folders
from skillyard.records.skills import SKILL_FILE, Skill
from skillyard.runtime.evals.choosing import chosen_skills, is_installed
from skillyard.runtime.evals.sample_requests import requests_against, requests_for
from skillyard.system.paths import is_within
from skillyard.workspace import Workspace

_QUERIES = "eval_queries.json"
_EVALS = "evals.json"


class Started(NamedTuple):
    """`skills` got new `files`. `kept` are the eval files that were there already."""

    skills: tuple[str, ...]
    files: tuple[str, ...]
    kept: tuple[str, ...]
    diff: str
    changed: bool
    diagnostics: tuple[Diagnostic, ...]


def init_tests(workspace: Workspace, *ids: str, dry_run: bool = False) -> Started:
    """Write the eval files that these skills lack, and never replace one.

    Without ids, it is for each of the project's own skills that has neither file.
    """

    def start(change: Change) -> Started:
        started: list[str] = []
        texts: dict[str, str] = {}
        kept: list[str] = []
        for skill in _skills(workspace, ids):
            _require_writable(skill, workspace)
            kept += _existing(os.path.dirname(skill.location))
            if planned := _planned(skill, workspace, change):
                started.append(skill.id)
                texts |= planned
        for path, text in texts.items():
            change.write_text(workspace.require_inside(path), text)
        previewed = preview(change, hosts_to_protect(workspace))
        if texts and not dry_run:
            apply(previewed)
        return Started(
            skills=tuple(started),
            files=tuple(texts),
            kept=tuple(kept),
            diff="".join(diff(path, None, text) for path, text in texts.items()),
            changed=bool(texts) and not dry_run,
            diagnostics=tuple(change.notes),
        )

    project = workspace.environment.project
    globally = not all(is_within(skill.location, project) for skill in _skills(workspace, ids))
    return changing(workspace, start, globally=globally, dry_run=dry_run)


def _skills(workspace: Workspace, ids: Sequence[str]) -> list[Skill]:
    skills = chosen_skills(workspace, ids, whole_plugins=True)
    if ids:
        return skills
    return [
        skill
        for skill in skills
        if is_within(skill.location, workspace.environment.project)
        and not (skill.source or _obstacle(skill, workspace))
        and not _existing(os.path.dirname(skill.location))
    ]


def _require_writable(skill: Skill, workspace: Workspace) -> None:
    if obstacle := _obstacle(skill, workspace):
        help = "put it in a folder of its own in your project, and write its cases there"
        raise SkillyardError(f"`{skill.id}` {obstacle}", code="not_editable", help=help)


def _obstacle(skill: Skill, workspace: Workspace) -> str | None:
    if os.path.basename(skill.location) != SKILL_FILE:
        return "is a single file, with no folder for cases"
    if is_installed(skill, workspace) or workspace.view.registry.winners[skill.id].root.is_download:
        return "is in a folder that the host replaces when it updates"
    return None


def _existing(folder: str) -> list[str]:
    paths = (os.path.join(folder, "evals", name) for name in (_QUERIES, _EVALS))
    return list(filter(os.path.lexists, paths))


def _planned(skill: Skill, workspace: Workspace, change: Change) -> dict[str, str]:
    """The text of each new file, by its path."""
    folders = _folders(skill, workspace, change)
    # A file that any copy has is the author's work, which a starter must not compete with.
    taken = {os.path.basename(path) for folder in folders for path in _existing(folder)}
    planned: dict[str, str] = {}
    for name, cases in _cases(skill, workspace).items():
        if name not in taken:
            text = json.dumps(cases, indent=2, ensure_ascii=False) + "\n"
            planned |= {os.path.join(folder, "evals", name): text for folder in folders}
    if planned and skill.source:
        message = f"`{skill.id}` was installed, so these cases count as your edits to it"
        help = f"once they are right, `skillyard patch {skill.id}` records them"
        change.notes.append(Diagnostic("edited", "warning", message, skill.location, help=help))
    return planned


def _folders(skill: Skill, workspace: Workspace, change: Change) -> list[str]:
    """Its folder, and those of its copies for other hosts, which would else come to differ."""
    environment = workspace.environment
    own = os.path.dirname(skill.location)
    globally = not is_within(own, environment.project)
    roots = [environment.skills_folder(globally)]
    roots += [copies.folder for copies in copy_folders(environment, globally=globally)]
    by_real_path = {os.path.realpath(own): own}
    for root in roots:
        folder = os.path.join(root, os.path.basename(own))
        if change.read(os.path.join(folder, SKILL_FILE)) == change.read(skill.location):
            by_real_path.setdefault(os.path.realpath(folder), folder)
    return list(by_real_path.values())


def _cases(skill: Skill, workspace: Workspace) -> dict[str, object]:
    """The content of each eval file."""
    wanted = requests_for(skill)
    queries = [{"query": text, "should_trigger": True} for text in wanted]
    for text in requests_against(skill, workspace):
        if text not in wanted:
            queries.append({"query": text, "should_trigger": False})
    # No check is made up, since one that always holds would pass a case that tests nothing.
    case = {
        "id": 1,
        "prompt": wanted[0],
        "files": [],
        "checks": [],
        "expectations": ["The result does what was asked, and leaves no step to the user."],
    }
    return {_QUERIES: queries, _EVALS: {"skill_name": skill.name, "evals": [case]}}
