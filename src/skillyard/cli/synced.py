"""What `sync` wrote, and the table of what each host then has."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from skillyard.cli.console import Console, Line, Styled
from skillyard.cli.reply import column_titles, help_lines, plural
from skillyard.features.sync.syncing import Synced
from skillyard.formats.printable import first_few
from skillyard.hosts import get_host
from skillyard.records.items import NOUNS

if TYPE_CHECKING:
    from skillyard.features.sync.table import Row

_NAMES_SHOWN = 4
_WORTH_SAYING = ("host_not_asked", "copy_adopted", "one_host")
_STATE_STYLES = {"original": "", "copy": "green", "off": "yellow", "missing": "dim"}
_HEADINGS = {"missing": "Not in", "off": "Off in", "original": "In", "copy": "In"}


class _Remark(NamedTuple):
    state: str
    hosts: tuple[str, ...]
    reason: str
    fix: str | None


def synced_lines(result: Synced, console: Console, *, is_done: bool) -> Iterator[Line]:
    written = [step for step in result.items if step.action in ("copied", "removed")]
    verbs = {action: action if is_done else f"to be {action}" for action in ("copied", "removed")}
    files = dict.fromkeys((verbs[step.action], step.path) for step in written)
    if files:
        yield from console.table([(Styled(verb, "green"), path) for verb, path in files])
    if result.table:
        if files:
            yield ""
        yield from _table(result.table, console)
        yield ""
    for remark, names in _names_by_remark(result.table).items():
        heading = Styled(f"{_HEADINGS[remark.state]} {', '.join(remark.hosts)}: ", "bold")
        yield [heading, f"{first_few(names, _NAMES_SHOWN)}: {remark.reason}"]
        yield from help_lines(remark.fix)
    counts = Counter(verb for verb, _ in files)
    if not result.table:
        counts.update(step.action for step in result.items if step.action not in verbs)
    tally = ", ".join(f"{count:,} {verb}" for verb, count in counts.items())
    if tally:
        yield f"{tally}."
    elif not any(found.severity == "error" for found in result.diagnostics):
        yield "Nothing to do."
    if result.confirmed:
        titles = ", ".join(get_host(id).title for id in result.confirmed)
        yield Styled(f"Read back from {titles}.", "green")
    for found in result.diagnostics:
        if found.severity == "info" and found.code in _WORTH_SAYING:
            place = f"{found.path}: " if found.path else ""
            yield Styled(f"note: {place}{found.message}", "dim")
            yield from help_lines(found.help)


def _table(rows: Sequence["Row"], console: Console) -> list[Line]:
    """Items of one kind that fare alike share a line."""
    table: list[Sequence[str | Styled]] = [column_titles("ITEM", *rows[0].hosts)]
    for kind, of_kind in groupby(rows, key=lambda row: row.kind):
        alike: dict[tuple[str, ...], list[str]] = {}
        for row in of_kind:
            alike.setdefault(tuple(cell.state for cell in row.hosts.values()), []).append(row.id)
        for states, ids in alike.items():
            names = [plural(len(ids), NOUNS[kind])]
            if len(ids) <= _NAMES_SHOWN:
                names = [_name(kind, id) for id in ids]
            cells = [Styled(state, _STATE_STYLES[state]) for state in states]
            table += ([name, *cells] for name in names)
    return console.table(table)


def _names_by_remark(rows: Sequence["Row"]) -> dict[_Remark, list[str]]:
    remarks: dict[_Remark, list[str]] = {}
    for row in rows:
        hosts: dict[tuple[str, str, str | None], list[str]] = {}
        for host, cell in row.hosts.items():
            if cell.reason:
                hosts.setdefault((cell.state, cell.reason, cell.fix), []).append(host)
        for (state, reason, fix), ids in hosts.items():
            remark = _Remark(state, tuple(ids), reason, fix)
            remarks.setdefault(remark, []).append(_name(row.kind, row.id))
    return remarks


def _name(kind: str, id: str) -> str:
    return id if kind == "instruction" else f"{kind} {id}"
