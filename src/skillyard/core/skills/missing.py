"""Looks wherever a user may have put a skill, and says why the host does not load it there."""

import os
import re
from collections.abc import Iterator

from skillyard import limits
from skillyard.core.host import Host, Root, Setup
from skillyard.core.skills.registry import Registry
from skillyard.errors import Diagnostic, FileError, Place
from skillyard.formats import frontmatter
from skillyard.records.skills import SKILL_FILE
from skillyard.system.environment import Environment
from skillyard.system.files import read_text
from skillyard.system.paths import ancestors, is_within
from skillyard.system.walk import CLUTTER, Walk

_TOOL_FOLDERS = (
    *("", ".agent", ".agents", ".claude", ".codex", ".cursor", ".gemini", ".github", ".opencode"),
    *(".v3code", ".windsurf", "opencode", ".config/agents", ".config/opencode"),
)
_SKILL_FOLDERS = ("skills", "skill", "Skills")
_NAME_LINE = r"""(?m)^\W*name:\s*["']?{}["']?\s*$"""


def explain_missing(
    id: str, host: Host, setup: Setup, registry: Registry, environment: Environment
) -> list[Diagnostic]:
    """A reason for each file that answers to `id` and is not registered under it."""
    files = registry.files
    registered = {file.location: file for file in files}
    reported = {problem.path: problem for problem in reversed(registry.diagnostics)}
    reasons = [
        _other_id(file.location, id, file.id)
        for file in files
        if file.id != id and _fold(id) in map(_fold, (file.id, file.name, _label(file.location)))
    ]
    seen = {os.path.realpath(file.location) for file in files if _label(file.location) == id}
    for path in _candidates(setup, environment):
        if path not in registered and _answers_to(path, id) and os.path.realpath(path) not in seen:
            seen.add(os.path.realpath(path))
            reasons.append(reported.get(path) or _unread(path, host, setup, environment))
    links = (problem for problem in registry.diagnostics if problem.code == "link_broken")
    return reasons + [link for link in links if id in (link.path or "").split(os.sep)[-2:]]


def _candidates(setup: Setup, environment: Environment) -> Iterator[str]:
    bases = dict.fromkeys([*ancestors(environment.cwd), environment.home])
    look_alikes = (
        os.path.normpath(os.path.join(base, tool, name))
        for base in bases
        for tool in _TOOL_FOLDERS
        for name in _SKILL_FOLDERS
    )
    folders = dict.fromkeys([*(root.path for root in setup.roots), *look_alikes])
    for folder in filter(os.path.isdir, folders):
        yield from _skill_like_files(folder, flat=True)
    if environment.worktree and environment.project_folder_at(environment.worktree):
        yield from _skill_like_files(environment.worktree, flat=False, skip=set(folders) | CLUTTER)


def _skill_like_files(root: str, *, flat: bool, skip: set[str] | None = None) -> Iterator[str]:
    for folder, depth, files, subfolders in Walk(root, limit=limits.GLOB_FOLDERS):
        if skip:
            subfolders[:] = [e for e in subfolders if skip.isdisjoint((e.name, e.path))]
        loose = flat and depth <= 1 and SKILL_FILE not in files
        for name in files:
            if name.lower().startswith("skill.md") or (loose and name.lower().endswith(".md")):
                yield os.path.join(folder, name)


def _label(path: str) -> str:
    """What a user would call the file: its folder's name, or a flat file's own."""
    folder, name = os.path.split(path)
    return os.path.basename(folder) if name.lower().startswith("skill.md") else name[:-3]


def _fold(name: str) -> str:
    return name.casefold().replace("_", "-").replace(" ", "-")


def _answers_to(path: str, id: str) -> bool:
    if _fold(_label(path)) == _fold(id):
        return True
    try:
        head = read_text(path)[: limits.FRONTMATTER_CHARS]
    except FileError:
        return False
    try:
        return id in head and frontmatter.parse(head).fields["name"] == id
    except (FileError, KeyError):
        return bool(re.search(_NAME_LINE.format(re.escape(id)), head[:4096]))


def _other_id(path: str, wanted: str, actual: str) -> Diagnostic:
    problem = f"this skill is loaded, but its id is `{actual}`, not `{wanted}`"
    return Diagnostic("other_id", "info", problem, path, help=f"use `{actual}` in rules and calls")


def _unread(path: str, host: Host, setup: Setup, environment: Environment) -> Diagnostic:
    holding = [root for root in setup.roots if is_within(path, root.path)]
    if root := min(holding, key=lambda root: bool(root.off), default=None):
        code, problem, help = _in_root(path, root)
    else:
        code, problem = "folder_not_read", f"{host.title} does not read this folder"
        roots = [
            root for root in setup.roots if not (root.off or root.named_by or root.scan.every_file)
        ]
        near = [root for root in roots if root.project_folder == environment.project] or roots
        best = max(near, key=lambda root: (".agents" in root.path, root.path.endswith("s")))
        help = f"move the skill's folder into {best.path}"
        if is_within(path, environment.skills_folder(not environment.project_folder_of(path))):
            help = f"run `skillyard sync`, or {help}"
        if below := _start_folder(path, roots, environment):
            problem, help = "the host looks upward only", f"start it in {below}, or {help}"
    return Diagnostic(code, "error", problem, *Place(path), help)


def _start_folder(path: str, roots: list[Root], environment: Environment) -> str | None:
    """The folder in which the host would have to start to see `path`."""
    usual = (
        root.path[len(root.project_folder) :]
        for root in roots
        if root.project_folder == environment.cwd
    )
    starts = (path.partition(tail + os.sep)[0] for tail in usual if tail + os.sep in path)
    return next((start for start in starts if is_within(start, environment.project)), None)


def _in_root(path: str, root: Root) -> tuple[str, str, str]:
    if root.off:
        return "root_off", f"{root.path} is not read: {root.off}", "change that, or move the skill"
    if os.path.basename(path) != SKILL_FILE:
        help = f"save it as {SKILL_FILE} in a folder of its own"
        return "file_name", f"the host reads only a file named exactly {SKILL_FILE}", help
    return (
        "folder_skipped",
        "the host does not enter a folder on the way",
        f"move it into {root.path}",
    )
