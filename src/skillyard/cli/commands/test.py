"""Run the cases in a skill's evals/ folder, each in a disposable project with
the real rival skills. Trigger cases stop at the choice of skill, and run no
shell or write. A failed model call is an error, and no cases is not a pass.
With --offline it only shows how search ranks the skill for each query.

examples:
  skillyard test release-notes --init
  skillyard test release-notes --runs 3 --baseline
  skillyard test --runner host --yes --junit results.xml
"""

import shlex
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterator

from skillyard.cli.console import Console, Line, Styled
from skillyard.cli.options import (
    add_model_options,
    add_skill_id,
    add_yes,
    context_of,
    heading,
    open_workspace,
)
from skillyard.cli.reply import DRY_RUN_NOTE, Reply, plural
from skillyard.errors import SkillyardError
from skillyard.runtime.evals.baseline import Baseline
from skillyard.runtime.evals.hints import DEPTH, Hint, rank_cases
from skillyard.runtime.evals.suite import CaseResult, Tested, run_tests
from skillyard.system.writing import replace_file
from skillyard.workspace import Workspace

_STYLES = {"passed": "green", "failed": "red", "error": "red", "ungraded": "yellow"}
# By whether the skill should trigger. That is None for a case about what the skill does.
_VERBS = {True: "triggers on", False: "stays quiet on", None: "does"}
_LABEL_WIDTH = 9
_INDENT = " " * _LABEL_WIDTH
_TITLE_CHARACTERS = 100
_NONE_TO_START = (
    "Nothing was written: none of the project's own skills lacks cases. Name any other."
)


def configure(parser: ArgumentParser) -> None:
    add_skill_id(parser, "ids", nargs="*")
    parser.add_argument(
        "--runner", choices=["builtin", "host"], default="builtin", help="who drives the model"
    )
    parser.add_argument(
        "--runs", metavar="N", type=int, default=1, help="repeat each case, for a trigger rate"
    )
    parser.add_argument("--jobs", metavar="N", type=int, default=4, help="runs at once; default: 4")
    parser.add_argument(
        "--grade", action="store_true", help="have the model judge plain-language expectations"
    )
    parser.add_argument(
        "--baseline", action="store_true", help="also run each result case without the skill"
    )
    parser.add_argument(
        "--init", action="store_true", help="write starter cases where there are none; run nothing"
    )
    parser.add_argument("--dry-run", action="store_true", help="with --init, write nothing")
    parser.add_argument("--junit", metavar="FILE", help="also write JUnit XML")
    add_model_options(parser)
    add_yes(parser, "approve every ask; a deny still holds")


def run(arguments: Namespace, console: Console) -> Reply:
    workspace = open_workspace(arguments, console)
    if arguments.init:
        return _starters(workspace, arguments, console)
    if arguments.offline:
        return _hints(workspace, arguments)
    tested = run_tests(
        workspace,
        *arguments.ids,
        runner=arguments.runner,
        model=arguments.model,
        runs=arguments.runs,
        jobs=arguments.jobs,
        grade=arguments.grade,
        baseline=arguments.baseline,
        timeout=arguments.timeout,
        on_progress=console.progress,
    )
    if arguments.junit:
        from skillyard.runtime.evals.junit import junit

        replace_file(workspace.environment.resolve(arguments.junit), junit(tested))
    return _results(tested, workspace, has_baseline=arguments.baseline)


def _starters(workspace: Workspace, arguments: Namespace, console: Console) -> Reply:
    from skillyard.runtime.evals.starters import init_tests

    started = init_tests(workspace, *arguments.ids, dry_run=arguments.dry_run)

    def text() -> Iterator[Line]:
        yield from (f"Kept {path}" for path in started.kept)
        if not started.files:
            yield "Nothing was written." if arguments.ids else _NONE_TO_START
        elif arguments.dry_run:
            yield from (*console.diff(started.diff), DRY_RUN_NOTE)
        else:
            yield from (f"Wrote {path}" for path in started.files)
            command = shlex.join(["skillyard", "test", *arguments.ids])
            yield "They come from the description. Reword them as users ask, and add `checks`."
            yield f"Then run `{command}`."

    return Reply(context_of(workspace) | started._asdict(), text, started.diagnostics)


