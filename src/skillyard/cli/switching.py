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
from skillyard.cli.reply import EFFECT_STYLES, Reply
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
    def text() -> Iterator[Line]:
        yield from console.diff(result.diff)
        hosts = {outcome.host for outcome in result.skills}
        for id, before, effect, rule, host in result.skills:
            state = Styled(effect, EFFECT_STYLES[effect])
            change = f"{before} -> " if before != effect else "still "
            yield [
                Styled(id, "bold"),
                f" in {host}" * (len(hosts) > 1),
                f": {change}",
                state,
                f", by {describe(rule)}",
            ]
        if not result.changed:
            yield "Dry run: nothing was written." if result.planned else "Nothing to change."
        elif result.verified_by == "host":
            yield "Confirmed by the real " + (
                "hosts." if len(hosts) > 1 else f"host ({heading(workspace)})."
            )
        for note in result.diagnostics:
            if note.severity == "info":
                yield f"Note: {note.message}."

    return Reply({**context_of(workspace), **result._asdict()}, text, result.diagnostics)
