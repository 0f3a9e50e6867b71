"""Finds what there is to audit: a set-up's items, or whatever lies at a path."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from skillyard.core.code import Code, loaded_code, named_code
from skillyard.core.inventory import KINDS, Inventory
from skillyard.core.view import View
from skillyard.records.items import Item, Run
from skillyard.records.skills import SKILL_FILE
from skillyard.system.environment import Environment
from skillyard.system.files import Files
from skillyard.system.paths import is_within
from skillyard.system.walk import Walk

_AUDITED_KINDS = [kind for kind in KINDS if kind != "instruction"]


class Target(NamedTuple):
    """One thing that gets an inventory and findings of its own."""

    name: str
    path: str
    # Whether the file or folder at `path` is read. A config is not: only its commands are.
    is_read: bool = True
    # Folders inside it that are targets of their own.
    apart: frozenset[str] = frozenset()
    commands: tuple[Run, ...] = ()
    # The code elsewhere that it runs.
    scripts: tuple[str, ...] = ()
    # Its runs whose code was not all found, because the search stopped at a limit.
    unfollowed: tuple[Run, ...] = ()


def set_up_targets(view: View) -> list[Target]:
    """Everything that the host loads or runs, and the files that it tried to load."""
    inventory = Inventory(view)
    targets = [
        target
        for item in inventory.items(*_AUDITED_KINDS)
        for target in _item_targets(item, inventory.runs(item), view.environment)
    ]
    dropped = (found.path for found in view.registry.diagnostics if found.severity == "error")
    definitions = (path for path in view.reader.paths if path.endswith(".md"))
    targets += map(_whole, filter(None, (*dropped, *definitions)))
    # A file is read once, however many items name it.
    distinct: dict[object, Target] = {}
    for target in targets:
        if not target.is_read:
            distinct.setdefault(len(distinct), target)
        elif view.environment.files.exists(target.path):
            distinct.setdefault(target.path, target)
    return list(distinct.values())


def targets_at(path: str, files: Files) -> list[Target]:
    """Each skill is a target. Whatever lies outside all of them is one more."""
    if not files.is_folder(path):
        return [_whole(path)]
    skills = set()
    has_others = False
    walk = Walk(path, files, follow_links=False)
    for folder, _, names, subfolders in walk:
        if SKILL_FILE in names:
            skills.add(folder)
            subfolders.clear()
        else:
            has_others = has_others or bool(names)
            subfolders[:] = [entry for entry in subfolders if entry.name != ".git"]
    loose_links = {link for link in walk.links if os.path.dirname(link) not in skills}
    skills.update(link for link in loose_links if files.is_file(os.path.join(link, SKILL_FILE)))
    targets = list(map(_whole, sorted(skills)))
    if path not in skills and (has_others or loose_links - skills or not skills):
        targets.append(_whole(path)._replace(apart=frozenset(skills)))
    return targets


def _whole(path: str) -> Target:
    home = path.removesuffix(os.sep + SKILL_FILE)
    return Target(os.path.basename(home), home)


def _item_targets(item: Item, runs: Sequence[Run], environment: Environment) -> Iterator[Target]:
    commands = [run for run in runs if run.command]
    if item.files:
        # The shell blocks in its own text are read with that text.
        commands = [run for run in commands if run.kind != "shell block"]
    scripts: dict[str, None] = {}
    unfollowed = []
    for run in runs:
        code = named_code(run, environment)
        # A command also names data and programs. Those may be private, and are not for review.
        found = [loaded_code(start, environment) for start in (*code.scripts, run.code) if start]
        paths = (path for loaded in found for path in loaded.files)
        # A project must not get an outside file quoted in a finding.
        inside = (path for path in paths if not environment.leaves(item.project_folder, path))
        scripts.update(dict.fromkeys(inside))
        commands += _package_scripts(item, run, code, environment)
        if not (code.is_whole and all(loaded.is_whole for loaded in found)):
            unfollowed.append(run)
    if not item.files and (commands or scripts):
        name = " ".join(filter(None, (item.plugin, item.kind, item.id)))
        yield Target(
            name,
            item.place.path or "",
            is_read=False,
            commands=tuple(commands),
            scripts=tuple(scripts),
            unfollowed=tuple(unfollowed),
        )
    for path in item.files:
        real = environment.files.realpath(path)
        elsewhere = tuple(script for script in scripts if not is_within(script, real))
        yield _whole(path)._replace(
            commands=tuple(commands), scripts=elsewhere, unfollowed=tuple(unfollowed)
        )


def _package_scripts(item: Item, run: Run, code: Code, environment: Environment) -> Iterator[Run]:
    for script in code.package_scripts:
        if not environment.leaves(item.project_folder, script.manifest):
            yield run._replace(command=script.command, place=script.place)
