"""Print a skill's body, base folder and file list, as a model gets them. No
supporting file is read. A denied skill is refused, and an `ask` rule asks.

example:
  skillyard load release-notes
"""

from argparse import ArgumentParser, Namespace

from skillyard.cli.console import Block, Console
from skillyard.cli.options import add_skill_id, add_yes, context_of, open_workspace
from skillyard.cli.reply import Reply


def configure(parser: ArgumentParser) -> None:
    add_skill_id(parser)
    add_yes(parser, "approve an `ask` rule; a deny still holds")


def run(arguments: Namespace, console: Console) -> Reply:
    workspace = open_workspace(arguments, console)
    skill = workspace.disclosure.load(arguments.id, workspace.approve)
    view = workspace.view
    conflicts = view.registry.conflicts([skill.id])
    fields = {**context_of(workspace), **skill._asdict()}
    return Reply(fields, lambda: [Block(skill.text)], [*view.config_diagnostics, *conflicts])
