"""The commands that a host offers."""

from typing import Literal, NamedTuple

from skillyard.core.quoting import WITHHELD
from skillyard.formats.tree import shown
from skillyard.records.commands import Command
from skillyard.workspace import Workspace


class CommandInfo(NamedTuple):
    """`template` is None for a skill, a built-in command, and a file that must not be quoted."""

    name: str
    source: Literal["command", "skill", "builtin"]
    description: str | None
    builtin: bool = False
    path: str | None = None
    line: int | None = None
    agent: str | None = None
    model: str | None = None
    subtask: bool | None = None
    template: str | None = None


def list_commands(workspace: Workspace) -> list[CommandInfo]:
    """Configured commands replace built-in ones, and skills take the names still free."""
    style = workspace.view.command_style
    found = {}
    if style.includes_skills:
        for skill in workspace.skills():
            path = None if skill.builtin else skill.location
            found[skill.id] = CommandInfo(skill.id, "skill", skill.description, skill.builtin, path)
    for name in style.builtins:
        found[name] = CommandInfo(name, "builtin", None, builtin=True)
    for name, command in workspace.view.commands.items():
        found[name] = _described(name, command, workspace)
    return [found[name] for name in sorted(found)]


def _described(name: str, command: Command, workspace: Workspace) -> CommandInfo:
    if workspace.view.quoting.withholds(command.place.path):
        path, line, _ = command.place
        return CommandInfo(name, "command", WITHHELD, path=path, line=line)
    written = shown(command.template)
    has_variable = "{env:" in written and written != command.template
    is_withheld = reaches_outside(command, workspace) and not workspace.trust.is_given()
    return CommandInfo(
        name,
        "command",
        description=command.description and shown(command.description),
        path=command.place.path,
        line=command.place.line,
        agent=command.agent and shown(command.agent),
        model=command.model and shown(command.model),
        subtask=command.subtask,
        template=written if has_variable or is_withheld else command.template,
    )


def reaches_outside(command: Command, workspace: Workspace) -> bool:
    """Whether a project's template has text that is not the project's own."""
    is_substituted = shown(command.template) != command.template
    is_linked = workspace.environment.leaves(command.project_folder, command.place.path or "")
    return bool(command.project_folder) and (is_substituted or is_linked)
