"""Runs each skill's cases side by side, and sums up."""

import os
import tempfile
from itertools import islice
from multiprocessing.pool import ThreadPool
from typing import Literal, NamedTuple

from skillyard import limits
from skillyard.core.eval_files import Case
from skillyard.errors import Diagnostic, UsageError
from skillyard.records.progress import Progress, no_progress
from skillyard.records.skills import Skill
from skillyard.runtime.evals.baseline import Baseline, compare
from skillyard.runtime.evals.choosing import find_cases
from skillyard.runtime.evals.trial import Options, Trial, try_case
from skillyard.runtime.evals.verdicts import Verdict
from skillyard.system.processes import stop_all
from skillyard.workspace import Workspace

Status = Literal["passed", "failed", "ungraded", "error"]
# A skill counts as triggering if it does so in at least this share of the runs.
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
    baseline: Baseline | None = None


class _Job(NamedTuple):
    id: str
    case: Case
    with_skill: bool


class Tested(NamedTuple):
    cases: tuple[CaseResult, ...]
    diagnostics: tuple[Diagnostic, ...]

    @property
    def passed(self) -> bool:
        if self.diagnostics or not self.cases:
            return False
        if any(case.baseline and case.baseline.error for case in self.cases):
            return False
        return all(case.status == "passed" for case in self.cases)


def run_tests(
    workspace: Workspace,
    *ids: str,
    runner: Literal["builtin", "host"] = "builtin",
    model: str | None = None,
    runs: int = 1,
    jobs: int = 4,
    grade: bool = False,
    baseline: bool = False,
    timeout: float = limits.RUN_SECONDS,
    on_progress: Progress = no_progress,
) -> Tested:
    """Run each case `runs` times, each time in a disposable project, and `jobs` of them at once.

    With `grade`, the model judges the expectations that are written in plain language.
    With `baseline`, each case that is judged by its result is also run without the skill.
    """
    if runs < 1 or jobs < 1:
        raise UsageError("--runs and --jobs must be at least 1")
    options = Options(
        runner=runner, model=model, runs=runs, jobs=jobs, grade=grade, timeout=timeout
    )
    cases, problems = find_cases(workspace, ids)
    workspace.trust.require("tests run an agent and the cases' own checks")
    plans = [_plan(skill, case, runs, baseline) for skill, case in cases]
    queue = [job for plan in plans for job in plan]
    trials = iter(_run_trials(workspace, queue, options, on_progress))
    results = []
    for (skill, case), plan in zip(cases, plans, strict=True):
        own_trials = list(islice(trials, len(plan)))
        with_skill = own_trials[:runs]
        result = _result(skill, case, with_skill)
        if without_skill := own_trials[runs:]:
            result = result._replace(baseline=compare(with_skill, without_skill))
        results.append(result)
    return Tested(tuple(results), tuple(problems))


def _plan(skill: Skill, case: Case, runs: int, baseline: bool) -> list[_Job]:
    """The runs with the skill, and then any without it."""
    if not skill.listed:  # No model could choose a skill that is not in its catalog.
        return []
    jobs = [_Job(skill.id, case, with_skill=True)] * runs
    if baseline and case.should_trigger is None:
        jobs += [_Job(skill.id, case, with_skill=False)] * runs
    return jobs


def _run_trials(
    workspace: Workspace, queue: list[_Job], options: Options, on_progress: Progress
) -> list[Trial]:
    """One trial for each entry of `queue`, in the same order."""
    with (
        tempfile.TemporaryDirectory(prefix="skillyard-test-", ignore_cleanup_errors=True) as top,
        ThreadPool(options.jobs) as pool,
    ):

        def run_trial(number: int) -> Trial:
            job = queue[number]
            folder = os.path.join(os.path.realpath(top), str(number))
            return try_case(workspace, job.id, job.case, options, folder, with_skill=job.with_skill)

        trials = []
        try:
            for trial in pool.imap(run_trial, range(len(queue))):
                trials.append(trial)
                on_progress(len(trials), len(queue))
        except BaseException:
            stop_all()  # Ctrl-C reaches only this thread, and the others may be running programs.
            raise
    return trials


def _result(skill: Skill, case: Case, trials: list[Trial]) -> CaseResult:
    rate = None
    if trials and not any(trial.error for trial in trials):
        rate = _times_triggered(trials) / len(trials)
    status, reason = _outcome(skill, case, trials, rate)
    return CaseResult(
        skill=skill.id,
        name=case.name,
        path=case.place.path,
        line=case.place.line,
        should_trigger=case.should_trigger,
        status=status,
        reason=reason,
        discovered=skill.listed,
        trigger_rate=rate,
        runs=tuple(trials),
    )


def _times_triggered(trials: list[Trial]) -> int:
    return sum(trial.triggered for trial in trials)


def _outcome(
    skill: Skill, case: Case, trials: list[Trial], rate: float | None
) -> tuple[Status, str]:
    if not skill.listed:
        return "failed", f"not in the catalog: {skill.hidden or 'it is denied'}"
    if rate is None:
        return "error", next(trial.error for trial in trials if trial.error)
    choices = _choices(skill, trials)
    if case.should_trigger is not None:
        triggers = rate >= _THRESHOLD
        status: Status = "passed" if triggers == case.should_trigger else "failed"
        return status, choices
    if not all(trial.loaded for trial in trials):
        return "failed", f"the skill was not loaded ({choices})"
    return _outcome_of_verdicts([verdict for trial in trials for verdict in trial.verdicts])


def _choices(skill: Skill, trials: list[Trial]) -> str:
    """How often the model chose this skill, and which others it chose."""
    text = f"triggered in {_times_triggered(trials)} of {len(trials)}"
    others = {id for trial in trials for id in trial.skill_calls if id != skill.id}
    if others:
        text += f"; chose {', '.join(sorted(others))}"
    return text


def _outcome_of_verdicts(verdicts: list[Verdict]) -> tuple[Status, str]:
    if not verdicts:
        return "ungraded", "it has no `checks` or `expectations`"
    for verdict in verdicts:
        if verdict.passed is False:
            label = "model-graded: " if verdict.by == "model" else ""
            return "failed", f"{label}{verdict.text}; {verdict.evidence}"
    if any(verdict.passed is None for verdict in verdicts):
        return "ungraded", "add --grade, or write `checks`"
    by_model = sum(verdict.by == "model" for verdict in verdicts)
    checks = len(verdicts) - by_model
    reason = "loaded; 1 check holds" if checks == 1 else f"loaded; {checks} checks hold"
    if by_model:
        reason += f", and {by_model} model-graded"
    return "passed", reason
