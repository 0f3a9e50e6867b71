"""The skill-by-host table."""

from collections.abc import Iterator
from typing import NamedTuple

from skillyard.cli.console import Console, Line, Styled
from skillyard.cli.reply import EFFECT_STYLES, Reply, column_titles, first_few, help_lines
from skillyard.features.compare import Comparison, compare_hosts
from skillyard.workspace import Workspace

_NAMES_SHOWN = 5
_STATE_STYLES = EFFECT_STYLES | {"hidden": "dim", "missing": "dim"}


class _Gap(NamedTuple):
    """Why a host lacks a skill. Skills with the same gap are named in one line."""

    host: str
    reason: str
    fix: str | None


def compared_reply(workspace: Workspace, console: Console) -> Reply:
    comparison = compare_hosts(workspace)
    return Reply(comparison._asdict(), lambda: _text(comparison, console), comparison.diagnostics)


def _text(comparison: Comparison, console: Console) -> Iterator[Line]:
    titles = column_titles("SKILL", *comparison.hosts)
    rows: list[list[str | Styled]] = []
    for skill in comparison.skills:
        states = [Styled(cell.state, _STATE_STYLES[cell.state]) for cell in skill.hosts.values()]
        rows.append([skill.id, *states])
    yield from console.table([titles, *rows])
    yield ""
    for gap, ids in _skills_by_gap(comparison).items():
        yield [Styled(f"{gap.host}: ", "bold"), f"{first_few(ids, _NAMES_SHOWN)}: {gap.reason}"]
        yield from help_lines(gap.fix)


def _skills_by_gap(comparison: Comparison) -> dict[_Gap, list[str]]:
    gaps: dict[_Gap, list[str]] = {}
    for skill in comparison.skills:
        for host, cell in skill.hosts.items():
            if cell.reason:
                gaps.setdefault(_Gap(host, cell.reason, cell.fix), []).append(skill.id)
    return gaps
