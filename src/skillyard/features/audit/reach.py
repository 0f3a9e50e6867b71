"""Finds the code that an item can come to run, so that the audit reads that and no more."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from skillyard.core.code import Code, loaded_code, named_code
from skillyard.records.items import Item, Run
from skillyard.system.environment import Environment
from skillyard.system.paths import is_within


class Reach(NamedTuple):
    scripts: list[str]
    package_scripts: list[Run]
    # The runs whose search stopped at a limit, and those that lead out of their project.
    unfollowed: list[Run]
    leaving: list[Run]


def reach_of(item: Item, runs: Sequence[Run], home: str | None, environment: Environment) -> Reach:
    """`home` is the folder of the plugin that brings the item."""
    reach = Reach([], [], [], [])
    for run in runs:
        code = _named(run, environment)
        # A command also names data and programs. Those may be private, and are not for review.
        starts = [start for start in (*code.scripts, run.code) if start]
        found = [loaded_code(start, _around(start, home, environment)) for start in starts]
        paths = [path for loaded in found for path in loaded.files]
        # A project must not get an outside file quoted in a finding.
        inside = [path for path in paths if not environment.leaves(item.project_folder, path)]
        reach.scripts.extend(inside)
        reach.package_scripts.extend(_package_scripts(item, run, code, environment))
        if not (code.is_whole and all(loaded.is_whole for loaded in found)):
            reach.unfollowed.append(run)
        if len(inside) < len(paths) and run.command:
            reach.leaving.append(run)
    return reach


def _named(run: Run, environment: Environment) -> Code:
    """A wrapper, as in `hooks/run start`, often takes the name of a script beside it."""
    code = named_code(run, environment)
    beside = [os.path.dirname(script) for script in code.scripts if _is_near(script, run)]
    if not beside:
        return code
    return named_code(run._replace(folders=(*run.folders, *beside)), environment)


def _is_near(script: str, run: Run) -> bool:
    return any(is_within(script, folder) for folder in run.folders)


def _around(script: str, home: str | None, environment: Environment) -> Environment:
    """A plugin's scripts find each other from its folder, as a project's do from the project."""
    if home is None or not is_within(script, home) or environment.project_folder_of(script):
        return environment
    return environment._replace(cwd=environment.files.realpath(home), worktree=None)


def _package_scripts(item: Item, run: Run, code: Code, environment: Environment) -> Iterator[Run]:
    for script in code.package_scripts:
        if not environment.leaves(item.project_folder, script.manifest):
            yield run._replace(command=script.command, place=script.place)
