"""How often each skill was loaded, by the host's own history."""

import os
from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import NamedTuple

from skillyard.errors import Diagnostic, FileError
from skillyard.hosts import switch_of
from skillyard.records.control import History, Load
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
    try:
        history = switch_of(workspace.host).history(workspace.environment)
    except (FileError, OSError, LookupError, TypeError, ValueError, AttributeError) as error:
        # The format is the host's own, and may change with any release.
        problem = f"use is unknown, because the host's history cannot be read: {error}"
        notes.append(Diagnostic("history_unreadable", "warning", problem))
        history = History(set(), [])
    project = workspace.environment.project
    is_known_here = any(is_within(folder, project) for folder in history.folders)
    loads: dict[str, list[Load]] = defaultdict(list)
    for load in history.loads:
        loads[load.skill].append(load)

    def use_of(skill: Skill) -> Use:
        is_local = skill.scope == "project"
        named = (*loads.get(skill.id, ()), *loads.get(os.path.dirname(skill.location), ()))
        if times := [load for load in named if not is_local or is_within(load.cwd, project)]:
            return Use(
                sum(load.times for load in times),
                datetime.fromtimestamp(max(load.time for load in times), UTC).isoformat(
                    timespec="seconds"
                ),
            )
        # With no conversation that could have used it, "unused" would be a guess.
        return Use(0) if (is_known_here if is_local else history.folders) else Use()

    return {skill.id: use_of(skill) for skill in skills}
