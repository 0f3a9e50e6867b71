"""The commands that a host offers."""

from typing import Literal, NamedTuple

from skillyard.errors import SkillyardError
from skillyard.formats.tree import shown
from skillyard.records.commands import Command
from skillyard.workspace import Workspace


class CommandInfo(NamedTuple):
    """`template` is None for a skill and for a command that is built in."""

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


def require_commands(workspace: Workspace) -> None:
    if not workspace.view.setup.command_folders:
        message = f"Skillyard does not mirror {workspace.host.title}'s custom commands"
        raise SkillyardError(message, code="unsupported", help="use --host opencode-v1 or -v2")


def list_commands(workspace: Workspace) -> list[CommandInfo]:
    """Configured commands replace built-in ones, and skills take the names still free."""
    style = workspace.view.command_style
    require_commands(workspace)
    found = {
        skill.id: CommandInfo(
            skill.id,
            "skill",
            skill.description,
            skill.builtin,
            None if skill.builtin else skill.location,
        )
        for skill in (workspace.skills() if style.includes_skills else ())
    }
    found |= {name: CommandInfo(name, "builtin", None, builtin=True) for name in style.builtins}
    for name, command in workspace.view.commands.items():
        description, agent, model = (
            text and shown(text) for text in (command.description, command.agent, command.model)
        )
        is_private = (
            "{env:" in shown(command.template) and shown(command.template) != command.template
        )
        is_private |= reaches_outside(command, workspace) and not workspace.trust.is_given()
        template = shown(command.template) if is_private else command.template
        path, line, _ = command.place
        found[name] = CommandInfo(
            name, "command", description, False, path, line, agent, model, command.subtask, template
        )
    return sorted(found.values())


def reaches_outside(command: Command, workspace: Workspace) -> bool:
    """Whether a project's template has text that is not the project's own."""
    is_substituted = shown(command.template) != command.template
    is_linked = workspace.environment.leaves(command.project_folder, command.place.path or "")
    return bool(command.project_folder) and (is_substituted or is_linked)
