"""Trust this project. Until then Skillyard runs none of its code, fetches none of
its URLs, and hands a model no outside file that it names or links to. Trust
covers what is listed now: a new or changed item has to be trusted again.

examples:
  skillyard trust --dry-run
  skillyard trust --remove
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from skillyard.cli.console import Console, Line
from skillyard.cli.options import add_write_options, open_workspace, reach_lines
from skillyard.cli.reply import Reply
from skillyard.core.trust.consent import Trust
from skillyard.records.trust import Reach


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--remove", action="store_true", help="stop trusting this project")
    add_write_options(parser)


def run(arguments: Namespace, console: Console) -> Reply:
    workspace = open_workspace(arguments, console)
    trust = workspace.trust
    new = trust.unapproved()
    changed = False
    if not arguments.dry_run:
        changed = trust.revoke() if arguments.remove else _grant(trust)
    fields = {
        "host": workspace.host.id,
        "project": trust.project,
        "trusted": trust.is_remembered(),
        "changed": changed,
        "reach": trust.reach,
    }
    return Reply(fields, lambda: _text(trust, new, console, changed=changed))


def _grant(trust: Trust) -> bool:
    """Trust the project, and say whether that changed anything."""
    if trust.is_remembered():
        return False
    trust.grant()
    return True


def _text(trust: Trust, new: list[Reach], console: Console, *, changed: bool) -> Iterator[Line]:
    trusted = trust.is_remembered()
    state = "is not trusted"
    if trusted:
        state = "is now trusted" if changed else "is trusted"
    if not trust.reach:
        yield f"{trust.project} {state}. It has nothing to run and reaches nowhere."
        return
    ability = "It may" if trusted else "Once trusted it could"
    yield f"{trust.project} {state}. {ability} run or reach:"
    yield from reach_lines(trust.reach, console)
    if not trusted and 0 < len(new) < len(trust.reach):
        yield "New or changed since it was trusted:"
        yield from reach_lines(new, console)
