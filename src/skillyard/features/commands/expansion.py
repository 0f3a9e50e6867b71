"""From `/name arguments` to the text that the model gets."""

import os
import re
from typing import TYPE_CHECKING, NamedTuple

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
from skillyard.features.commands.listing import list_commands, reaches_outside
from skillyard.formats.template import FILE_MENTION, Arguments, pieces
from skillyard.records.approval import ApprovalError, Approve
from skillyard.records.commands import Command
from skillyard.workspace import Workspace

if TYPE_CHECKING:
    from skillyard.features.commands.blocks import Block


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
    name = name.removeprefix("/")
    approve = approve or workspace.approve
    command = workspace.view.commands.get(name)
    if command is None:
        return _from_skill(workspace, name, arguments, approve)
    if reaches_outside(command, workspace):
        workspace.trust.require(f"`/{name}` takes its text from outside the project")
    return _Expander(workspace, name, command, approve).expand(arguments, dry_run)


class _Expander:
    """Fills in one command: its arguments, its shell blocks and the files that it mentions."""

    def __init__(
        self, workspace: Workspace, name: str, command: Command, approve: Approve | None
    ) -> None:
        self._workspace = workspace
        self._name = name
        self._command = command
        self._approve = approve
        self._environment = workspace.environment
        self._style = workspace.view.command_style
        self._diagnostics = list(bare_shell_notes(command, workspace.environment.files))
        self._agent = command.agent or workspace.agent
        self._agent_settings = workspace.view.agent(self._agent)
        # Naming another agent must not be a way round the caller's own rules.
        agents = dict.fromkeys([workspace.agent, self._agent])
        self._accesses = [Access(workspace.view, agent, for_model=False) for agent in agents]

    def expand(self, typed: str, dry_run: bool) -> Expansion:
        template = self._command.template
        arguments = Arguments(typed, template, self._style.position_pattern)
        parts = list(pieces(template))
        prose = [arguments.fill(part.text) for part in parts if not part.is_shell]
        prose[-1] += arguments.appendix
        blocks = _bound([part.text for part in parts if part.is_shell], arguments)
        outputs = [f"!`{block.shown}`" for block in blocks] if dry_run else self._run_all(blocks)
        files = self._attachments(" ".join(prose), typed)
        return Expansion(
            name=self._name,
            text=self._joined(prose, outputs),
            files=tuple(files),
            shell=tuple(block.shown for block in blocks),
            agent=self._agent,
            model=self._model(),
            subtask=self._is_subtask(),
            diagnostics=tuple(self._diagnostics),
        )

    def _joined(self, prose: list[str], outputs: list[str]) -> str:
        """The template has one piece of prose, maybe empty, before and after each shell block."""
        trimmed = list(prose)
        trimmed[0] = trimmed[0].lstrip()
        trimmed[-1] = trimmed[-1].rstrip()
        text, *rest = trimmed
        for output, after in zip(outputs, rest, strict=True):
            text += output + after
        return text.strip() if self._style.trims_output else text

    def _model(self) -> str | None:
        if self._command.model:
            return self._command.model
        return self._agent_settings.model if self._command.agent else None

    def _is_subtask(self) -> bool:
        if self._command.subtask is None:
            return self._agent_settings.mode == "subagent"
        return self._command.subtask

    def _run_all(self, blocks: "list[Block]") -> list[str]:
        """The output of each block. None of them runs unless all of them may."""
        if not blocks:
            return []
        from skillyard.features.commands.blocks import require_inert

        if self._command.project_folder:
            self._workspace.trust.require(f"`/{self._name}` runs shell commands")
        for block in blocks:
            require_inert(block)
        checks = []
        for access in self._accesses:
            for block in blocks:
                checks += access.shell(block.shown, self._environment.cwd)
        enforce_all(checks, self._approve)
        return [self._run(block) for block in blocks]

    def _run(self, block: "Block") -> str:
        from skillyard.system.processes import run

        finished = run(
            [self._environment.shell(), "-c", block.script],
            self._environment.cwd,
            {**self._environment.variables, **block.variables},
            seconds=limits.SHELL_BLOCK_SECONDS,
            most_bytes=limits.SHELL_OUTPUT_BYTES,
            merge_errors=self._style.includes_errors,
        )
        if finished.stopped:
            message = f"!`{block.shown}` was stopped: {finished.stopped}"
            raise SkillyardError(message, code="limit_exceeded")
        if finished.status:
            problem = f"!`{block.shown}` failed: {finished.complaint}"
            warning = Diagnostic("shell_failed", "warning", problem, *self._command.place)
            self._diagnostics.append(warning)
        return finished.output

    def _attachments(self, text: str, typed: str) -> list[str]:
        """The files that `text` mentions as `@path`, if they exist and may be read."""
        if not self._style.attaches_files:
            return []
        base = self._environment.worktree or os.path.abspath(os.sep)
        typed_by_path = {}
        for mention in dict.fromkeys(re.findall(FILE_MENTION, text)):
            if mention:
                typed_by_path[self._environment.resolve(mention, base)] = f"@{mention}" in typed
        return [
            path
            for path, is_typed in typed_by_path.items()
            if self._environment.files.exists(path) and self._may_attach(path, is_typed)
        ]

    def _may_attach(self, path: str, is_typed: bool) -> bool:
        try:
            self._require_readable(path, is_typed)
        except (DeniedError, UntrustedError) as error:
            if isinstance(error, ApprovalError) and self._approve:
                raise  # The caller's own `approve` raised it, to ask later.
            problem = f"not attached: {error}"
            warning = Diagnostic(error.code, "warning", problem, path, help=error.help)
            self._diagnostics.append(warning)
            return False
        return True

    def _require_readable(self, path: str, is_typed: bool) -> None:
        # A project's own template needs trust to name a file outside the project. A path that the
        # user typed needs it only if a link in the project leads outside.
        if self._command.project_folder and not is_typed:
            project_folder: str | None = self._command.project_folder
        else:
            project_folder = self._environment.project_folder_of(path)
        if self._environment.leaves(project_folder, path):
            self._workspace.trust.require("it lies outside the project")
        checks = [check for access in self._accesses for check in access.file("read", path)]
        enforce_all(checks, self._approve)


