"""Show the custom commands that the host offers, and where each comes from. On
OpenCode v1 every skill is a command too.

example:
  skillyard commands --plugins
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from skillyard.cli.console import Console, Line, Styled
from skillyard.cli.options import add_plugins_option, context_of, heading, open_with_plugins
from skillyard.cli.reply import Reply, plural
from skillyard.features.check.commands import bare_shell_notes
from skillyard.features.commands.listing import CommandInfo, list_commands


def configure(parser: ArgumentParser) -> None:
    add_plugins_option(parser)


def run(arguments: Namespace, console: Console) -> Reply:
    workspace = open_with_plugins(arguments, console)
    commands, view = list_commands(workspace), workspace.view
    notes = [note for command in view.commands.values() for note in bare_shell_notes(command)]

    def text() -> Iterator[Line]:
        yield [Styled(f"{heading(workspace)}: ", "bold"), plural(len(commands), "command")]
        titles = [Styled(title, "bold") for title in ("COMMAND", "FROM", "DESCRIPTION")]
        ordered = sorted(commands, key=lambda command: command.source != "command")
        yield from ["", *console.table([titles, *map(_row, ordered)], fit=True)]

    return Reply(
        {**context_of(workspace), "commands": commands},
        text,
        [*view.config_diagnostics, *notes],
    )


def _row(command: CommandInfo) -> list[str]:
    origin = {"command": command.path or "", "skill": "a skill"}.get(command.source, "the host")
    return [f"/{command.name}", origin, " ".join((command.description or "").split())]
