"""Print a skill's body, base folder and file list, as a model gets them. No
supporting file is read. A denied skill is refused, and an `ask` rule asks.

example:
  skillyard load release-notes
"""

from argparse import ArgumentParser, Namespace

from skillyard.cli.console import Block, Console
from skillyard.cli.options import add_skill_id, add_yes, context_of, open_workspace
from skillyard.cli.reply import Reply
from skillyard.errors import NotFoundError
from skillyard.records.items import NOUNS
from skillyard.workspace import Workspace


def configure(parser: ArgumentParser) -> None:
    add_skill_id(parser)
    add_yes(parser, "approve an `ask` rule; a deny still holds")


def run(arguments: Namespace, console: Console) -> Reply:
    workspace = open_workspace(arguments, console)
    try:
        skill = workspace.disclosure.load(arguments.id, workspace.approve)
    except NotFoundError as error:
        error.help = _other_kind(workspace, arguments.id) or error.help
        raise
    view = workspace.view
    conflicts = view.registry.conflicts([skill.id])
    fields = {**context_of(workspace), **skill._asdict()}
    return Reply(fields, lambda: [Block(skill.text)], [*view.config_diagnostics, *conflicts])


def _other_kind(workspace: Workspace, id: str) -> str | None:
    """What to run instead, if the id is not a skill's."""
    from skillyard.core.inventory import Inventory
    from skillyard.core.lookup import named

    found = named(Inventory(workspace.view).beside_catalog("command", "agent", "plugin"), id)
    if not found:
        return None
    item = found[0]
    verb = "expand" if item.kind == "command" else "inspect"
    return f"it is a {NOUNS[item.kind]}; `skillyard {verb} {item.id}` shows it"
