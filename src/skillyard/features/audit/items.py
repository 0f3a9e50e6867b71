"""Finds what there is to audit: the items, and the files of each."""

import os
from collections.abc import Iterator

from skillyard.errors import Diagnostic
from skillyard.features.audit.collector import Collector
from skillyard.records.skills import SKILL_FILE
from skillyard.system.paths import is_within
from skillyard.system.walk import Walk
from skillyard.workspace import Workspace


def installed_items(workspace: Workspace) -> list[tuple[str, frozenset[str]]]:
    view = workspace.view
    setup, dropped = (
        view.unchecked_setup,
        (f.path or "" for f in view.registry.diagnostics if f.severity == "error"),
    )
    skills = (
        path.removesuffix(os.sep + SKILL_FILE)
        for path in (*(f.location for f in view.registry.files), *dropped)
    )
    written = (path for path in view.reader.paths if path.endswith(".md"))
    code = (
        item.name
        for item in setup.extensions
        if item.kind in ("plugin", "tool") and os.path.isabs(item.name)
    )
    return [
        (path, frozenset())
        for path in dict.fromkeys([*skills, *written, *code])
        if os.path.exists(path)
    ]


def items_at(target: str) -> list[tuple[str, frozenset[str]]]:
    """Each skill is an item. Whatever lies outside all of them is one more."""
    if not os.path.isdir(target):
        return [(target.removesuffix(os.sep + SKILL_FILE), frozenset())]
    skills, has_others = [], False
    walk = Walk(target, follow_links=False)
    for folder, _, files, subfolders in walk:
        subfolders[:] = [] if SKILL_FILE in files else [e for e in subfolders if e.name != ".git"]
        skills += [folder] * (SKILL_FILE in files)
        has_others |= bool(files) and SKILL_FILE not in files
    linked = [
        link
        for link in walk.links
        if os.path.isfile(os.path.join(link, SKILL_FILE)) and os.path.dirname(link) not in skills
    ]
    apart = frozenset([*skills, *linked])
    rest = (
        [(target, apart)]
        if target not in apart and (has_others or set(walk.links) - apart or not apart)
        else []
    )
    return [*((skill, frozenset[str]()) for skill in sorted(apart)), *rest]


def files_of(
    root: str, apart: frozenset[str], collector: Collector, problems: list[Diagnostic]
) -> Iterator[str]:
    if not os.path.isdir(root):
        yield root
        return
    walk = Walk(root, follow_links=False)
    for folder, _, files, subfolders in walk:
        subfolders[:] = [
            entry for entry in subfolders if entry.name != ".git" and entry.path not in apart
        ]
        yield from (os.path.join(folder, name) for name in sorted(files))
    problems += (error.diagnostic() for error in walk.problems)
    for link in (link for link in walk.links if link not in apart):
        if not is_within(os.path.realpath(link), os.path.realpath(root)):
            target = os.readlink(link)
            collector.start_file(link, f"-> {target}")
            collector.note("links", f"{os.path.relpath(link, root)} -> {target}")
            collector.report("link_escapes", f"is a link to {target}, outside the folder")
        elif os.path.basename(link) == SKILL_FILE:
            yield link
