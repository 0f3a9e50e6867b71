"""The commands that a host offers."""

from typing import Literal, NamedTuple

from skillyard.core.quoting import WITHHELD
from skillyard.errors import Diagnostic
from skillyard.features.check.commands import lasting_traps
from skillyard.features.unrun import unrun_plugins
from skillyard.formats.tree import shown
from skillyard.records.commands import Command
from skillyard.records.offers import Cause
from skillyard.workspace import Workspace


class CommandInfo(NamedTuple):
    """`template` is None for a skill, a built-in command, and a file that must stay closed."""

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
    plugin: str | None = None
    hint: str | None = None


def list_commands(workspace: Workspace) -> list[CommandInfo]:
    """Each name that can be typed, with what answers to it."""
    view = workspace.view
    policy = view.setup.commands
    found = {name: CommandInfo(name, "builtin", None, builtin=True) for name in policy.builtins}
    for name, command in policy.skills(view).items():
        is_shadowed = name in found and policy.find(name, view) is None
        if not (command.refusal or is_shadowed):
            found[name] = _of_skill(name, command, workspace)
    for name, command in view.commands.items():
        if not command.refusal:
            found[name] = _described(name, command, workspace)
    return [found[name] for name in sorted(found)]


def command_notes(workspace: Workspace) -> list[Diagnostic]:
    """What is wrong with the commands, and why a file is not among them."""
    view = workspace.view
    policy = view.setup.commands
    notes = list(policy.notes(view))
    held_back: dict[Cause, list[str]] = {}
    for item in policy.items(view):
        cause = item.offer.cause
        if cause and item.offer.lost == "dropped":
            problem = f"the command `{item.id}` is not loaded: {cause.reason}"
            notes.append(Diagnostic("item_dropped", "error", problem, *cause.place, cause.help))
        elif cause:
            held_back.setdefault(cause, []).append(f"/{item.id}")
    for cause, names in held_back.items():
        problem = f"{cause.reason}, and does not offer {', '.join(names)}"
        notes.append(Diagnostic("root_off", "warning", problem, *cause.place, cause.help))
    for command in view.commands.values():
        if not (command.plugin or is_denied(command, workspace)):
            notes += lasting_traps(command, view)
    return [*view.config_diagnostics, *view.quoting.findings(notes), *unrun_plugins(workspace)]


def is_denied(command: Command, workspace: Workspace) -> bool:
    if command.skill is None:
        return False
    return workspace.view.gate(workspace.agent).decide(command.skill).effect == "deny"


def _of_skill(name: str, command: Command, workspace: Workspace) -> CommandInfo:
    path = command.place.path
    if command.project_folder and workspace.view.quoting.withholds(path):
        return CommandInfo(name, "skill", WITHHELD, path=path)
    return CommandInfo(
        name,
        "skill",
        command.description,
        builtin=path is None,
        path=path,
        agent=command.subagent,
        model=command.model,
        subtask=command.subtask,
        plugin=command.plugin,
        hint=command.hint,
    )


def _described(name: str, command: Command, workspace: Workspace) -> CommandInfo:
    if workspace.view.quoting.withholds(command.place.path):
        path, line, _ = command.place
        return CommandInfo(name, "command", WITHHELD, path=path, line=line)
    written = shown(command.template)
    has_variable = "{env:" in written and written != command.template
    is_withheld = reaches_outside(command, workspace) and not workspace.trust.is_given()
    template = written if has_variable or is_withheld else command.template
    return CommandInfo(
        name,
        "command",
        description=command.description and shown(command.description),
        path=command.place.path,
        line=command.place.line,
        agent=shown(command.agent) if command.agent else command.subagent,
        model=command.model and shown(command.model),
        subtask=command.subtask,
        template=None if is_denied(command, workspace) else template,
        plugin=command.plugin,
        hint=command.hint,
    )


def reaches_outside(command: Command, workspace: Workspace) -> bool:
    """Whether a project's template has text that is not the project's own."""
    is_substituted = shown(command.template) != command.template
    is_linked = workspace.environment.leaves(command.project_folder, command.place.path or "")
    return bool(command.project_folder) and (is_substituted or is_linked)
