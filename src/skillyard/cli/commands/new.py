"""Start a narrow, valid skill in .agents/skills, with a starter eval file, and
show that the host discovers it.

examples:
  skillyard new review-changes --ask
  skillyard new migrate --command
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from skillyard.cli.console import Console, Line
from skillyard.cli.options import add_global, add_write_options, context_of, heading, open_workspace
from skillyard.cli.reply import Reply
from skillyard.features.new import new


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="lower-case letters, digits and hyphens")
    parser.add_argument("--description", metavar="TEXT", help="when to use it")
    parser.add_argument("--command", action="store_true", help="make a custom command instead")
    parser.add_argument(
        "--ask", action="store_true", help="ask before it loads, by a rule in your global config"
    )
    add_global(parser)
    add_write_options(parser)


def run(arguments: Namespace, console: Console) -> Reply:
    workspace = open_workspace(arguments, console)
    options = {
        name: getattr(arguments, name)
        for name in ("description", "command", "globally", "ask", "dry_run")
    }
    created = new(workspace, arguments.name, **options)

    def text() -> Iterator[Line]:
        if not created.changed:
            yield from [*console.diff(created.diff), "Dry run: nothing was written."]
            return
        yield from (f"Wrote {path}" for path in created.files)
        what = f"/{created.id}" if arguments.command else f"`{created.id}` ({created.effect})"
        yield f"{heading(workspace)}: " + (
            f"discovers {what}." if created.discovered else "does not discover it."
        )
        following = (
            f"`skillyard expand {created.id}`"
            if arguments.command
            else f"`skillyard test {created.id}`"
        )
        yield f"Edit it, then run `skillyard check` and {following}."

    return Reply({**context_of(workspace), **created._asdict()}, text, created.diagnostics)
