"""Show the custom commands that the host offers, and where each comes from. On
OpenCode v1 every skill is a command too.

example:
  skillyard commands --plugins
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from skillyard.cli.console import Console, Line, Styled
from skillyard.cli.options import add_plugins_option, context_of, heading, open_with_plugins
from skillyard.cli.reply import Reply, column_titles, on_one_line, plural
from skillyard.features.check.commands import bare_shell_notes
from skillyard.features.commands.listing import CommandInfo, list_commands


def configure(parser: ArgumentParser) -> None:
    add_plugins_option(parser)


def run(arguments: Namespace, console: Console) -> Reply:
    workspace = open_with_plugins(arguments, console)
    commands = list_commands(workspace)
    diagnostics = list(workspace.view.config_diagnostics)
    for command in workspace.view.commands.values():
        notes = bare_shell_notes(command, workspace.environment.files)
        diagnostics += workspace.view.quoting.findings(notes)

    def text() -> Iterator[Line]:
        yield [Styled(f"{heading(workspace)}: ", "bold"), plural(len(commands), "command")]
        yield ""
        titles = column_titles("COMMAND", "FROM", "DESCRIPTION")
        custom_first = sorted(commands, key=lambda command: command.source != "command")
        yield from console.table([titles, *map(_row, custom_first)], fit=True)

    return Reply({**context_of(workspace), "commands": commands}, text, diagnostics)


def _row(command: CommandInfo) -> list[str]:
    return [f"/{command.name}", _origin(command), on_one_line(command.description or "")]


def _origin(command: CommandInfo) -> str:
    if command.source == "command":
        return command.path or ""
    return "a skill" if command.source == "skill" else "the host"
