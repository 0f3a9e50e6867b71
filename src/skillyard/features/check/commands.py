"""Lints one command's template for the traps that hosts set."""

import re
from collections.abc import Iterator
from contextlib import suppress

from skillyard.errors import Diagnostic, FileError, Place
from skillyard.formats.template import BARE_SHELL_LINE, SHELL_BLOCK
from skillyard.formats.tree import shown
from skillyard.records.commands import Command
from skillyard.system.files import Files

# `$50`, `$4.99`, `$5k` and `$0`, but not the `$1` of an argument.
_AMOUNT = r"\$(?:[1-9]\d+|\d(?=[.,]\d|[kKM]\b)|0)"


def check_command(command: Command, files: Files) -> Iterator[Diagnostic]:
    template = shown(command.template)
    yield from bare_shell_notes(command, files)
    for match in re.finditer(_AMOUNT, template):
        problem = f"the host takes `{match[0]}` for an argument's placeholder, and replaces it"
        help = f"write `{match[0].removeprefix('$')} dollars`"
        yield Diagnostic("dollar_amount", "warning", problem, *_place(command, match, files), help)
    for match in re.finditer(SHELL_BLOCK, template):
        if re.search(r"\$(ARGUMENTS|\d)", match[1]):
            problem = "the host pastes the arguments into this block, where they can run as shell"
            help = "give the arguments to the model instead"
            place = _place(command, match, files)
            yield Diagnostic("argument_in_shell", "warning", problem, *place, help)


def bare_shell_notes(command: Command, files: Files) -> Iterator[Diagnostic]:
    """The one trap that also holds when Skillyard expands the command."""
    for match in re.finditer(BARE_SHELL_LINE, shown(command.template)):
        script = match[1].strip()
        problem = f"`!{script}` stays text: the host runs only the form with backticks"
        place = _place(command, match, files)
        yield Diagnostic("bare_shell", "warning", problem, *place, f"write !`{script}`")


def _place(command: Command, match: re.Match[str], files: Files) -> Place:
    """Where the match stands in a command's own file, or else where the command does."""
    path = command.place.path or ""
    if path.endswith(".md"):
        with suppress(FileError, ValueError):
            whole = files.text(path)
            at = whole.index(match[0].strip(), max(whole.find(command.template), 0))
            return Place(path, whole.count("\n", 0, at) + 1, at - whole.rfind("\n", 0, at))
    return command.place
