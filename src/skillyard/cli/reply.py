"""A command's answer, and its two views: text and JSON."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from skillyard.cli.console import Console, Line, Styled
from skillyard.errors import Diagnostic, SkillyardError
from skillyard.records.envelope import envelope

_ALREADY_SHOWN = ("findings", "tests_failed")
SEVERITY_STYLES = {"error": "red", "warning": "yellow", "info": "cyan"}
EFFECT_STYLES = {"allow": "green", "ask": "yellow", "deny": "red"}


class Reply(NamedTuple):
    """`fields` is the JSON view and `text` the other.

    Unless `text` shows the diagnostics itself, errors and warnings among them go to stderr.
    """

    fields: Mapping[str, Any] = {}
    text: Callable[[], Iterable[Line]] = tuple
    diagnostics: Sequence[Diagnostic] = ()
    error: SkillyardError | None = None
    shows_diagnostics: bool = False
    is_delivered: bool = False


def deliver(reply: Reply, console: Console, as_json: bool) -> None:
    if reply.is_delivered:
        return
    if as_json:
        answer = envelope(reply.fields, reply.diagnostics, reply.error)
        sys.stdout.write(json.dumps(answer, check_circular=False))
        sys.stdout.write("\n")
        sys.stdout.flush()
        return
    console.show(reply.text())
    notes = [] if reply.shows_diagnostics else reply.diagnostics
    for note in notes:
        if note.severity != "info" and not (reply.error and note.message in str(reply.error)):
            console.tell(diagnostic_lines(note))
    if (error := reply.error) and error.code not in _ALREADY_SHOWN:
        console.tell([[Styled("error: ", "red"), str(error)], *help_lines(error.help)])


def diagnostic_lines(found: Diagnostic, label: str | None = None) -> Iterator[Line]:
    heading = Styled(f"{label or found.severity}: ", SEVERITY_STYLES[found.severity])
    yield [heading, f"{found.place}: " if found.path else "", found.message]
    if found.evidence:
        yield Styled(f"  | {found.evidence}", "dim")
    yield from help_lines(found.help)


def help_lines(help: str | None) -> list[Line]:
    return [[Styled("  help: ", "dim"), help]] if help else []


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
