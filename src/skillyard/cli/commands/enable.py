"""Undo what `disable` wrote, so that the config is byte for byte what it was. A
skill that was at `ask` returns to it, and a second `enable` ends that. A
plugin, subagent or MCP server that you switched off in the host is switched on
too. A permission rule of your own is never removed.

examples:
  skillyard enable windows-shell
  skillyard enable tracker --kind mcp
"""

from argparse import ArgumentParser, Namespace

from skillyard.cli.console import Console
from skillyard.cli.options import open_workspace
from skillyard.cli.reply import Reply
from skillyard.cli.switching import add_switch_options, switch_options, switched_reply
from skillyard.features.switch.switching import enable


def configure(parser: ArgumentParser) -> None:
    add_switch_options(parser)


def run(arguments: Namespace, console: Console) -> Reply:
    workspace = open_workspace(arguments, console)
    result = enable(workspace, *arguments.ids, **switch_options(arguments))
    return switched_reply(result, workspace, console)
