"""Run the cases in a skill's evals/ folder, each in a disposable project with
the real rival skills. Trigger cases stop at the choice of skill, and run no
shell or write. A failed model call is an error, and no cases is not a pass.
With --offline it only shows how search ranks the skill for each query.

examples:
  skillyard test release-notes --runs 3
  skillyard test --runner host --yes --junit results.xml
"""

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
from skillyard.cli.reply import Reply
from skillyard.errors import SkillyardError, UsageError
from skillyard.runtime.evals.hints import DEPTH, rank_cases
from skillyard.runtime.evals.suite import CaseResult, run_tests
from skillyard.runtime.evals.trial import Options
from skillyard.system.writing import replace_file
from skillyard.workspace import Workspace

_STYLES = {"passed": "green", "failed": "red", "error": "red", "ungraded": "yellow"}
_KINDS = {True: "triggers on", False: "stays quiet on", None: "does"}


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
    parser.add_argument("--junit", metavar="FILE", help="also write JUnit XML")
    add_model_options(parser)
    add_yes(parser, "approve every ask; a deny still holds")


def run(arguments: Namespace, console: Console) -> Reply:
    workspace = open_workspace(arguments, console)
    if arguments.offline:
        return _hints(workspace, arguments)
    options = {name: getattr(arguments, name) for name in Options._fields}
    tested = run_tests(workspace, *arguments.ids, on_progress=console.progress, **options)
    if arguments.junit:
        from skillyard.runtime.evals.junit import junit

        replace_file(workspace.environment.resolve(arguments.junit), junit(tested))
    counts = Counter(str(case.status) for case in tested.cases)

    def text() -> Iterator[Line]:
        for case in tested.cases:
            yield from _case_lines(case)
        yield f"{heading(workspace)}: " + ", ".join(
            f"{counts[status]} {status}" for status in _STYLES if counts[status]
        )

    error = None if tested.passed else SkillyardError("not every case passed", code="tests_failed")
    fields = {
        **context_of(workspace),
        "summary": {status: counts[status] for status in _STYLES},
        "cases": tested.cases,
    }
    return Reply(fields, text, tested.diagnostics, error)


def _hints(workspace: Workspace, arguments: Namespace) -> Reply:
    if arguments.junit:
        raise UsageError("--offline gives hints, and no results for --junit")
    hints, problems = rank_cases(workspace, *arguments.ids)

    def text() -> Iterator[Line]:
        for skill, query, should_trigger, rank, rival in hints:
            yield [
                Styled(f"{'hint':9}", "cyan"),
                Styled(skill, "bold"),
                f" should {'trigger' if should_trigger else 'stay quiet'} on: {query[:100]}",
            ]
            ranking = f"search ranks it {rank}" if rank else f"not in search's first {DEPTH}"
            yield f"{'':9}{ranking}; nearest rival: {rival or 'none'}"
        yield "These are hints from word matching. No model ran, so nothing was tested."

    return Reply({**context_of(workspace), "hints": hints}, text, problems)


def _case_lines(case: CaseResult) -> Iterator[Line]:
    yield [
        Styled(f"{case.status:9}", _STYLES[case.status]),
        Styled(case.skill, "bold"),
        f" {_KINDS[case.should_trigger]}: {case.name[:100]}",
    ]
    yield f"{'':9}{'discovered; ' * case.discovered}{case.reason}"
    for label, field in (("read", "files_read"), ("ran", "commands")):
        if done := dict.fromkeys(item for trial in case.runs for item in getattr(trial, field)):
            yield Styled(f"{'':9}{label}: {', '.join(done)}", "dim")
