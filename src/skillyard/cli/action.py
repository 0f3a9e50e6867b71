"""The script of `action.yml`. Its inputs are variables, and its answer is the job's summary."""

import sys
from collections.abc import Iterator, Mapping

from skillyard.cli.diff_markdown import diff_markdown, findings_table, gap_lines
from skillyard.cli.findings import tally
from skillyard.cli.markdown import Markdown, table
from skillyard.cli.reports import annotation
from skillyard.errors import Diagnostic, SkillyardError, UsageError
from skillyard.features.diff.diffing import diff
from skillyard.features.diff.hosts import reviewed_hosts
from skillyard.features.diff.sides import open_sides
from skillyard.features.gate import Outcome, run_gate
from skillyard.formats.printable import printable
from skillyard.system.environment import process_variables
from skillyard.workspace import Workspace

_FETCH_DEPTH = "give actions/checkout `fetch-depth: 0`, so that the base is there"


def main(variables: Mapping[str, str]) -> int:
    try:
        summary, is_passed = _review(variables)
    except SkillyardError as error:
        help = _FETCH_DEPTH if error.code == "unknown_revision" else error.help
        _annotate(Diagnostic(error.code, "error", str(error), help=help), "")
        return 2 if isinstance(error, UsageError) else 1
    with open(variables["GITHUB_STEP_SUMMARY"], "a", encoding="utf-8", errors="replace") as file:
        file.write(summary)
    return 0 if is_passed else 1


def _review(variables: Mapping[str, str]) -> tuple[str, bool]:
    base = variables.get("INPUT_BASE") or None
    hosts = variables.get("INPUT_HOSTS", "").replace(",", " ").split()

    def workspace(*, trust: bool) -> Workspace:
        folder = variables.get("INPUT_DIRECTORY") or None
        return Workspace(folder, host=hosts, env=variables, trust=trust, offline=True)

    untrusted = workspace(trust=False)
    here = untrusted.environment
    with open_sides(here, base, None) as sides:
        # The base has been reviewed, and the change has not. With no base, it has been merged.
        is_trusted = base is None or variables.get("INPUT_TRUST") == "true"
        terms = here if is_trusted else sides.base.environment
        in_use = reviewed_hosts(untrusted, here, terms)
        outcomes = list(run_gate(in_use, terms, _budget(variables)))
    markdown = Markdown(here)
    parts = ["## Skillyard\n"]
    if base:
        # All that trust does in `diff` is to let the base's acceptances count.
        parts += [diff_markdown(diff(workspace(trust=True), base), markdown), ""]
    parts += _outcome_lines(outcomes, markdown)
    for found in dict.fromkeys(each for outcome in outcomes for each in outcome.diagnostics):
        if found.severity != "info":
            _annotate(found, here.worktree or here.project)
    return "\n".join(parts), not any(map(_has_failed, outcomes))


def _budget(variables: Mapping[str, str]) -> int | None:
    word = variables.get("INPUT_BUDGET", "").strip()
    if word and not (word.isdecimal() and int(word)):
        raise UsageError(f"`budget` is `{word}`, and must be a whole number above 0")
    return int(word) if word else None


def _outcome_lines(outcomes: list[Outcome], markdown: Markdown) -> Iterator[str]:
    yield from ("### The whole set-up", "")
    rows = [
        (f"`{each.name}`", "**failed**" if _has_failed(each) else "passed", _in_brief(each))
        for each in outcomes
    ]
    yield from table(("Step", "Result", "Found"), rows)
    found = list(dict.fromkeys(each for outcome in outcomes for each in outcome.diagnostics))
    # Errors first, since a long table is cut.
    errors = [each for each in found if each.severity == "error"]
    yield from findings_table([*errors, *(f for f in found if f.severity == "warning")], markdown)
    yield from gap_lines(found, markdown)


def _in_brief(outcome: Outcome) -> str:
    sizes = [found.message for found in outcome.diagnostics if found.code.endswith("_budget")]
    words = "; ".join(sizes) if outcome.name == "budget" else tally(outcome.diagnostics)
    if any(found.is_gap for found in outcome.diagnostics):
        words += " in what was read"
    return f"{words}; {outcome.accepted:,} accepted" if outcome.accepted else words


def _has_failed(outcome: Outcome) -> bool:
    return any(found.severity == "error" for found in outcome.diagnostics)


def _annotate(found: Diagnostic, top: str) -> None:
    print(printable(annotation(found, top)).encode(errors="replace").decode())


if __name__ == "__main__":
    sys.exit(main(process_variables()))
