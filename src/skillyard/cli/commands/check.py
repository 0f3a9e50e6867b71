"""Lint the whole set-up, or the given paths and ids. Errors are what the host
drops or misreads; warnings depart from the specification or from good practice.

examples:
  skillyard check
  skillyard check .agents/skills/deploy --strict
  skillyard check --fix --dry-run
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from functools import partial

from skillyard.cli.console import Console, Line
from skillyard.cli.findings import add_finding_options, finding_lines, findings_reply, tally
from skillyard.cli.options import add_all_hosts, add_write_options, open_workspace
from skillyard.cli.reply import Reply, plural
from skillyard.features.check.linting import Checked, check
from skillyard.workspace import Workspace


def configure(parser: ArgumentParser) -> None:
    add_finding_options(parser)
    parser.add_argument(
        "--strict", action="store_true", help="departures from the specification fail"
    )
    parser.add_argument("--fix", action="store_true", help="make the safe edits")
    add_all_hosts(parser, "what would break in any installed host")
    add_write_options(parser)


def run(arguments: Namespace, console: Console) -> Reply:
    workspace = open_workspace(arguments, console)
    result = check(
        workspace,
        *arguments.paths,
        strict=arguments.strict,
        ignore=arguments.ignore,
        fix=arguments.fix,
        dry_run=arguments.dry_run,
        all_hosts=arguments.all_hosts,
    )
    fields = {"host": workspace.host.id, **result._asdict()}
    text = partial(_text, result, workspace, arguments, console)
    project = workspace.environment.project
    return findings_reply(arguments, project, fields, result.diagnostics, text)


def _text(
    result: Checked, workspace: Workspace, arguments: Namespace, console: Console
) -> Iterator[Line]:
    for finding in result.diagnostics:
        yield from finding_lines(finding)
        yield ""
    yield from console.diff(result.diff)
    if result.fixed:
        verb = "Would fix" if arguments.dry_run else "Fixed"
        yield f"{verb} {plural(len(result.fixed), 'file')}."
    title = "All hosts" if arguments.all_hosts else workspace.host.title
    summary = f"{title}, {plural(result.skills, 'skill')}: {tally(result.diagnostics)}."
    if result.fixable and not arguments.fix:
        summary += f" --fix mends {plural(result.fixable, 'file')}."
    yield summary
