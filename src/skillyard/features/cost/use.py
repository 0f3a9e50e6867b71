"""How often each skill was loaded, by the host's own history."""

import os
from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import NamedTuple

from skillyard.errors import Diagnostic, FileError
from skillyard.records.history import History, Load
from skillyard.records.skills import Skill
from skillyard.system.paths import is_within
from skillyard.workspace import Workspace


class Use(NamedTuple):
    """Both are None where the history cannot tell."""

    uses: int | None = None
    last_used: str | None = None


def uses_of(
    workspace: Workspace, skills: Iterable[Skill], notes: list[Diagnostic]
) -> dict[str, Use]:
    history = _history(workspace, notes)
    project = workspace.environment.project
    has_run_here = any(is_within(folder, project) for folder in history.folders)
    by_skill: dict[str, list[Load]] = defaultdict(list)
    for load in history.loads:
        by_skill[load.skill].append(load)
    uses = {}
    for skill in skills:
        loads = [*by_skill.get(skill.id, ()), *by_skill.get(os.path.dirname(skill.location), ())]
        had_a_chance = bool(history.folders)
        if skill.scope == "project":
            loads = [load for load in loads if is_within(load.cwd, project)]
            had_a_chance = has_run_here
        # With no conversation that could have used it, "unused" would be a guess.
        uses[skill.id] = _use(loads) if loads or had_a_chance else Use()
    return uses


def _history(workspace: Workspace, notes: list[Diagnostic]) -> History:
    runner = workspace.host.runner(workspace.environment)
    try:
        return runner.history()
    except (FileError, OSError, LookupError, TypeError, ValueError, AttributeError) as error:
        # The format is the host's own, and may change with any release.
        problem = f"use is unknown, because the host's history cannot be read: {error}"
        notes.append(Diagnostic("history_unreadable", "warning", problem))
        return History(set(), [])


def _use(loads: list[Load]) -> Use:
    if not loads:
        return Use(0)
    last = datetime.fromtimestamp(max(load.time for load in loads), UTC)
    return Use(sum(load.times for load in loads), last.isoformat(timespec="seconds"))
