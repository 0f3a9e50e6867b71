"""Show the custom commands that the host offers, and where each comes from. In
most hosts a skill can be typed as a command too.

example:
  skillyard commands --plugins
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from skillyard.cli.console import Console, Line, Styled
from skillyard.cli.options import add_plugins_option, context_of, heading, open_with_plugins
from skillyard.cli.reply import Reply, column_titles, on_one_line, plural
from skillyard.core.lookup import bare_name
from skillyard.features.commands.listing import CommandInfo, command_notes, list_commands


def configure(parser: ArgumentParser) -> None:
    add_plugins_option(parser)


def run(arguments: Namespace, console: Console) -> Reply:
    workspace = open_with_plugins(arguments, console)
    commands = list_commands(workspace)
    absence = workspace.view.setup.commands.absence

    def text() -> Iterator[Line]:
        own = [command for command in commands if command.source != "builtin"]
        built_in = [f"/{command.name}" for command in commands if command.source == "builtin"]
        count = plural(len(own), "command")
        if built_in:
            count += f", and {len(built_in):,} built in"
        yield [Styled(f"{heading(workspace)}: ", "bold"), count]
        yield ""
        if absence:
            yield f"{absence}."
            return
        titles = column_titles("COMMAND", "FROM", "DESCRIPTION")
        own.sort(key=lambda command: command.source != "command")
        if own:
            yield from console.table([titles, *map(_row, own)], fit=True)
        if built_in:
            yield Styled(f"Built into the host: {', '.join(built_in)}", "dim")

    return Reply(
        {**context_of(workspace), "commands": commands, "note": absence},
        text,
        command_notes(workspace),
    )


def _row(command: CommandInfo) -> list[str]:
    return [f"/{command.name}", _origin(command), on_one_line(command.description or "")]


def _origin(command: CommandInfo) -> str:
    if command.plugin:
        return f"{bare_name(command.plugin)} (plugin)"
    if command.source == "command":
        return command.path or ""
    return "a skill"
