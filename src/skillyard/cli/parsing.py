"""From the words on the command line to a command and its arguments."""

import argparse
import sys
from collections.abc import Sequence
from functools import partial
from types import ModuleType
from typing import Any, NoReturn

from skillyard.cli.contradictions import refuse_contradictions
from skillyard.cli.table import GROUPS, SUMMARIES, command_module
from skillyard.errors import UsageError, did_you_mean
from skillyard.hosts import HOSTS
from skillyard.version import __version__

_DESCRIPTION = "Show, control, test and share what a coding agent knows."
_DEFAULT_COMMAND = "list"
# These may stand before the command's name, so their values must not be taken for it.
_OPTIONS_WITH_A_VALUE = ("--host", "--agent", "--kind", "-C")
# A fixed width spares argparse an import that costs a tenth of a small run.
_FORMATTER = partial(argparse.RawDescriptionHelpFormatter, width=80, max_help_position=22)
# Skillyard speaks only English. Without this, argparse imports `locale` and searches the disk for a
# translation of each of its own phrases, which costs about 3% of a small run.
vars(argparse)["_"] = lambda phrase: phrase


class Parser(argparse.ArgumentParser):
    """Raises on wrong usage, so that `--json` can report it like any other failure."""

    def __init__(self, **options: Any) -> None:
        # argparse makes subparsers with keywords of its own, which vary with its version.
        super().__init__(formatter_class=_FORMATTER, allow_abbrev=False, **options)

    def error(self, message: str) -> NoReturn:
        raise UsageError(message, help=f"see `{self.prog} --help`")

    def exit(self, status: int = 0, message: str | None = None) -> NoReturn:
        # Help that cannot be written fails here, where that is reported like any other output.
        sys.stdout.flush()
        super().exit(status, message)


def parse_arguments(argv: Sequence[str]) -> tuple[ModuleType, argparse.Namespace]:
    """The command's module and its arguments. `--help` and `--version` print and exit."""
    name, words = _split_command(list(argv))
    if name is None:
        top_parser().parse_known_args(words)
        name = _DEFAULT_COMMAND
    parser = Parser(prog=f"skillyard {name}")
    configure_command(name, parser)
    arguments, leftover = parser.parse_known_args(words)
    if leftover:
        _take_leftover(parser, arguments, leftover)
    refuse_contradictions(name, parser, arguments)
    return command_module(name), arguments


def top_parser() -> Parser:
    """The parser of `skillyard` without a command. Its help lists the commands."""
    lines = [_DESCRIPTION]
    for title, commands in GROUPS.items():
        lines += ["", f"{title}:"]
        lines += [f"  {name:14}{summary}" for name, summary in commands.items()]
    parser = Parser(
        prog="skillyard",
        usage="skillyard [COMMAND] [OPTIONS]",
        description="\n".join(lines),
        epilog="With no command it runs `list`. `skillyard COMMAND --help` says more.",
    )
    parser.add_argument("--version", action="version", version=f"skillyard {__version__}")
    return parser


def configure_command(name: str, parser: Parser) -> None:
    """Give `parser` the command's own options, and those that every command takes."""
    command = command_module(name)
    parser.description = command.__doc__
    command.configure(parser)
    common = parser.add_argument_group("options of every command")
    hosts = f"{', '.join(HOSTS)} (default: SKILLYARD_HOST, else one that is installed)"
    common.add_argument("--host", action="append", help=hosts)
    common.add_argument("--agent", help="whose rules apply (default: the host's default agent)")
    common.add_argument("-C", dest="folder", metavar="DIR", help="run as if started in DIR")
    common.add_argument("--json", action="store_true", help="print one JSON object")
    common.add_argument("--trust", action="store_true", help="trust the project for this run")
    common.add_argument("--offline", action="store_true", help="make no network request")


def _split_command(words: list[str]) -> tuple[str | None, list[str]]:
    """The command's name, if there is one, and all the other words."""
    index = _command_index(words)
    if index is None:
        return None, words
    name = words[index]
    others = words[:index] + words[index + 1 :]
    if name == "help":
        return _split_command([*others, "--help"])
    if name not in SUMMARIES:
        help = did_you_mean(name, SUMMARIES) or "see `skillyard --help`"
        raise UsageError(f"there is no command `{name}`", code="unknown_command", help=help)
    return name, others


def _command_index(words: list[str]) -> int | None:
    """Where the first word is that is neither an option nor an option's value."""
    previous = None
    for index, word in enumerate(words):
        if not word.startswith("-") and previous not in _OPTIONS_WITH_A_VALUE:
            return index
        previous = word
    return None


def _take_leftover(parser: Parser, arguments: argparse.Namespace, leftover: list[str]) -> None:
    """Add the words that argparse left over to the command's list of words, or refuse them.

    Before Python 3.12, argparse takes no more of a list once an option has interrupted it.
    """
    lists = [action.dest for action in parser._actions if action.nargs in ("*", "+")]
    if not lists or any(word.startswith("-") for word in leftover):
        raise _unknown_argument(parser, leftover[0])
    name = lists[-1]
    setattr(arguments, name, [*getattr(arguments, name), *leftover])


def _unknown_argument(parser: Parser, word: str) -> UsageError:
    suggestion = None
    if word.startswith("-"):
        known = [option for action in parser._actions for option in action.option_strings]
        option, _, _ = word.partition("=")
        suggestion = did_you_mean(option, known)
    help = suggestion or f"see `{parser.prog} --help`"
    if word.startswith("-") and any(action.dest == "words" for action in parser._actions):
        help = f"put `--` before it to pass it on as text; or {help}"
    return UsageError(f"`{parser.prog}` does not take `{word}`", help=help)
