"""The table of items by host."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from skillyard.cli.completeness import incomplete_lines
from skillyard.cli.console import Console, Line, Styled
from skillyard.cli.reply import Reply, column_titles, help_lines
from skillyard.core.lookup import Selection
from skillyard.errors import Diagnostic
from skillyard.features.compare import Comparison, compare_hosts
from skillyard.features.compare_items import Cell
from skillyard.formats.printable import first_few
from skillyard.hosts import get_host
from skillyard.records.rules import EFFECT_COLOURS
from skillyard.workspace import Workspace

_NAMES_SHOWN = 5
_STATE_STYLES = EFFECT_COLOURS | {"hidden": "dim", "missing": "dim"}
_Rows = list[tuple[str, dict[str, Cell]]]


class _Gap(NamedTuple):
    """Why a host lacks an item. Items with the same gap are named in one line."""

    host: str
    reason: str
    fix: str | None


def compared_reply(workspace: Workspace, selection: Selection, console: Console) -> Reply:
    comparison = compare_hosts(workspace, selection)
    return Reply(comparison._asdict(), lambda: _text(comparison, console), comparison.diagnostics)


def _text(comparison: Comparison, console: Console) -> Iterator[Line]:
    if incomplete := incomplete_lines(_once_for_all_hosts(comparison)):
        yield from [*incomplete, ""]
    skills = [(row.id, row.hosts) for row in comparison.skills]
    items = [(f"{row.kind} {row.id}", row.hosts) for row in comparison.items]
    if skills or not items:
        yield from _table("SKILL", skills, comparison, console)
    if items:
        yield from _table("ITEM", items, comparison, console)
    yield from _gap_lines(_names_by_gap([*skills, *items]))


def _once_for_all_hosts(comparison: Comparison) -> list[Diagnostic]:
    """The diagnostics without their hosts' names, since several hosts often have the same one."""
    titles = {get_host(id).title for id in comparison.hosts}
    by_message = {}
    for found in comparison.diagnostics:
        title, _, rest = found.message.partition(": ")
        message = rest if title in titles else found.message
        by_message[message] = found._replace(message=message)
    return list(by_message.values())


def _gap_lines(names_by_gap: dict[_Gap, list[str]]) -> Iterator[Line]:
    """Hosts that lack the same items for the same reason share a line."""
    alike: dict[tuple[tuple[str, ...], str], list[_Gap]] = {}
    for gap, names in names_by_gap.items():
        alike.setdefault((tuple(names), gap.reason), []).append(gap)
    for (items, reason), gaps in alike.items():
        hosts = ", ".join(gap.host for gap in gaps)
        yield [Styled(f"{hosts}: ", "bold"), f"{first_few(items, _NAMES_SHOWN)}: {reason}"]
        yield from _fix_lines(gaps)


def _fix_lines(gaps: list[_Gap]) -> Iterator[Line]:
    hosts_by_fix: dict[str | None, list[str]] = {}
    for gap in gaps:
        hosts_by_fix.setdefault(gap.fix, []).append(gap.host)
    for fix, hosts in hosts_by_fix.items():
        is_for_some = fix and len(hosts_by_fix) > 1
        yield from help_lines(f"for {', '.join(hosts)}: {fix}" if is_for_some else fix)


def _table(title: str, rows: _Rows, comparison: Comparison, console: Console) -> Iterator[Line]:
    table: list[Sequence[str | Styled]] = [column_titles(title, *comparison.hosts)]
    for name, cells in rows:
        states = [Styled(cell.state, _STATE_STYLES[cell.state]) for cell in cells.values()]
        table.append([name, *states])
    yield from console.table(table)
    yield ""


def _names_by_gap(rows: _Rows) -> dict[_Gap, list[str]]:
    gaps: dict[_Gap, list[str]] = {}
    for name, cells in rows:
        for host, cell in cells.items():
            if cell.reason:
                gaps.setdefault(_Gap(host, cell.reason, cell.fix), []).append(name)
    return gaps
