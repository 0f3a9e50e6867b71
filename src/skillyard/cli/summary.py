"""How `list` and `cost` both begin: the total, whether it is whole, and a table by origin."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Protocol

from skillyard.cli.completeness import incomplete_lines
from skillyard.cli.console import Console, Line, Styled
from skillyard.cli.options import heading
from skillyard.cli.reply import column_titles, plural
from skillyard.core.lookup import bare_name
from skillyard.errors import Diagnostic
from skillyard.features.origins import Origin, origins
from skillyard.records.items import ItemInfo, Kind
from skillyard.workspace import Workspace

_TITLES: dict[Kind, str] = {
    "instruction": "INSTRUCTIONS",
    "skill": "SKILLS",
    "command": "COMMANDS",
    "agent": "AGENTS",
    "hook": "HOOKS",
    "mcp": "MCP",
}
_NAMES = {"project": "this project", "user": "your own", "builtin": "built into the host"}
_PLUGINS_SHOWN = 12
_OFF_PLUGINS_SHOWN = 3


class Totals(Protocol):
    """What the answers of `list` and `cost` have in common."""

    @property
    def tokens(self) -> int: ...

    @property
    def items(self) -> Sequence[ItemInfo]: ...

    @property
    def frames(self) -> Mapping[Kind, int]: ...

    @property
    def diagnostics(self) -> Sequence[Diagnostic]: ...


def summary_lines(workspace: Workspace, whole: Totals, console: Console) -> Iterator[Line]:
    total = f"about {whole.tokens:,} tokens on every request, without the host's own prompt"
    yield [Styled(f"{heading(workspace)}: ", "bold"), total]
    yield from incomplete_lines(whole.diagnostics)
    groups = [group for group in origins(whole.items) if group.plugin or group.counts]
    if any(group.scope != "builtin" for group in groups):
        yield ""
        yield from _table(groups, sum(whole.frames.values()), console)


def _table(groups: list[Origin], frame_tokens: int, console: Console) -> list[Line]:
    kinds = [kind for kind in _TITLES if any(kind in group.counts for group in groups)]
    rows: list[Sequence[str | Styled]] = [
        column_titles("FROM", *map(_TITLES.__getitem__, kinds), "TOKENS")
    ]
    for name, group in _named(groups):
        counts = [f"{group.counts[kind]:,}" if kind in group.counts else "-" for kind in kinds]
        rows.append([name, *counts, group.size if group.is_on else Styled("off", "red")])
    if frame_tokens:
        rows.append(["the host's text around them", *("" for _ in kinds), f"{frame_tokens:,}"])
    return console.table(rows, right=range(1, len(kinds) + 2))


def _named(groups: list[Origin]) -> Iterator[tuple[str, Origin]]:
    bare_names = Counter(bare_name(group.plugin) for group in groups if group.plugin)
    for (scope, is_on), alike in groupby(groups, lambda group: (group.scope, group.is_on)):
        shown = list(alike)
        # The smaller of many plugins share one row, so that the table stays short.
        most = _PLUGINS_SHOWN if is_on else _OFF_PLUGINS_SHOWN
        rest = shown[most - 1 :] if len(shown) > most else []
        for group in shown[: len(shown) - len(rest)]:
            name = (
                f"{_shortest(group.plugin, bare_names)} (plugin)" if group.plugin else _NAMES[scope]
            )
            yield name, group
        if rest:
            yield plural(len(rest), "more plugin"), _sum(rest)


def _shortest(plugin: str, bare_names: Counter[str]) -> str:
    return bare_name(plugin) if bare_names[bare_name(plugin)] == 1 else plugin


def _sum(groups: list[Origin]) -> Origin:
    counts: Counter[Kind] = Counter()
    for group in groups:
        counts.update(group.counts)
    return Origin(
        scope="plugin",
        plugin=None,
        is_on=any(group.is_on for group in groups),
        counts=counts,
        tokens=sum(group.tokens for group in groups),
        unsized=sum(group.unsized for group in groups),
    )
