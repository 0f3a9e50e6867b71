"""Remove the rule that `disable` added and put back what it displaced, so that
the config is byte for byte what it was. A skill that was at `ask` returns to
it, and a second `enable` ends that. A rule of your own is never removed.

example:
  skillyard enable windows-shell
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
