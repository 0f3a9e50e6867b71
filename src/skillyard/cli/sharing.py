"""What the sharing commands have in common: their options, the review, and the result."""

from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from skillyard.cli.console import Console, Line, Styled
from skillyard.cli.findings import CAVEAT, audited_lines
from skillyard.cli.options import add_global, add_write_options, open_workspace
from skillyard.cli.reply import Reply, plural
from skillyard.errors import SkillyardError
from skillyard.features.share.records import Options, Shared, Step

_FEW = 5
_STYLES = {"conflict": "red", "drifted": "red", "unchanged": "dim", "pinned": "dim"}


def add_sharing_options(parser: ArgumentParser, *, is_reviewed: bool = False) -> None:
    if is_reviewed:
        add_accept_risk(parser)
        parser.add_argument("--ask", action="store_true", help="ask before a new skill loads")
    add_global(parser)
    add_write_options(parser)


def add_accept_risk(parser: ArgumentParser) -> None:
    parser.add_argument("--accept-risk", action="store_true", help="go on despite audit errors")


def add_names(parser: ArgumentParser, nargs: str | int) -> None:
    parser.add_argument("names", metavar="NAME", nargs=nargs, help="a name in skillyard.lock")


def share(
    feature: Callable[..., Shared], arguments: Namespace, console: Console, *given: str, **own: Any
) -> Reply:
    """Call a feature with the options that its command has."""
    reviewed: list[Step] = []

    def review(steps: list[Step]) -> bool:
        reviewed.extend(steps)
        console.tell([*_details(steps, console), *_summary(steps, console, is_done=False)])
        return console.confirm("Go ahead?")

    options = {name: value for name, value in vars(arguments).items() if name in Options._fields}
    options |= {
        "review": review if console.is_interactive else None,
        "on_progress": console.progress,
    }
    result = feature(open_workspace(arguments, console), *given, **options, **own)

    is_done = not (arguments.dry_run or getattr(arguments, "check", False))

    def text() -> Iterator[Line]:
        if not reviewed:
            yield from [
                *_details(result.items, console),
                *_summary(result.items, console, is_done=is_done),
            ]
        counts = Counter(_verb(step, is_done=is_done) for step in result.items)
        tally = ", ".join(f"{count} {action}" for action, count in counts.items())
        yield f"{tally or 'Nothing to do'}." + " Dry run: nothing was written." * arguments.dry_run

    failed = sum(found.severity == "error" for found in result.diagnostics)
    error = SkillyardError(f"{plural(failed, 'problem')} left", code="findings") if failed else None
    return Reply(result._asdict(), text, result.diagnostics, error)


def _verb(step: Step, *, is_done: bool) -> str:
    return step.action if is_done or step.action in _STYLES else f"to be {step.action}"


def _details(steps: Sequence[Step], console: Console) -> Iterator[Line]:
    for step in steps:
        yield from console.diff(step.diff)
        if step.audit and (step.audit.inventory or step.audit.findings or len(steps) <= _FEW):
            yield from audited_lines(step.audit, console)
    if any(step.audit for step in steps):
        yield Styled(CAVEAT, "dim")


def _summary(steps: Sequence[Step], console: Console, *, is_done: bool) -> list[Line]:
    rows = [
        (
            Styled(_verb(step, is_done=is_done), _STYLES.get(step.action, "green")),
            step.name,
            (step.resolved or "").removeprefix("sha256:")[:8],
            f"owner {step.owner}; " * bool(step.owner) + ", ".join(step.files),
        )
        for step in steps
        if step.action != "unchanged"
    ]
    return console.table(rows, fit=True) if rows else []