def _bound(scripts: list[str], arguments: Arguments) -> "list[Block]":
    if not scripts:
        return []  # Most commands have no shell block, and are spared the import.
    from skillyard.features.commands.blocks import bind

    return [bind(script, arguments) for script in scripts]


def _from_skill(
    workspace: Workspace, name: str, arguments: str, approve: Approve | None
) -> Expansion:
    """A skill's body is no template: it stays as it is, and the arguments follow it."""
    style = workspace.view.command_style
    if name in style.builtins:
        title = workspace.host.title
        message = f"`/{name}` is built into {title}, and only that program has its text"
        raise NotFoundError(message, code="command_builtin")
    if not style.includes_skills or name not in workspace.view.registry.winners:
        raise _not_found(workspace, name)
    skill = workspace.disclosure.load(name, approve)
    text = f"{skill.body}\n\nBase directory for this skill: {skill.directory}\n\n{arguments}"
    return Expansion(
        name=name,
        text=text.strip(),
        files=(),
        shell=(),
        agent=workspace.agent,
        model=None,
        subtask=False,
        diagnostics=(),
    )


def _not_found(workspace: Workspace, name: str) -> NotFoundError:
    known = [command.name for command in list_commands(workspace) if command.source == "command"]
    return NotFoundError(
        f"{workspace.host.title} has no command `/{name}`",
        code="command_not_found",
        help=did_you_mean(name, known) or "`skillyard commands` lists them",
        diagnostics=workspace.view.config_diagnostics,
    )
