"""A `diff` for the terminal."""

from collections.abc import Iterator

from skillyard.cli import diff_rows
from skillyard.cli.completeness import incomplete_lines
from skillyard.cli.console import Console, Line, Styled
from skillyard.cli.reply import SEVERITY_STYLES, help_lines
from skillyard.features.diff.results import Diff, Finding

_SIGN_STYLES = {"+": "green", "-": "red", "~": "yellow"}


def diff_lines(result: Diff, console: Console) -> Iterator[Line]:
    for host in result.hosts:
        rows = diff_rows.host_rows(result, host)
        yield Styled(diff_rows.headline(host, rows), "red" if host.stops else "bold")
        yield from (f"  {fault.place}: {fault.message}" for fault in host.stops)
        yield from _table(rows, console)
    if rows := diff_rows.settings_rows(result):
        yield Styled(diff_rows.settings_headline(result), "bold")
        yield from _table(rows, console)
    for found in result.findings:
        yield from _finding_lines(found, result)
    yield from incomplete_lines(result.diagnostics)
    yield f"{diff_rows.findings_headline(result)}."


def _table(rows: list[diff_rows.Row], console: Console) -> Iterator[Line]:
    yield ""
    if rows:
        cells = [(Styled(f"{r.sign} {r.kind}", _SIGN_STYLES[r.sign]), r.id, r.detail) for r in rows]
        yield from console.table(cells)
        yield ""


def _finding_lines(found: Finding, result: Diff) -> Iterator[Line]:
    """Without the excerpt that `check` gives, since the file on the disk may be another."""
    place = Styled(f"{found.place}: ", "bold") if found.path else ""
    label = Styled(f"{found.severity}[{found.code}]", SEVERITY_STYLES[found.severity])
    yield [place, label, f": {diff_rows.hosts_of(found.hosts, result)}{found.message}"]
    if found.evidence:
        yield Styled(f"  | {found.evidence}", "dim")
    yield from help_lines(found.help)
    yield ""
