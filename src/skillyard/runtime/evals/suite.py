"""Finds each skill's cases, runs them side by side, and sums up."""

import os
import tempfile
from collections.abc import Sequence
from itertools import islice
from multiprocessing.pool import ThreadPool
from typing import Literal, NamedTuple

from skillyard import limits
from skillyard.core.eval_files import Case, read_cases
from skillyard.core.lookup import bare_name
from skillyard.errors import Diagnostic, NotFoundError, SkillyardError, UsageError, did_you_mean
from skillyard.records.progress import Progress, no_progress
from skillyard.records.skills import Skill
from skillyard.runtime.evals.trial import Options, Trial, try_case
from skillyard.runtime.evals.verdicts import Verdict
from skillyard.system.paths import is_within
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


class Tested(NamedTuple):
    cases: tuple[CaseResult, ...]
    diagnostics: tuple[Diagnostic, ...]

    @property
    def passed(self) -> bool:
        if self.diagnostics or not self.cases:
            return False
        return all(case.status == "passed" for case in self.cases)


def find_cases(
    workspace: Workspace, ids: Sequence[str]
) -> tuple[list[tuple[Skill, Case]], list[Diagnostic]]:
    """The cases of these skills, or else of every skill that has some."""
    found: list[tuple[Skill, Case]] = []
    problems: list[Diagnostic] = []
    for skill in _chosen_skills(workspace, ids):
        cases, faults = read_cases(os.path.dirname(skill.location), workspace.environment.files)
        found += [(skill, case) for case in cases]
        problems += faults
        if ids and not cases and not faults:
            problem = f"`{skill.id}` has no cases"
            problems.append(Diagnostic("no_cases", "error", problem, skill.location))
    if not found:
        message = "there are no cases to run"
        help = "write evals/eval_queries.json or evals/evals.json beside SKILL.md"
        raise SkillyardError(message, code="no_cases", help=help, diagnostics=problems)
    return found, problems


def _chosen_skills(workspace: Workspace, ids: Sequence[str]) -> list[Skill]:
    """Without ids, those of installed plugins are left out. Their authors' cases cost money."""
    skills = {skill.id: skill for skill in workspace.skills() if not skill.builtin}
    chosen: dict[str, Skill] = {}
    for id in ids:
        if id in skills:
            chosen[id] = skills[id]
        elif parts := _parts_with_cases(workspace, id):
            chosen |= {skill.id: skill for skill in parts}
        else:
            message = f"{workspace.host.title} does not discover a skill `{id}`"
            help = did_you_mean(id, skills) or f"`skillyard inspect {id}` looks for the reason"
            raise NotFoundError(message, help=help)
    return list(chosen.values()) or [
        skill for skill in skills.values() if not _is_installed(skill, workspace)
    ]


def _is_installed(skill: Skill, workspace: Workspace) -> bool:
    return bool(skill.plugin) and not is_within(skill.location, workspace.environment.project)


def _parts_with_cases(workspace: Workspace, plugin: str) -> list[Skill]:
    """A plugin's name stands for its skills that have cases, or for all if none has."""
    parts = [
        s for s in workspace.skills() if s.plugin and plugin in (s.plugin, bare_name(s.plugin))
    ]
    files = workspace.environment.files
    return [s for s in parts if any(read_cases(os.path.dirname(s.location), files))] or parts


def run_tests(
    workspace: Workspace,
    *ids: str,
    runner: Literal["builtin", "host"] = "builtin",
    model: str | None = None,
    runs: int = 1,
    jobs: int = 4,
    grade: bool = False,
    timeout: float = limits.RUN_SECONDS,
    on_progress: Progress = no_progress,
) -> Tested:
    """Run each case `runs` times, each time in a disposable project, and `jobs` of them at once.

    With `grade`, the model judges the expectations that are written in plain language.
    """
    if runs < 1 or jobs < 1:
        raise UsageError("--runs and --jobs must be at least 1")
    options = Options(
        runner=runner, model=model, runs=runs, jobs=jobs, grade=grade, timeout=timeout
    )
    cases, problems = find_cases(workspace, ids)
    workspace.trust.require("tests run an agent and the cases' own checks")
    queue = []
    for skill, case in cases:
        if skill.listed:  # No model could choose a skill that is not in its catalog.
            queue += [(skill, case)] * runs
    trials = iter(_run_trials(workspace, queue, options, on_progress))
    results = []
    for skill, case in cases:
        own_trials = list(islice(trials, runs)) if skill.listed else []
        results.append(_result(skill, case, own_trials))
    return Tested(tuple(results), tuple(problems))


def _run_trials(
    workspace: Workspace, queue: list[tuple[Skill, Case]], options: Options, on_progress: Progress
) -> list[Trial]:
    """One trial for each entry of `queue`, in the same order."""
    with (
        tempfile.TemporaryDirectory(prefix="skillyard-test-", ignore_cleanup_errors=True) as top,
        ThreadPool(options.jobs) as pool,
    ):

        def run_trial(number: int) -> Trial:
            skill, case = queue[number]
            folder = os.path.join(os.path.realpath(top), str(number))
            return try_case(workspace, skill.id, case, options, folder)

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
    reason = f"loaded; {len(verdicts) - by_model} checks hold"
    if by_model:
        reason += f", and {by_model} model-graded"
    return "passed", reason
