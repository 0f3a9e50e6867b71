"""Answers the shell when the user presses Tab."""

import os
from argparse import Namespace

from argcomplete import autocomplete
from argcomplete.completers import FilesCompleter, SuppressCompleter

from skillyard.cli.parsing import Parser, configure_command, top_parser
from skillyard.cli.table import SUMMARIES
from skillyard.core.inventory import Inventory
from skillyard.errors import SkillyardError
from skillyard.hosts import HOSTS
from skillyard.records.items import NOUNS
from skillyard.workspace import Workspace


def complete() -> None:
    """Print the words that could come next, and exit."""
    completers = {"host": _hosts, "agent": _agents, "id": _ids, "ids": _ids, "kinds": _kinds}
    parser = top_parser()
    commands = parser.add_subparsers(parser_class=Parser)
    for name, summary in SUMMARIES.items():
        command_parser = commands.add_parser(name, help=summary)
        configure_command(name, command_parser)
        for action in command_parser._actions:
            if action.dest in completers:
                vars(action)["completer"] = completers[action.dest]
    # To list files, argcomplete starts a bare `bash`, which Windows takes from the working folder.
    # A shell that is offered nothing lists them itself.
    files = SuppressCompleter() if os.name == "nt" else FilesCompleter()
    autocomplete(parser, always_complete_options=False, default_completer=files)


# argcomplete passes each of these several keywords, of which only `parsed_args` matters here.
def _hosts(**_: object) -> list[str]:
    return list(HOSTS)


def _agents(parsed_args: Namespace, **_: object) -> list[str]:
    try:
        agents = Workspace(parsed_args.folder, host=parsed_args.host).view.agents
    except SkillyardError:
        return []
    return [name for name in agents if name.isprintable()]


def _kinds(**_: object) -> list[str]:
    return [*NOUNS, "all"]


def _ids(parsed_args: Namespace, **_: object) -> list[str]:
    try:
        view = Workspace(parsed_args.folder, host=parsed_args.host).view
        others = Inventory(view).beside_catalog("plugin", "agent", "mcp")
        ids = [*view.registry.winners, *(item.id for item in others if item.place.path)]
    except SkillyardError:
        return []
    return [id for id in dict.fromkeys(ids) if id.isprintable()]
