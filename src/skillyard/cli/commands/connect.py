"""Give the host a `skill_management` tool, so that its model can list, inspect,
disable and enable skills. Each write goes through the host's permission prompt.

examples:
  skillyard connect
  skillyard connect --search
  skillyard connect --remove
"""

from argparse import ArgumentParser, Namespace

from skillyard.cli.console import Console, Line
from skillyard.cli.options import add_write_options, open_workspace
from skillyard.cli.reply import DRY_RUN_NOTE, Reply
from skillyard.runtime.connect import connect


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--search", action="store_true", help="replace the catalog with search")
    parser.add_argument("--remove", action="store_true", help="take the connection out again")
    add_write_options(parser)


def run(arguments: Namespace, console: Console) -> Reply:
    workspace = open_workspace(arguments, console)
    result = connect(
        workspace, search=arguments.search, remove=arguments.remove, dry_run=arguments.dry_run
    )
    title = workspace.host.title

    def text() -> list[Line]:
        if not result.planned:
            state = "not connected" if arguments.remove else "already connected"
            return [f"{title} is {state}."]
        if not result.changed:
            return [*console.diff(result.diff), DRY_RUN_NOTE]
        done = "Disconnected" if arguments.remove else "Connected"
        return [f"{done} {title} in {result.path}. Restart it if it is running."]

    return Reply({"host": workspace.host.id, **result._asdict()}, text, result.diagnostics)
