"""`test --offline`: where search ranks a skill for each eval query. No model chose anything."""

from typing import NamedTuple

from skillyard.errors import Diagnostic
from skillyard.features.search.searching import search
from skillyard.runtime.evals.choosing import find_cases
from skillyard.workspace import Workspace

DEPTH = 20


class Hint(NamedTuple):
    """`rank` is None beyond the first `DEPTH`. `rival` is the best-ranked other skill."""

    skill: str
    query: str
    should_trigger: bool
    rank: int | None
    rival: str | None


def rank_cases(workspace: Workspace, *ids: str) -> tuple[list[Hint], list[Diagnostic]]:
    cases, problems = find_cases(workspace, ids)
    hints = []
    for skill, case in cases:
        matches = search(workspace, case.prompt, limit=DEPTH, for_model=True)
        found = [match.id for match in matches]
        rank = found.index(skill.id) + 1 if skill.id in found else None
        rival = next((id for id in found if id != skill.id), None)
        # A case that is judged by its result needs the skill to trigger too.
        should_trigger = case.should_trigger is not False
        hints.append(Hint(skill.id, case.prompt, should_trigger, rank, rival))
    return hints, problems
