"""Review skills, commands or plugins offline, running none of them: first what
each holds and touches, then findings with their evidence. It can miss things,
so read what you install.

example:
  skillyard audit ~/Downloads/pdf-tools
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from skillyard.cli.console import Console, Line
from skillyard.cli.findings import CAVEAT, add_finding_options, audited_lines, findings_reply, tally
from skillyard.cli.options import open_workspace
from skillyard.cli.reply import Reply, plural
from skillyard.features.audit.auditing import run_audit

# Beyond this many items, those without findings are only counted.
_MOST_INVENTORIES = 20


def configure(parser: ArgumentParser) -> None:
    add_finding_options(parser)


def run(arguments: Namespace, console: Console) -> Reply:
    workspace = open_workspace(arguments, console)
    items = run_audit(
        workspace, *arguments.paths, ignore=arguments.ignore, on_progress=console.progress
    )
    findings = [finding for item in items for finding in item.findings]

    def text() -> Iterator[Line]:
        for item in items:
            if item.findings or len(items) <= _MOST_INVENTORIES:
                yield from audited_lines(item, console)
        yield f"{plural(len(items), 'item')}: {tally(findings)}. {CAVEAT}"

    project = workspace.environment.project
    return findings_reply(arguments, project, {"items": items}, findings, text)
