"""The skill-by-host table."""

from collections.abc import Iterator

from skillyard.cli.console import Console, Line, Styled
from skillyard.cli.reply import EFFECT_STYLES, Reply, help_lines
from skillyard.features.compare import compare_hosts
from skillyard.workspace import Workspace

_NAMES_SHOWN = 5


def compared_reply(workspace: Workspace, console: Console) -> Reply:
    result = compare_hosts(workspace)

    def text() -> Iterator[Line]:
        styled = {state: Styled(state, style) for state, style in EFFECT_STYLES.items()}
        styled |= {state: Styled(state, "dim") for state in ("hidden", "missing")}
        rows: list[list[str | Styled]] = [
            [Styled(title, "bold") for title in ("SKILL", *result.hosts)]
        ]
        gaps: dict[tuple[str, str, str | None], list[str]] = {}
        for id, _, cells in result.skills:
            rows.append([id, *(styled[cell.state] for cell in cells.values())])
            for host, cell in cells.items():
                if cell.reason:
                    gaps.setdefault((host, cell.reason, cell.fix), []).append(id)
        yield from [*console.table(rows), ""]
        for (host, reason, fix), ids in gaps.items():
            names = ", ".join(ids[:_NAMES_SHOWN]) + f" and {len(ids) - _NAMES_SHOWN:,} more" * (
                len(ids) > _NAMES_SHOWN
            )
            yield [Styled(f"{host}: ", "bold"), f"{names}: {reason}"]
            yield from help_lines(fix)

    return Reply(result._asdict(), text, result.diagnostics)
