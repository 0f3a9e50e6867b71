"""What a skill adds: the verdicts on a case with it, beside those without it."""

from collections.abc import Sequence
from typing import NamedTuple

from skillyard.runtime.evals.trial import Trial


class Difference(NamedTuple):
    """One check or expectation, and in how many runs it held."""

    text: str
    with_skill: int
    without_skill: int


class Baseline(NamedTuple):
    """The scores are the share of the judged verdicts that held, and `adds` is their difference.

    All three are None where nothing can be compared, and `reason` then says why.
    `error` is that of a run without the skill.
    """

    reason: str
    runs: tuple[Trial, ...]
    with_skill: float | None = None
    without_skill: float | None = None
    adds: float | None = None
    gained: tuple[Difference, ...] = ()
    lost: tuple[Difference, ...] = ()
    error: str | None = None


def compare(with_skill: Sequence[Trial], without_skill: Sequence[Trial]) -> Baseline:
    """Both sides are the same number of runs of one case."""
    runs = tuple(without_skill)
    if error := next((trial.error for trial in runs if trial.error), None):
        return Baseline(f"the run without the skill failed: {error}", runs, error=error)
    if obstacle := _obstacle(with_skill):
        return Baseline(f"not compared: {obstacle}", runs)
    rows = _rows(with_skill, runs)
    total = len(rows) * len(runs)
    held_with = sum(row.with_skill for row in rows)
    held_without = sum(row.without_skill for row in rows)
    return Baseline(
        reason=f"{held_with} of {total} hold with the skill, and {held_without} without it",
        runs=runs,
        with_skill=held_with / total,
        without_skill=held_without / total,
        adds=(held_with - held_without) / total,
        gained=tuple(row for row in rows if row.with_skill > row.without_skill),
        lost=tuple(row for row in rows if row.with_skill < row.without_skill),
    )


def _obstacle(with_skill: Sequence[Trial]) -> str | None:
    if any(trial.error for trial in with_skill):
        return "the run with the skill failed"
    if not any(trial.loaded for trial in with_skill):
        return "the skill was never loaded, so no difference is its doing"
    if all(verdict.passed is None for verdict in with_skill[0].verdicts):
        return "nothing was judged"
    return None


def _rows(with_skill: Sequence[Trial], without_skill: Sequence[Trial]) -> list[Difference]:
    """Every run of a case has the same verdicts, in the same order."""
    rows = []
    for index, verdict in enumerate(with_skill[0].verdicts):
        if verdict.passed is not None:
            text = f"model-graded: {verdict.text}" if verdict.by == "model" else verdict.text
            rows.append(Difference(text, _held(with_skill, index), _held(without_skill, index)))
    return rows


def _held(trials: Sequence[Trial], index: int) -> int:
    return sum(bool(trial.verdicts[index].passed) for trial in trials)
