"""Finds each skill's cases, runs them side by side, and sums up."""

import os
import tempfile
from collections.abc import Sequence
from multiprocessing.pool import ThreadPool
from typing import Any, Literal, NamedTuple

from skillyard.core.eval_files import Case, read_cases
from skillyard.errors import Diagnostic, NotFoundError, SkillyardError, UsageError, did_you_mean
from skillyard.records.progress import Progress
from skillyard.records.skills import Skill
from skillyard.runtime.evals.trial import Options, Trial, try_case
from skillyard.system.processes import stop_all
from skillyard.workspace import Workspace

Status = Literal["passed", "failed", "ungraded", "error"]
_THRESHOLD = 0.5


class CaseResult(NamedTuple):
    """`discovered` is discovery, `trigger_rate` is loading, and the verdicts are execution."""

    skill: str
    name: str
    path: str | None
    line: int | None
    should_trigger: bool | None
    status: Status
    reason: str
    discovered: bool
    trigger_rate: float | None
    runs: tuple[Trial, ...]


class Tested(NamedTuple):
    cases: tuple[CaseResult, ...]
    diagnostics: tuple[Diagnostic, ...]

    @property
    def passed(self) -> bool:
        return (
            bool(self.cases)
            and not self.diagnostics
            and all(c.status == "passed" for c in self.cases)
        )


def find_cases(
    workspace: Workspace, ids: Sequence[str]
) -> tuple[list[tuple[Skill, Case]], list[Diagnostic]]:
    """The cases of these skills, or else of every skill that has some."""
    skills = {skill.id: skill for skill in workspace.skills() if not skill.builtin}
    found, problems = [], []
    for id in dict.fromkeys(ids or skills):
        if id not in skills:
            help = did_you_mean(id, skills) or f"`skillyard inspect {id}` looks for the reason"
            raise NotFoundError(
                f"{workspace.host.title} does not discover a skill `{id}`", help=help
            )
        cases, faults = read_cases(os.path.dirname(skills[id].location))
        if ids and not (cases or faults):
            faults = [Diagnostic("no_cases", "error", f"`{id}` has no cases", skills[id].location)]
        found += [(skills[id], case) for case in cases]
        problems += faults
    if not found:
        help = "write evals/eval_queries.json or evals/evals.json beside SKILL.md"
        raise SkillyardError(
            "there are no cases to run", code="no_cases", help=help, diagnostics=problems
        )
    return found, problems


def run_tests(
    workspace: Workspace,
    *ids: str,
    on_progress: Progress = lambda done, total: None,
    **settings: Any,
) -> Tested:
    """Run each case in a disposable project. `settings` are the fields of `Options`."""
    options = Options(**settings)
    if options.runs < 1 or options.jobs < 1:
        raise UsageError("--runs and --jobs must be at least 1")
    cases, problems = find_cases(workspace, ids)
    workspace.trust.require("tests run an agent and the cases' own checks")
    queue = [(skill, case) for skill, case in cases if skill.listed for _ in range(options.runs)]
    with (
        tempfile.TemporaryDirectory(prefix="skillyard-test-", ignore_cleanup_errors=True) as top,
        ThreadPool(options.jobs) as pool,
    ):

        def attempt(number: int) -> Trial:
            skill, case = queue[number]
            return try_case(
                workspace, skill.id, case, options, os.path.join(os.path.realpath(top), str(number))
            )

        trials: list[Trial] = []
        try:
            for trial in pool.imap(attempt, range(len(queue))):
                trials.append(trial)
                on_progress(len(trials), len(queue))
        except BaseException:
            stop_all()
            raise
    remaining = iter(trials)
    results = (
        _summed_up(skill, case, [next(remaining) for _ in range(options.runs * skill.listed)])
        for skill, case in cases
    )
    return Tested(tuple(results), tuple(problems))


def _summed_up(skill: Skill, case: Case, trials: list[Trial]) -> CaseResult:
    is_sound = trials and not any(trial.error for trial in trials)
    rate = sum(trial.triggered for trial in trials) / len(trials) if is_sound else None
    status, reason = _outcome(skill, case, trials, rate)
    return CaseResult(
        skill.id,
        case.name,
        *case.place[:2],
        case.should_trigger,
        status,
        reason,
        skill.listed,
        rate,
        tuple(trials),
    )


def _outcome(
    skill: Skill, case: Case, trials: list[Trial], rate: float | None
) -> tuple[Status, str]:
    if not skill.listed:
        return "failed", f"not in the catalog: {skill.hidden or 'it is denied'}"
    if rate is None:
        return "error", next(trial.error for trial in trials if trial.error)
    others = sorted({call for trial in trials for call in trial.skill_calls} - {skill.id})
    chosen = f"triggered in {sum(t.triggered for t in trials)} of {len(trials)}" + (
        f"; chose {', '.join(others)}" if others else ""
    )
    if case.should_trigger is not None:
        return "passed" if (rate >= _THRESHOLD) == case.should_trigger else "failed", chosen
    if not all(trial.loaded for trial in trials):
        return "failed", f"the skill was not loaded ({chosen})"
    verdicts = [verdict for trial in trials for verdict in trial.verdicts]
    for verdict in verdicts:
        if verdict.passed is False:
            return (
                "failed",
                f"{'model-graded: ' * (verdict.by == 'model')}{verdict.text}; {verdict.evidence}",
            )
    if not verdicts or any(verdict.passed is None for verdict in verdicts):
        return (
            "ungraded",
            "add --grade, or write `checks`"
            if verdicts
            else "it has no `checks` or `expectations`",
        )
    by_model = sum(verdict.by == "model" for verdict in verdicts)
    return "passed", f"loaded; {len(verdicts) - by_model} checks hold" + (
        f", and {by_model} model-graded" if by_model else ""
    )
