"""A command's answer, and its two views: text and JSON."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from skillyard.cli.console import Console, Line, Styled
from skillyard.errors import Diagnostic, SkillyardError
from skillyard.formats.printable import short_hash
from skillyard.records.items import ItemInfo
from skillyard.records.rules import EFFECT_COLOURS
from skillyard.records.skills import Skill

SEVERITY_STYLES = {"error": "red", "warning": "yellow", "info": "cyan"}
DRY_RUN_NOTE = "Dry run: nothing was written."
_WORTH_GROUPING = 3
_PLACES_SHOWN = 20
# These errors only sum up what the reply's text has said.
_ALREADY_SHOWN = ("findings", "tests_failed")


class Reply(NamedTuple):
    """What a command answers.

    fields: the JSON view.
    text: makes the text view, which is not needed under `--json`.
    shows_diagnostics: `text` includes them. Otherwise errors and warnings go to stderr.
    is_delivered: the command has already printed everything.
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
        _deliver_json(reply)
    else:
        _deliver_text(reply, console)


def _deliver_json(reply: Reply) -> None:
    from skillyard.records.envelope import envelope

    answer = envelope(reply.fields, reply.diagnostics, reply.error)
    print(json.dumps(answer, check_circular=False), flush=True)


def _deliver_text(reply: Reply, console: Console) -> None:
    console.show(reply.text())
    error = reply.error
    if not reply.shows_diagnostics:
        console.tell(_aside_lines(reply.diagnostics, error))
    if error and error.code not in _ALREADY_SHOWN:
        console.tell([[Styled("error: ", "red"), str(error)], *help_lines(error.help)])


def _aside_lines(diagnostics: Sequence[Diagnostic], error: SkillyardError | None) -> Iterator[Line]:
    """The errors and warnings. Several in a row with the same help have it once, at the end."""
    worth_telling = [
        found
        for found in diagnostics
        if found.severity != "info" and not (error and found.message in str(error))
    ]
    for help, groups in groupby(grouped(worth_telling), key=lambda group: group[0].help):
        for found, *alike in groups:
            yield from diagnostic_lines(found._replace(help=None), alike=alike)
        yield from help_lines(help)


def grouped(
    diagnostics: Iterable[Diagnostic], least: int = _WORTH_GROUPING
) -> Iterator[list[Diagnostic]]:
    """Several files with the same message form one group, whose help is that of the first."""
    groups: dict[object, list[Diagnostic]] = {}
    for number, found in enumerate(diagnostics):
        key = found._replace(path="", line=None, column=None, help=None) if found.path else number
        groups.setdefault(key, []).append(found)
    for group in groups.values():
        yield from [group] if len(group) >= least else ([found] for found in group)


def diagnostic_lines(
    found: Diagnostic, label: str | None = None, alike: Sequence[Diagnostic] = ()
) -> Iterator[Line]:
    """`label` takes the place of the severity at the start. `alike` say the same of other files."""
    heading = Styled(f"{label or found.severity}: ", SEVERITY_STYLES[found.severity])
    place = f"{found.place}: " if found.path else ""
    yield [heading, place, found.message]
    yield from also_at_lines(alike)
    if found.evidence:
        yield Styled(f"  | {found.evidence}", "dim")
    yield from help_lines(found.help)


def also_at_lines(alike: Sequence[Diagnostic]) -> list[Line]:
    places = [str(other.place) for other in alike]
    if len(places) > _PLACES_SHOWN:
        rest = len(places) - _PLACES_SHOWN + 1
        places[-rest:] = [f"{rest:,} more; --json has them all"]
    return [[Styled("  and: ", "dim"), place] for place in places]


def help_lines(help: str | None) -> list[Line]:
    if not help:
        return []
    return [[Styled("  help: ", "dim"), help]]


def column_titles(*titles: str) -> list[Styled]:
    return [Styled(title, "bold") for title in titles]


def styled_effect(effect: str) -> Styled:
    return Styled(effect, EFFECT_COLOURS[effect])


def plural(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def pinned_from(row: Skill | ItemInfo) -> str | None:
    """As in `git.example.com/team/skills at 1a2b3c4d, owner dana`."""
    if not (row.source and row.pin):
        return None
    source = row.source.removeprefix("https://").removeprefix("github.com/").removesuffix(".git")
    pinned = f"{source} at {short_hash(row.pin)}"
    return f"{pinned}, owner {row.owner}" if row.owner else pinned


def on_one_line(text: str) -> str:
    return " ".join(text.split())
