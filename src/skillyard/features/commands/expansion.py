"""From `/name arguments` to the text that the model gets."""

import os
import re
from typing import NamedTuple

from skillyard import limits
from skillyard.core.access import Access, enforce_all
from skillyard.errors import (
    DeniedError,
    Diagnostic,
    NotFoundError,
    SkillyardError,
    UntrustedError,
    did_you_mean,
)
from skillyard.features.check.commands import bare_shell_notes
from skillyard.features.commands.listing import list_commands, reaches_outside, require_commands
from skillyard.formats.template import FILE_MENTION, Arguments, pieces
from skillyard.records.approval import ApprovalError, Approve
from skillyard.records.commands import Command
from skillyard.workspace import Workspace


class Expansion(NamedTuple):
    """`files` are attached after the text. `shell` holds each block with its arguments in."""

    name: str
    text: str
    files: tuple[str, ...]
    shell: tuple[str, ...]
    agent: str
    model: str | None
    subtask: bool
    diagnostics: tuple[Diagnostic, ...]


def expand(
    workspace: Workspace,
    name: str,
    arguments: str = "",
    *,
    dry_run: bool = False,
    approve: Approve | None = None,
) -> Expansion:
    """Fill in a command. With `dry_run` its shell blocks are shown and not run."""
    require_commands(workspace)
    name, approve = name.removeprefix("/"), approve or workspace.approve
    command = workspace.view.commands.get(name)
    if command is None:
        return _from_skill(workspace, name, arguments, approve)
    if reaches_outside(command, workspace):
        workspace.trust.require(f"`/{name}` takes its text from outside the project")
    return _Expander(workspace, name, command, approve).expand(arguments, dry_run)


class _Expander:
    def __init__(
        self, workspace: Workspace, name: str, command: Command, approve: Approve | None
    ) -> None:
        self._workspace, self._name, self._command, self._approve = (
            workspace,
            name,
            command,
            approve,
        )
        self._environment, self._style = workspace.environment, workspace.view.command_style
        self._notes = bare_shell_notes(command)
        self._agent = command.agent or workspace.agent
        self._settings = workspace.view.agent(self._agent)
        # Naming another agent must not be a way round the caller's own rules.
        agents = dict.fromkeys([workspace.agent, self._agent])
        self._accesses = [Access(workspace.view, agent, for_model=False) for agent in agents]

    def expand(self, typed: str, dry_run: bool) -> Expansion:
        command = self._command
        arguments = Arguments(typed, command.template, self._style.position_pattern)
        parts = list(pieces(command.template))
        prose = [arguments.fill(part.text) for part in parts if not part.is_shell]
        prose[-1] += arguments.appendix
        scripts = [part.text for part in parts if part.is_shell]
        shown, outputs = self._shell(scripts, arguments, dry_run) if scripts else ([], [])
        if not self._style.trims_output:
            prose[0] = prose[0].lstrip()
            prose[-1] = prose[-1].rstrip()
        text = "".join(before + after for before, after in zip(prose, [*outputs, ""], strict=True))
        is_subtask = (
            self._settings.mode == "subagent" if command.subtask is None else command.subtask
        )
        return Expansion(
            self._name,
            text.strip() if self._style.trims_output else text,
            tuple(self._attachments(" ".join(prose), typed)),
            tuple(shown),
            self._agent,
            command.model or (self._settings.model if command.agent else None),
            is_subtask,
            tuple(self._notes),
        )

    def _shell(
        self, scripts: list[str], arguments: Arguments, dry_run: bool
    ) -> tuple[list[str], list[str]]:
        from skillyard.features.commands.blocks import bind, require_inert

        blocks = [bind(script, arguments) for script in scripts]
        shown = [block.shown for block in blocks]
        if dry_run:
            return shown, [f"!`{script}`" for script in shown]
        if self._command.project_folder:
            self._workspace.trust.require(f"`/{self._name}` runs shell commands")
        for block in blocks:
            require_inert(block)
        checks = [
            c
            for access in self._accesses
            for s in shown
            for c in access.shell(s, self._environment.cwd)
        ]
        enforce_all(checks, self._approve)
        return shown, [self._run(block.script, block.variables, block.shown) for block in blocks]

    def _run(self, script: str, variables: dict[str, str], shown: str) -> str:
        from skillyard.system.processes import run

        finished = run(
            [self._environment.shell(), "-c", script],
            self._environment.cwd,
            {**self._environment.variables, **variables},
            seconds=limits.SHELL_BLOCK_SECONDS,
            most_bytes=limits.SHELL_OUTPUT_BYTES,
            merge_errors=self._style.includes_errors,
        )
        if finished.stopped:
            raise SkillyardError(
                f"!`{shown}` was stopped: {finished.stopped}", code="limit_exceeded"
            )
        if finished.status:
            problem = f"!`{shown}` failed: {finished.complaint}"
            self._notes.append(Diagnostic("shell_failed", "warning", problem, *self._command.place))
        return finished.output

    def _attachments(self, text: str, typed: str) -> list[str]:
        if not self._style.attaches_files:
            return []
        base = self._environment.worktree or os.path.abspath(os.sep)
        mentions = filter(None, dict.fromkeys(re.findall(FILE_MENTION, text)))
        paths = {self._environment.resolve(name, base): f"@{name}" in typed for name in mentions}
        return [
            path
            for path, is_typed in paths.items()
            if os.path.exists(path) and self._may_attach(path, is_typed)
        ]

    def _may_attach(self, path: str, is_typed: bool) -> bool:
        project_folder = (
            None if is_typed else self._command.project_folder
        ) or self._environment.project_folder_of(path)
        try:
            if self._environment.leaves(project_folder, path):
                self._workspace.trust.require("it lies outside the project")
            checks = [check for access in self._accesses for check in access.file("read", path)]
            enforce_all(checks, self._approve)
        except (DeniedError, UntrustedError) as error:
            if isinstance(error, ApprovalError) and self._approve:
                raise  # The caller's own `approve` raised it, to ask later.
            self._notes.append(
                Diagnostic(error.code, "warning", f"not attached: {error}", path, help=error.help)
            )
            return False
        return True


def _from_skill(
    workspace: Workspace, name: str, arguments: str, approve: Approve | None
) -> Expansion:
    """A skill's body is no template: it stays as it is, and the arguments follow it."""
    style, title = workspace.view.command_style, workspace.host.title
    if name in style.builtins:
        message = f"`/{name}` is built into {title}, and only that program has its text"
        raise NotFoundError(message, code="command_builtin")
    if not (style.includes_skills and name in workspace.view.registry.winners):
        known = (
            command.name for command in list_commands(workspace) if command.source == "command"
        )
        help = did_you_mean(name, known) or "`skillyard commands` lists them"
        found = workspace.view.config_diagnostics
        raise NotFoundError(
            f"{title} has no command `/{name}`",
            code="command_not_found",
            help=help,
            diagnostics=found,
        )
    skill = workspace.disclosure.load(name, approve)
    text = (
        f"{skill.body}\n\nBase directory for this skill: {skill.directory}\n\n{arguments}".strip()
    )
    return Expansion(name, text, (), (), workspace.agent, None, False, ())
