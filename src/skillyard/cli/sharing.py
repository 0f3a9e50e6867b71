"""What the sharing commands have in common: their options, the review, and the result."""

from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from skillyard.cli.console import Console, Line, Styled
from skillyard.cli.effects import effect_lines
from skillyard.cli.findings import CAVEAT, audited_lines
from skillyard.cli.options import add_global, add_write_options, open_workspace
from skillyard.cli.reply import DRY_RUN_NOTE, Reply, help_lines, plural
from skillyard.core.lock_keys import Key, kind_of
from skillyard.errors import Diagnostic, SkillyardError
from skillyard.features.share.records import Left, Options, Shared, Step
from skillyard.formats.printable import first_few, short_hash

_FEW = 5
_NAMES_SHOWN = 12
_QUIET = ("unchanged", "repinned")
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
    parser.add_argument(
        "names", metavar="NAME", nargs=nargs, help="a name in skillyard.lock, or a source"
    )


class Sharing:
    """One run of a sharing command: it reviews at the terminal, and then shows the result."""

    def __init__(self, arguments: Namespace, console: Console) -> None:
        self.workspace = open_workspace(arguments, console)
        self._arguments = arguments
        self._console = console
        self._was_reviewed = False

    @property
    def options(self) -> dict[str, Any]:
        """The keywords for the common options that this command has."""
        given = vars(self._arguments)
        options = {name: given[name] for name in Options._fields if name in given}
        review = self._review if self._console.is_interactive else None
        return {**options, "review": review, "on_progress": self._console.progress}

    def reply(self, result: Shared, *, is_check: bool = False) -> Reply:
        is_done = not (self._arguments.dry_run or is_check)

        def text() -> Iterator[Line]:
            if not self._was_reviewed:
                yield from self._lines(result.items, is_done=is_done)
            refused = " ".join(found.message for found in result.diagnostics)
            yield from _left_lines(
                [e for e in result.left if f"`{e.name}` is not installed" not in refused]
            )
            counts = Counter(_verb(step, is_done=is_done) for step in result.items)
            tally = (
                ", ".join(f"{count} {verb}" for verb, count in counts.items()) or "Nothing to do"
            )
            yield f"{tally}. {DRY_RUN_NOTE}" if self._arguments.dry_run else f"{tally}."
            yield from effect_lines(result.hosts, is_done=is_done)

        return Reply(result._asdict(), text, result.diagnostics, failure(result.diagnostics))

    def _review(self, steps: list[Step]) -> bool:
        self._was_reviewed = True
        self._console.tell(self._lines(steps, is_done=False))
        return self._console.confirm("Go ahead?")

    def _lines(self, steps: Sequence[Step], *, is_done: bool) -> Iterator[Line]:
        console = self._console
        for step in steps:
            yield from console.diff(step.diff)
            # Among many, what each one touches would bury the findings. A dry run shows it all.
            is_detailed = self._arguments.dry_run or kind_of(step.name) in ("mcp", "plugin")
            if step.audit and (len(steps) <= _FEW or (is_detailed and step.audit.inventory)):
                yield from audited_lines(step.audit, console)
            elif step.audit and step.audit.findings:
                yield from audited_lines(step.audit._replace(inventory={}), console)
        if any(step.audit for step in steps):
            yield Styled(CAVEAT, "dim")
        if rows := [_row(step, is_done=is_done) for step in steps if step.action not in _QUIET]:
            yield from console.table(rows, fit=True)


def failure(diagnostics: Sequence[Diagnostic]) -> SkillyardError | None:
    problems = [found for found in diagnostics if found.severity == "error"]
    if not problems:
        return None
    return SkillyardError(f"{plural(len(problems), 'problem')} left", code="findings")


def _left_lines(left: Sequence[Left]) -> Iterator[Line]:
    """Those that stay behind for one reason share a line."""
    names: dict[tuple[str, str | None], list[str]] = {}
    for each in left:
        names.setdefault((each.reason, each.help), []).append(each.name)
    for (reason, help), alike in names.items():
        yield [Styled("Not taken: ", "cyan"), f"{first_few(alike, _NAMES_SHOWN)}: {reason}"]
        yield from help_lines(help)


def _verb(step: Step, *, is_done: bool) -> str:
    return step.action if is_done or step.action in _STYLES else f"to be {step.action}"


def _row(step: Step, *, is_done: bool) -> tuple[Styled, str, str, str]:
    verb = Styled(_verb(step, is_done=is_done), _STYLES.get(step.action, "green"))
    remarks = []
    if step.owner:
        remarks.append(f"owner {step.owner}")
    if step.needed_by:
        remarks.append(f"comes with {step.needed_by}")
    if step.shared:
        remarks.append(f"brings {first_few(step.shared, 3)}")
    if Key.of(step.name).is_folder:
        remarks.append(
            ", ".join(step.files) if len(step.files) <= _FEW else plural(len(step.files), "file")
        )
    return verb, step.name, _version(step), "; ".join(remarks)


def _version(step: Step) -> str:
    if not step.resolved:
        return ""
    is_commit = not step.resolved.startswith("sha256:")
    return f"{'commit' if is_commit else 'version'} {short_hash(step.version or step.resolved)}"
