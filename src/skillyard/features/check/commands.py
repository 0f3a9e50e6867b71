"""Lints templates for the traps that the host sets."""

from collections.abc import Collection, Iterator
from contextlib import suppress

from skillyard.core.view import View
from skillyard.errors import Diagnostic, FileError, Place
from skillyard.formats.tree import shown
from skillyard.records.commands import Command

# The other traps do not catch a command that Skillyard expands.
_HOLD_IN_SKILLYARD = ("bare_shell", "unclosed_block")


def check_commands(view: View) -> Iterator[Diagnostic]:
    """A plugin's templates are not the user's to mend."""
    yield from view.unchecked_setup.commands.notes(view)
    for command in view.commands.values():
        if not command.plugin:
            yield from check_command(command, view)


def check_command(command: Command, view: View) -> Iterator[Diagnostic]:
    for trap in view.unchecked_setup.commands.traps(shown(command.template)):
        place = place_in(command, trap.text, view, trap.offset)
        yield Diagnostic(trap.code, "warning", trap.problem, *place, trap.help)


def check_skill_templates(ids: Collection[str], view: View) -> Iterator[Diagnostic]:
    """A skill has a template only in a host that fills it in as it does a command."""
    for command in view.unchecked_setup.commands.skills(view).values():
        if command.skill in ids:
            found = check_command(command, view)
            yield from (finding for finding in found if finding.code == "placeholder_in_code")


def lasting_traps(command: Command, view: View) -> Iterator[Diagnostic]:
    """The traps that also hold when Skillyard expands the command."""
    return (found for found in check_command(command, view) if found.code in _HOLD_IN_SKILLYARD)


def place_in(command: Command, text: str, view: View, offset: int = 0) -> Place:
    """Where the text stands in a command's own file, or else where the command does."""
    path = command.place.path or ""
    if path.endswith((".md", ".toml")):
        with suppress(FileError, ValueError):
            whole = view.environment.files.text(path)
            at = whole.index(text, max(whole.find(command.template), 0)) + offset
            return Place(path, whole.count("\n", 0, at) + 1, at - whole.rfind("\n", 0, at))
    return command.place
