"""Trust this project. Until then Skillyard runs none of its code, fetches none of
its URLs, and hands a model no outside file that it names or links to. Trust
covers what is listed now: a new or changed item has to be trusted again.

examples:
  skillyard trust --dry-run
  skillyard trust --remove
"""

from argparse import ArgumentParser, Namespace

from skillyard.cli.console import Console, Line
from skillyard.cli.options import add_write_options, open_workspace, reach_lines
from skillyard.cli.reply import Reply


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--remove", action="store_true", help="stop trusting this project")
    add_write_options(parser)


def run(arguments: Namespace, console: Console) -> Reply:
    workspace = open_workspace(arguments, console)
    trust = workspace.trust
    was_trusted, new = trust.is_remembered(), trust.unapproved()
    changed = False
    if not arguments.dry_run and arguments.remove:
        changed = trust.revoke()
    elif not arguments.dry_run and not was_trusted:
        trust.grant()
        changed = True
    trusted = trust.is_remembered()

    def text() -> list[Line]:
        state = ("is now trusted" if changed else "is trusted") if trusted else "is not trusted"
        if not trust.reach:
            return [f"{trust.project} {state}. It has nothing to run and reaches nowhere."]
        ability = "It may" if trusted else "Once trusted it could"
        lines = [
            f"{trust.project} {state}. {ability} run or reach:",
            *reach_lines(trust.reach, console),
        ]
        if not trusted and 0 < len(new) < len(trust.reach):
            lines += ["New or changed since it was trusted:", *reach_lines(new, console)]
        return lines

    fields = {
        "project": trust.project,
        "trusted": trusted,
        "changed": changed,
        "reach": trust.reach,
    }
    return Reply({"host": workspace.host.id, **fields}, text)
