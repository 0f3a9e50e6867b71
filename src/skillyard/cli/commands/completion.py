"""Print a script that completes commands, options, hosts, agents and skill ids.

examples:
  eval "$(skillyard completion bash)"     # in ~/.bashrc; likewise for zsh
  skillyard completion fish | source      # in ~/.config/fish/config.fish
"""

from argparse import ArgumentParser, Namespace
from contextlib import suppress

from skillyard.cli.console import Block, Console
from skillyard.cli.parsing import Parser, describe, top_parser
from skillyard.cli.reply import Reply
from skillyard.cli.table import SUMMARIES
from skillyard.errors import SkillyardError
from skillyard.hosts import HOSTS
from skillyard.workspace import Workspace


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("shell", choices=["bash", "zsh", "fish", "powershell"], help="your shell")


def run(arguments: Namespace, console: Console) -> Reply:
    from argcomplete.shell_integration import shellcode

    script = shellcode(["skillyard"], shell=arguments.shell)
    return Reply({"script": script}, lambda: [Block(script)])


def complete() -> None:
    """Answer the shell's question, and exit."""
    from argcomplete import autocomplete

    parser = top_parser()
    commands = parser.add_subparsers(parser_class=Parser)
    for name, summary in SUMMARIES.items():
        for action in describe(name, commands.add_parser(name, help=summary))._actions:
            if action.dest in ("host", "agent", "id", "ids"):
                vars(action)["completer"] = _choices
    autocomplete(parser, always_complete_options=False)


def _choices(action: Namespace, parsed_args: Namespace, **_: object) -> list[str]:
    if action.dest == "host":
        return list(HOSTS)
    with suppress(SkillyardError):
        workspace = Workspace(parsed_args.folder, host=parsed_args.host)
        view = workspace.view
        names = view.agents if action.dest == "agent" else view.registry.winners
        return [name for name in names if name.isprintable()]
    return []