def _results(tested: Tested, workspace: Workspace, *, has_baseline: bool) -> Reply:
    counts = Counter(str(case.status) for case in tested.cases)
    summary = {status: counts[status] for status in _STYLES}

    def text() -> Iterator[Line]:
        for case in tested.cases:
            yield from _case_lines(case)
        tally = ", ".join(
            plural(count, status) if status == "error" else f"{count} {status}"
            for status, count in summary.items()
            if count
        )
        yield f"{heading(workspace)}: {tally}"
        if has_baseline:
            yield _baseline_summary(tested)

    error = None if tested.passed else SkillyardError("not every case passed", code="tests_failed")
    fields = {**context_of(workspace), "summary": summary, "cases": tested.cases}
    return Reply(fields, text, tested.diagnostics, error)


def _case_lines(case: CaseResult) -> Iterator[Line]:
    yield [
        Styled(case.status.ljust(_LABEL_WIDTH), _STYLES[case.status]),
        Styled(case.skill, "bold"),
        f" {_VERBS[case.should_trigger]}: {case.name[:_TITLE_CHARACTERS]}",
    ]
    reason = f"discovered; {case.reason}" if case.discovered else case.reason
    yield _INDENT + reason
    files = [path for trial in case.runs for path in trial.files_read]
    commands = [command for trial in case.runs for command in trial.commands]
    for label, values in (("read", files), ("ran", commands)):
        if values:
            each_once = ", ".join(dict.fromkeys(values))
            yield Styled(f"{_INDENT}{label}: {each_once}", "dim")
    if case.baseline:
        yield from _baseline_lines(case.baseline)


def _baseline_lines(baseline: Baseline) -> Iterator[Line]:
    yield [_INDENT, Styled("baseline: ", "red" if baseline.error else "cyan"), baseline.reason]
    runs = len(baseline.runs)
    for sign, style, rows in (("+", "green", baseline.gained), ("-", "red", baseline.lost)):
        for row in rows:
            counts = f" ({row.with_skill} of {runs} runs, against {row.without_skill})"
            yield [_INDENT, Styled(f"{sign} ", style), row.text, counts if runs > 1 else ""]


def _baseline_summary(tested: Tested) -> str:
    baselines = [case.baseline for case in tested.cases if case.baseline]
    if not baselines:
        return "No baseline was run: it needs a listed skill with a case in evals/evals.json."
    counts = Counter(map(_effect, baselines))
    return "With the skill: " + ", ".join(f"{count} {effect}" for effect, count in counts.items())


def _effect(baseline: Baseline) -> str:
    if baseline.adds is None:
        return "not compared"
    if baseline.adds == 0:
        return "the same"
    return "better" if baseline.adds > 0 else "worse"


def _hints(workspace: Workspace, arguments: Namespace) -> Reply:
    hints, problems = rank_cases(workspace, *arguments.ids)

    def text() -> Iterator[Line]:
        for hint in hints:
            yield from _hint_lines(hint)
        yield "These are hints from word matching. No model ran, so nothing was tested."

    return Reply({**context_of(workspace), "hints": hints}, text, problems)


def _hint_lines(hint: Hint) -> Iterator[Line]:
    expected = "trigger" if hint.should_trigger else "stay quiet"
    yield [
        Styled("hint".ljust(_LABEL_WIDTH), "cyan"),
        Styled(hint.skill, "bold"),
        f" should {expected} on: {hint.query[:_TITLE_CHARACTERS]}",
    ]
    ranking = f"search ranks it {hint.rank}" if hint.rank else f"not in search's first {DEPTH}"
    yield f"{_INDENT}{ranking}; nearest rival: {hint.rival or 'none'}"
