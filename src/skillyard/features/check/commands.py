"""Lints one command's template for the traps that hosts set."""

import re
from collections.abc import Iterator
from contextlib import suppress

from skillyard.errors import Diagnostic, FileError, Place
from skillyard.formats.template import BARE_SHELL_LINE, SHELL_BLOCK
from skillyard.formats.tree import shown
from skillyard.records.commands import Command
from skillyard.system.files import read_text

_AMOUNT = r"\$(?:[1-9]\d+|\d(?=[.,]\d|[kKM]\b)|0)"


def check_command(command: Command) -> Iterator[Diagnostic]:
    template = shown(command.template)

    def warning(code: str, match: re.Match[str], problem: str, help: str) -> Diagnostic:
        return Diagnostic(code, "warning", problem, *_place(command, match[0].strip()), help)

    for match in re.finditer(BARE_SHELL_LINE, template):
        script = match[1].strip()
        problem = f"`!{script}` stays text: the host runs only the form with backticks"
        yield warning("bare_shell", match, problem, f"write !`{script}`")
    for match in re.finditer(_AMOUNT, template):
        problem = f"the host takes `{match[0]}` for an argument's placeholder, and replaces it"
        yield warning("dollar_amount", match, problem, f"write `{match[0][1:]} dollars`")
    for match in re.finditer(SHELL_BLOCK, template):
        if re.search(r"\$(ARGUMENTS|\d)", match[1]):
            problem = "the host pastes the arguments into this block, where they can run as shell"
            yield warning(
                "argument_in_shell", match, problem, "give the arguments to the model instead"
            )


def bare_shell_notes(command: Command) -> list[Diagnostic]:
    """The one trap that also holds when Skillyard expands the command."""
    return (
        [found for found in check_command(command) if found.code == "bare_shell"]
        if "!" in command.template
        else []
    )


def _place(command: Command, text: str) -> Place:
    path = command.place.path or ""
    with suppress(FileError, ValueError):
        if path.endswith(".md"):
            whole = read_text(path)
            at = whole.index(text, max(whole.find(command.template), 0))
            return Place(path, whole.count("\n", 0, at) + 1, at - whole.rfind("\n", 0, at))
    return command.place
