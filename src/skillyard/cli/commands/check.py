"""Lint the whole set-up, or the given paths. Errors are what the host drops or
misreads; warnings depart from the specification or from good practice.

examples:
  skillyard check
  skillyard check .agents/skills/deploy --strict
  skillyard check --fix --dry-run
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from skillyard.cli.console import Console, Line
from skillyard.cli.findings import add_finding_options, finding_lines, findings_reply, tally
from skillyard.cli.options import add_all_hosts, add_write_options, open_workspace
from skillyard.cli.reply import Reply, plural
from skillyard.features.check.linting import check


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
    options = {
        name: getattr(arguments, name)
        for name in ("strict", "ignore", "fix", "dry_run", "all_hosts")
    }
    result = check(workspace, *arguments.paths, **options)

    def text() -> Iterator[Line]:
        for found in result.diagnostics:
            yield from [*finding_lines(found), ""]
        yield from console.diff(result.diff)
        if result.fixed:
            verb = "Would fix" if arguments.dry_run else "Fixed"
            yield f"{verb} {plural(len(result.fixed), 'file')}."
        hint = (
            f" --fix mends {plural(result.fixable, 'file')}."
            if result.fixable and not arguments.fix
            else ""
        )
        title = "All hosts" if arguments.all_hosts else workspace.host.title
        checked = f"{title}, {plural(result.skills, 'skill')}"
        yield f"{checked}: {tally(result.diagnostics)}.{hint}"

    fields = {"host": workspace.host.id, **result._asdict()}
    return findings_reply(
        arguments, workspace.environment.project, fields, result.diagnostics, text
    )
