"""Start a narrow, valid skill where the host reads it, with a starter eval file,
and show that the host discovers it.

examples:
  skillyard new review-changes --ask
  skillyard new migrate --command
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator

from skillyard.cli.console import Console, Line
from skillyard.cli.effects import effect_lines
from skillyard.cli.options import add_global, add_write_options, context_of, heading, open_workspace
from skillyard.cli.reply import DRY_RUN_NOTE, Reply
from skillyard.features.new import Created, new
from skillyard.workspace import Workspace


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="lower-case letters, digits and hyphens")
    parser.add_argument("--description", metavar="TEXT", help="when to use it")
    parser.add_argument("--command", action="store_true", help="make a custom command instead")
    parser.add_argument(
        "--ask",
        action="store_true",
        help="ask before it loads, by a rule in the project's config, or with --global in yours",
    )
    add_global(parser)
    add_write_options(parser)


def run(arguments: Namespace, console: Console) -> Reply:
    workspace = open_workspace(arguments, console)
    created = new(
        workspace,
        arguments.name,
        description=arguments.description,
        command=arguments.command,
        globally=arguments.globally,
        ask=arguments.ask,
        dry_run=arguments.dry_run,
    )

    def text() -> Iterable[Line]:
        if not created.changed:
            return [*console.diff(created.diff), DRY_RUN_NOTE]
        return _written(created, workspace, is_command=arguments.command)

    return Reply(context_of(workspace) | created._asdict(), text, created.diagnostics)


def _written(created: Created, workspace: Workspace, *, is_command: bool) -> Iterator[Line]:
    for path in created.files:
        yield f"Wrote {path}"
    if is_command:
        what = f"/{created.id}"
        way_to_try = f"skillyard expand {created.id}"
    else:
        what = f"`{created.id}` ({created.effect})"
        way_to_try = f"skillyard test {created.id}"
    verdict = f"discovers {what}" if created.discovered else "does not discover it"
    yield f"{heading(workspace)}: {verdict}."
    yield from effect_lines(created.hosts, is_done=True)
    yield f"Edit it, then run `skillyard check` and `{way_to_try}`."
