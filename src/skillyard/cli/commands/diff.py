"""Show what a change does to the agent, for each host in use: items gained, lost
and changed, verdicts that move, what newly runs, new findings and tokens. It
reads straight from git, and runs none of the project's code.

examples:
  skillyard diff
  skillyard diff main
  skillyard diff v1.0 v1.1 --format markdown
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable

from skillyard.cli.console import Block, Console, Line
from skillyard.cli.diff_text import diff_lines
from skillyard.cli.options import open_workspace
from skillyard.cli.reply import Reply
from skillyard.errors import UsageError
from skillyard.features.diff.diffing import diff


def configure(parser: ArgumentParser) -> None:
    help = "the base (default: HEAD), then what to compare with it (default: the working tree)"
    parser.add_argument("revisions", metavar="REV", nargs="*", help=help)
    parser.add_argument(
        "--format", choices=["text", "markdown"], default="text", help="how to print it"
    )


def run(arguments: Namespace, console: Console) -> Reply:
    if len(arguments.revisions) > 2:
        raise UsageError("`skillyard diff` takes at most two revisions")
    workspace = open_workspace(arguments, console, may_ask=False)
    result = diff(workspace, *arguments.revisions)

    def text() -> Iterable[Line]:
        if arguments.format == "text":
            return diff_lines(result, console)
        from skillyard.cli.diff_markdown import diff_markdown
        from skillyard.cli.markdown import Markdown

        return [Block(diff_markdown(result, Markdown(workspace.environment)))]

    return Reply(result._asdict(), text, result.diagnostics, shows_diagnostics=True)
