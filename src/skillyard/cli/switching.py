"""What `disable` and `enable` share: their options, and the view of their result."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import Any

from skillyard.cli.console import Console, Line, Styled
from skillyard.cli.options import (
    add_all_hosts,
    add_kind,
    add_write_options,
    context_of,
    heading,
)
from skillyard.cli.reply import DRY_RUN_NOTE, Reply, plural, styled_effect
from skillyard.features.switch.outcomes import ItemOutcome
from skillyard.features.switch.switching import Switched
from skillyard.hosts import get_host
from skillyard.records.items import NOUNS
from skillyard.workspace import Workspace


def add_switch_options(parser: ArgumentParser) -> None:
    help = "an id as `list` shows it, a plugin's name, or a pattern such as 'seo*'"
    parser.add_argument("ids", metavar="ID", nargs="+", help=help)
    add_kind(parser, "skill, plugin, agent or mcp; needed only where an id is ambiguous")
    parser.add_argument("--project", action="store_true", help="edit the project's config")
    parser.add_argument("--no-verify", action="store_true", help="do not ask the real host")
    add_all_hosts(parser, "in every installed host that loads it")
    add_write_options(parser)


def switch_options(arguments: Namespace) -> dict[str, Any]:
    return {
        "kind": arguments.kinds,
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
    hosts = {outcome.host for outcome in result.items} | {each.host for each in result.skipped}
    names_hosts = hosts != {workspace.host.id}
    for outcome in result.items:
        yield _outcome_line(outcome, names_host=names_hosts)
    if not result.changed:
        yield DRY_RUN_NOTE if result.planned else "Nothing to change."
    elif result.confirmed_by:
        titles = ", ".join(get_host(id).title for id in result.confirmed_by)
        noun = "host" if len(result.confirmed_by) == 1 else "hosts"
        yield f"Confirmed by the real {noun} ({titles if names_hosts else heading(workspace)})."
    for note in result.diagnostics:
        if note.severity == "info":
            yield f"Note: {note.message}."


def _outcome_line(outcome: ItemOutcome, *, names_host: bool) -> Line:
    noun = "" if outcome.kind == "skill" else f" ({NOUNS[outcome.kind]})"
    where = f" in {outcome.host}" if names_host else ""
    change = "still" if outcome.before == outcome.effect else f"{outcome.before} ->"
    parts = ", ".join(plural(count, NOUNS[kind]) for kind, count in outcome.parts.items())
    return [
        Styled(outcome.id, "bold"),
        f"{noun}{where}: {change} ",
        styled_effect(outcome.effect),
        f", with {parts}" if parts else "",
        f", {outcome.cause}" if outcome.cause else "",
    ]
