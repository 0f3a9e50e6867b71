"""Which skills a request names, and their cases."""

import os
import shlex
from collections.abc import Sequence

from skillyard.core.eval_files import Case, read_cases
from skillyard.core.lookup import bare_name
from skillyard.errors import Diagnostic, NotFoundError, SkillyardError, did_you_mean
from skillyard.records.skills import Skill
from skillyard.system.paths import is_within
from skillyard.workspace import Workspace


def find_cases(
    workspace: Workspace, ids: Sequence[str]
) -> tuple[list[tuple[Skill, Case]], list[Diagnostic]]:
    """The cases of these skills, or else of every skill that has some."""
    found: list[tuple[Skill, Case]] = []
    problems: list[Diagnostic] = []
    for skill in chosen_skills(workspace, ids):
        cases, faults = read_cases(os.path.dirname(skill.location), workspace.environment.files)
        found += [(skill, case) for case in cases]
        problems += faults
        if ids and not cases and not faults:
            problem = f"`{skill.id}` has no cases"
            problems.append(
                Diagnostic(
                    "no_cases", "error", problem, skill.location, help=_how_to_start([skill.id])
                )
            )
    if not found:
        message = "there are no cases to run"
        is_broken = any(problem.code != "no_cases" for problem in problems)
        help = None if is_broken else _how_to_start(ids)
        if help:  # Once is enough.
            problems = [problem._replace(help=None) for problem in problems]
        raise SkillyardError(message, code="no_cases", help=help, diagnostics=problems)
    return found, problems


def _how_to_start(ids: Sequence[str]) -> str:
    command = shlex.join(["skillyard", "test", *ids, "--init"])
    return f"`{command}` writes starter cases in evals/, beside SKILL.md"


def chosen_skills(
    workspace: Workspace, ids: Sequence[str], *, whole_plugins: bool = False
) -> list[Skill]:
    """Without ids, those of installed plugins are left out. Their authors' cases cost money."""
    skills = {skill.id: skill for skill in workspace.skills() if not skill.builtin}
    chosen: dict[str, Skill] = {}
    for id in ids:
        if id in skills:
            chosen[id] = skills[id]
        elif parts := _parts(workspace, id):
            if not whole_plugins:
                parts = _with_cases(parts, workspace) or parts
            chosen |= {skill.id: skill for skill in parts}
        else:
            message = f"{workspace.host.title} does not discover a skill `{id}`"
            help = did_you_mean(id, skills) or f"`skillyard inspect {id}` looks for the reason"
            raise NotFoundError(message, help=help)
    return list(chosen.values()) or [
        skill for skill in skills.values() if not is_installed(skill, workspace)
    ]


def is_installed(skill: Skill, workspace: Workspace) -> bool:
    return bool(skill.plugin) and not is_within(skill.location, workspace.environment.project)


def _parts(workspace: Workspace, plugin: str) -> list[Skill]:
    """A plugin's name stands for its skills."""
    return [s for s in workspace.skills() if s.plugin and plugin in (s.plugin, bare_name(s.plugin))]


def _with_cases(skills: list[Skill], workspace: Workspace) -> list[Skill]:
    files = workspace.environment.files
    return [s for s in skills if any(read_cases(os.path.dirname(s.location), files))]
