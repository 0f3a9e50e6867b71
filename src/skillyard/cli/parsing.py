"""From the words on the command line to a command and its arguments."""

import argparse
from collections.abc import Sequence
from functools import partial
from types import ModuleType
from typing import Any, NoReturn

from skillyard.cli.table import GROUPS, SUMMARIES, command_module
from skillyard.errors import UsageError, did_you_mean
from skillyard.hosts import HOSTS
from skillyard.system.environment import process_variables
from skillyard.version import __version__

_DESCRIPTION = "Show, control, test and share what a coding agent knows."
_TAKES_A_VALUE = ("--host", "--agent", "-C")


class Parser(argparse.ArgumentParser):
    """Raises on wrong usage, so that `--json` can report it like any other failure."""

    def __init__(self, **options: Any) -> None:
        # A fixed width spares argparse an import that costs a tenth of a small run.
        formatter = partial(argparse.RawDescriptionHelpFormatter, width=80, max_help_position=22)
        super().__init__(formatter_class=formatter, allow_abbrev=False, **options)

    def error(self, message: str) -> NoReturn:
        raise UsageError(message, help=f"see `{self.prog} --help`")


def parse_arguments(argv: Sequence[str]) -> tuple[ModuleType, argparse.Namespace]:
    if "_ARGCOMPLETE" in process_variables():
        from skillyard.cli.commands.completion import complete

        complete()
    name, words = _split_command(list(argv))
    if name is None:
        top_parser().parse_known_args(words)
    parser = command_parser(name or "list")
    arguments, unknown = parser.parse_known_args(words)
    last = next((a.dest for a in reversed(parser._actions) if a.nargs in ("*", "+")), None)
    if last and not any(word.startswith("-") for word in unknown):
        # Before Python 3.12, argparse takes no more of a list once an option has interrupted it.
        setattr(arguments, last, [*getattr(arguments, last), *unknown])
    elif unknown:
        options = (option for action in parser._actions for option in action.option_strings)
        near = unknown[0].startswith("-") and did_you_mean(unknown[0].partition("=")[0], options)
        help = near or f"see `{parser.prog} --help`"
        raise UsageError(f"`{parser.prog}` does not take `{unknown[0]}`", help=help)
    return command_module(name or "list"), arguments


def top_parser() -> Parser:
    groups = (
        f"{title}:\n" + "".join(f"  {name:14}{summary}\n" for name, summary in commands.items())
        for title, commands in GROUPS.items()
    )
    parser = Parser(
        prog="skillyard",
        usage="skillyard [COMMAND] [OPTIONS]",
        description=f"{_DESCRIPTION}\n\n" + "\n".join(groups),
        epilog="With no command it runs `list`. `skillyard COMMAND --help` says more.",
    )
    parser.add_argument("--version", action="version", version=f"skillyard {__version__}")
    return parser


def command_parser(name: str) -> Parser:
    return describe(name, Parser(prog=f"skillyard {name}"))


def describe(name: str, parser: Parser) -> Parser:
    """Give `parser` the command's own options, and those that every command takes."""
    command = command_module(name)
    parser.description = command.__doc__
    command.configure(parser)
    common = parser.add_argument_group("options of every command")
    hosts = f"{', '.join(HOSTS)} (default: SKILLYARD_HOST, else one that is installed)"
    common.add_argument("--host", help=hosts)
    common.add_argument("--agent", help="whose rules apply (default: the host's default agent)")
    common.add_argument("-C", dest="folder", metavar="DIR", help="run as if started in DIR")
    common.add_argument("--json", action="store_true", help="print one JSON object")
    common.add_argument("--trust", action="store_true", help="trust the project for this run")
    common.add_argument("--offline", action="store_true", help="make no network request")
    return parser


def _split_command(words: list[str]) -> tuple[str | None, list[str]]:
    """The first word that is neither an option nor an option's value."""
    for index, word in enumerate(words):
        if word.startswith("-") or (index and words[index - 1] in _TAKES_A_VALUE):
            continue
        rest = words[:index] + words[index + 1 :]
        if word == "help":
            return _split_command([*rest, "--help"])
        if word not in SUMMARIES:
            help = did_you_mean(word, SUMMARIES) or "see `skillyard --help`"
            raise UsageError(f"there is no command `{word}`", code="unknown_command", help=help)
        return word, rest
    return None, words
