"""What `disable` and `enable` share: their options, and the view of their result."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from skillyard.cli.console import Console, Line, Styled
from skillyard.cli.options import (
    add_all_hosts,
    add_skill_id,
    add_write_options,
    context_of,
    heading,
)
from skillyard.cli.reply import DRY_RUN_NOTE, Reply, styled_effect
from skillyard.core.permissions import describe
from skillyard.features.switch.switching import Switched
from skillyard.workspace import Workspace


def add_switch_options(parser: ArgumentParser) -> None:
    add_skill_id(parser, "ids", nargs="+")
    parser.add_argument("--project", action="store_true", help="edit the project's config")
    parser.add_argument("--no-verify", action="store_true", help="do not ask the real host")
    add_all_hosts(parser, "in every installed host, or in none")
    add_write_options(parser)


def switch_options(arguments: Namespace) -> dict[str, bool]:
    return {
        "dry_run": arguments.dry_run,
        "verify": not arguments.no_verify,
        "project": arguments.project,
        "all_hosts": arguments.all_hosts,
    }


def switched_reply(result: Switched, workspace: Workspace, console: Console) -> Reply:
    fields = context_of(workspace) | result._asdict()
    return Reply(fields, lambda: _text(result, workspace, console), result.diagnostics)


def _text(result: Switched, workspace: Workspace, console: Console) -> Iterator[Line]:
    yield from console.diff(result.diff)
    several_hosts = len({outcome.host for outcome in result.skills}) > 1
    for outcome in result.skills:
        where = f" in {outcome.host}" if several_hosts else ""
        change = "still" if outcome.before == outcome.effect else f"{outcome.before} ->"
        yield [
            Styled(outcome.id, "bold"),
            f"{where}: {change} ",
            styled_effect(outcome.effect),
            f", by {describe(outcome.rule)}",
        ]
    if not result.changed:
        yield DRY_RUN_NOTE if result.planned else "Nothing to change."
    elif result.verified_by == "host":
        who = "hosts" if several_hosts else f"host ({heading(workspace)})"
        yield f"Confirmed by the real {who}."
    for note in result.diagnostics:
        if note.severity == "info":
            yield f"Note: {note.message}."
