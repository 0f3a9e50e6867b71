"""Print a system prompt: the instruction files, then the name and description of
each skill that the agent may load. Bodies stay out until `load` asks for one.

example:
  skillyard prompt --agent plan > system.txt
"""

from argparse import ArgumentParser, Namespace

from skillyard.cli.console import Block, Console
from skillyard.cli.options import context_of, open_workspace
from skillyard.cli.reply import Reply


def configure(parser: ArgumentParser) -> None:
    """`prompt` has only the options of every command."""


def run(arguments: Namespace, console: Console) -> Reply:
    workspace = open_workspace(arguments, console)
    prompt = workspace.disclosure.prompt()
    fields = {**context_of(workspace), **prompt._asdict()}
    lines = [Block(prompt.text)] if prompt.text else []
    return Reply(fields, lambda: lines, prompt.diagnostics)
