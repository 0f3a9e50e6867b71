"""Lint the whole set-up, or the given paths and ids. Errors are what the host
drops or misreads; warnings depart from the specification or from good practice.

examples:
  skillyard check
  skillyard check .agents/skills/deploy --strict
  skillyard check --fix --dry-run
  skillyard check --explain value_cut
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from functools import partial

from skillyard.cli.console import Console, Line
from skillyard.cli.findings import (
    accept_if_asked,
    add_finding_options,
    finding_lines,
    findings_reply,
    tally,
)
from skillyard.cli.options import add_all_hosts, add_write_options, open_workspace
from skillyard.cli.reply import Reply, grouped, plural
from skillyard.features.check.linting import Checked, check
from skillyard.hosts import get_host

# A finding that recurs this often is shown once, or it would bury the others.
_COMMON = 10


def configure(parser: ArgumentParser) -> None:
    add_finding_options(parser)
    parser.add_argument(
        "--strict", action="store_true", help="departures from the specification fail"
    )
    parser.add_argument("--fix", action="store_true", help="make the safe edits")
    parser.add_argument("--explain", metavar="CODE", help="give a rule's reason and an example")
    add_all_hosts(parser, "what would break in any installed host")
    add_write_options(parser)


def run(arguments: Namespace, console: Console) -> Reply:
    if arguments.explain:
        from skillyard.cli.explaining import explained_reply

        return explained_reply(arguments.explain)
    workspace = open_workspace(arguments, console)
    lint = partial(
        check,
        workspace,
        *arguments.paths,
        strict=arguments.strict,
        ignore=arguments.ignore,
        fix=arguments.fix,
        dry_run=arguments.dry_run,
        all_hosts=arguments.all_hosts,
    )
    result = lint()
    if accept_if_asked(arguments, workspace, result.diagnostics, console):
        result = lint()
    fields = {"host": workspace.host.id, **result._asdict()}
    text = partial(_text, result, arguments, console)
    project = workspace.environment.project
    return findings_reply(arguments, project, fields, result.diagnostics, text)


def _text(result: Checked, arguments: Namespace, console: Console) -> Iterator[Line]:
    common = [group for group in grouped(result.diagnostics, _COMMON) if len(group) > 1]
    in_a_group = {finding for group in common for finding in group}
    rare = [[finding] for finding in result.diagnostics if finding not in in_a_group]
    for finding, *alike in [*rare, *common]:
        yield from finding_lines(finding, console, alike)
        yield ""
    yield from console.diff(result.diff)
    if result.fixed:
        verb = "Would fix" if arguments.dry_run else "Fixed"
        yield f"{verb} {plural(len(result.fixed), 'file')}."
    title = (
        "All hosts" if arguments.all_hosts else ", ".join(get_host(id).title for id in result.hosts)
    )
    summary = (
        f"{title}, {plural(result.skills, 'skill')}: {tally(result.diagnostics, result.accepted)}."
    )
    if result.fixable and not arguments.fix:
        summary += f" --fix mends {plural(result.fixable, 'file')}."
    yield summary
