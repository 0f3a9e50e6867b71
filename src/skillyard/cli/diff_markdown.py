"""A `diff` for a pull request or a job summary."""

from collections.abc import Iterable, Iterator

from skillyard.cli import diff_rows
from skillyard.cli.markdown import Markdown, table
from skillyard.errors import Diagnostic
from skillyard.features.diff.results import Diff

_WORDS = {"+": "added", "-": "removed", "~": "changed"}


def diff_markdown(result: Diff, markdown: Markdown) -> str:
    return "\n".join(_lines(result, markdown)).rstrip()


def findings_table(findings: Iterable[Diagnostic], markdown: Markdown) -> Iterator[str]:
    cell = markdown.cell
    rows = [(f.severity, cell(f.code), cell(str(f.place)), cell(f.message)) for f in findings]
    return table(("", "Code", "Where", "What"), rows)


def gap_lines(diagnostics: Iterable[Diagnostic], markdown: Markdown) -> Iterator[str]:
    if gaps := dict.fromkeys(found.message for found in diagnostics if found.is_gap):
        yield from ("**Not complete.**", "")
        yield from table(("What is not known",), [(markdown.cell(gap),) for gap in gaps])


def _lines(result: Diff, markdown: Markdown) -> Iterator[str]:
    for host in result.hosts:
        rows = diff_rows.host_rows(result, host)
        # The project names its agents.
        headline = diff_rows.headline(host._replace(agent=markdown.code(host.agent)), rows)
        yield from (f"### {headline}", "")
        yield from findings_table(host.stops, markdown)
        yield from _table(rows, markdown)
    if rows := diff_rows.settings_rows(result):
        yield from (f"### {diff_rows.settings_headline(result)}", "")
        yield from _table(rows, markdown)
    yield from (f"### {diff_rows.findings_headline(result)}", "")
    findings = (
        Diagnostic(f.code, f.severity, diff_rows.hosts_of(f.hosts, result) + f.message, *f.place)
        for f in result.findings
    )
    yield from findings_table(findings, markdown)
    yield from gap_lines(result.diagnostics, markdown)


def _table(rows: list[diff_rows.Row], markdown: Markdown) -> Iterator[str]:
    cells = [
        (_WORDS[row.sign], row.kind, markdown.cell(row.id), markdown.cell(row.detail))
        for row in rows
    ]
    return table(("", "Kind", "Item", "Effect"), cells)
