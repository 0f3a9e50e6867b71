"""The table of items by host."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from skillyard.cli.completeness import incomplete_lines
from skillyard.cli.console import Console, Line, Styled
from skillyard.cli.reply import EFFECT_STYLES, Reply, column_titles, first_few, help_lines
from skillyard.core.lookup import Selection
from skillyard.features.compare import Comparison, compare_hosts
from skillyard.features.compare_items import Cell
from skillyard.workspace import Workspace

_NAMES_SHOWN = 5
_STATE_STYLES = EFFECT_STYLES | {"hidden": "dim", "missing": "dim"}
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
    yield from incomplete_lines(comparison.diagnostics)
    skills = [(row.id, row.hosts) for row in comparison.skills]
    items = [(f"{row.kind} {row.id}", row.hosts) for row in comparison.items]
    if skills or not items:
        yield from _table("SKILL", skills, comparison, console)
    if items:
        yield from _table("ITEM", items, comparison, console)
    for gap, names in _names_by_gap([*skills, *items]).items():
        yield [Styled(f"{gap.host}: ", "bold"), f"{first_few(names, _NAMES_SHOWN)}: {gap.reason}"]
        yield from help_lines(gap.fix)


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
