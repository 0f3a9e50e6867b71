"""From `/name arguments` to the text that the model gets."""

from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from skillyard import limits
from skillyard.core.access import Access, enforce_all
from skillyard.core.templates import Call, Piece, Script
from skillyard.errors import (
    DeniedError,
    Diagnostic,
    NotFoundError,
    SkillyardError,
    UntrustedError,
    did_you_mean,
)
from skillyard.features.check.commands import lasting_traps
from skillyard.features.commands.listing import is_denied, reaches_outside
from skillyard.records.approval import ApprovalError, Approve
from skillyard.records.commands import Attachment, Command
from skillyard.records.disclosed import LoadedSkill
from skillyard.workspace import Workspace

if TYPE_CHECKING:
    from skillyard.features.commands.blocks import Block


class Expansion(NamedTuple):
    """`files` are attached after the text, and `attachments` says which lines of them.

    `shell` holds each block with its arguments in.
    """

    name: str
    text: str
    files: tuple[str, ...]
    attachments: tuple[Attachment, ...]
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
    command = workspace.view.setup.commands.find(name, workspace.view)
    if command is None or (command.skill and command.place.path is None):
        raise not_found(workspace, name, is_builtin=command is not None)
    if command.skill:
        workspace.disclosure.authorize(command.skill, approve)
    elif reaches_outside(command, workspace):
        workspace.trust.require(f"`/{name}` takes its text from outside the project")
    if refusal := command.refusal:
        message = f"{workspace.host.title} does not offer `/{name}`: {refusal}"
        raise NotFoundError(message, code="command_not_found", help=refusal.help)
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
        self._policy = workspace.view.setup.commands
        self._diagnostics = list(lasting_traps(command, workspace.view))
        self._agent = command.agent or workspace.agent
        self._agent_settings = workspace.view.agent(self._agent)
        # Naming another agent must not be a way round the caller's own rules.
        agents = dict.fromkeys([workspace.agent, self._agent])
        rules = self._policy.rules(command)
        self._accesses = [
            Access(workspace.view, agent, for_model=False, more_rules=rules) for agent in agents
        ]

    def expand(self, typed: str, dry_run: bool) -> Expansion:
        pieces = self._policy.fill(self._call(typed))
        blocks = _bound([piece for piece in pieces if isinstance(piece, Script)])
        if dry_run:
            outputs = [self._policy.written(block.shown) for block in blocks]
        else:
            outputs = self._run_all(blocks)
        prose = " ".join(piece for piece in pieces if isinstance(piece, str))
        # A skill without a template is sent as it is, whatever it mentions.
        attachments = self._attachments(prose, typed) if self._command.template else []
        return Expansion(
            name=self._name,
            text=self._joined(pieces, outputs),
            files=tuple(dict.fromkeys(each.path for each in attachments)),
            attachments=tuple(attachments),
            shell=tuple(block.shown for block in blocks),
            agent=self._command.subagent or self._agent,
            model=self._model(),
            subtask=self._is_subtask(),
            diagnostics=tuple(dict.fromkeys(self._diagnostics)),
        )

    def _call(self, typed: str) -> Call:
        may_read = partial(self._may_attach, is_typed=False)
        view = self._workspace.view
        return Call(
            self._name, typed, self._command, view, may_read, self._load_skill, self._diagnostics
        )

    def _load_skill(self) -> LoadedSkill:
        assert self._command.skill
        # `expand` has already asked the user, if a rule says so.
        return self._workspace.disclosure.load(self._command.skill, lambda request: True)

    def _joined(self, pieces: list[Piece], outputs: list[str]) -> str:
        left = iter(outputs)
        return self._policy.joined([p if isinstance(p, str) else next(left) for p in pieces])

    def _model(self) -> str | None:
        if self._command.model:
            return self._command.model
        return self._agent_settings.model if self._command.agent else None

    def _is_subtask(self) -> bool:
        if self._command.subtask is None:
            return self._agent_settings.mode == "subagent" and not self._command.skill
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
            [self._workspace.view.shell(), "-c", block.script],
            self._environment.cwd,
            {**self._environment.variables, **block.variables},
            seconds=limits.SHELL_BLOCK_SECONDS,
            most_bytes=limits.SHELL_OUTPUT_BYTES,
            merge_errors=self._policy.merges_errors,
        )
        written = self._policy.written(block.shown)
        if finished.stopped:
            message = f"{written} was stopped: {finished.stopped}"
            raise SkillyardError(message, code="limit_exceeded")
        if finished.status:
            problem = f"{written} failed: {finished.complaint}"
            warning = Diagnostic("shell_failed", "warning", problem, *self._command.place)
            self._diagnostics.append(warning)
        return self._policy.output(block.source, finished)

    def _attachments(self, text: str, typed: str) -> list[Attachment]:
        """The files that `text` mentions as `@path`, if they exist and may be read."""
        mentions = self._policy.mentions(text)
        typed_by_path = {path: word in typed for word, path in mentions.items()}
        readable = [
            path
            for path, is_typed in typed_by_path.items()
            if self._environment.files.exists(path) and self._may_attach(path, is_typed)
        ]
        parts = (self._part(word, path) for word, path in mentions.items() if path in readable)
        return list(dict.fromkeys(parts))

    def _part(self, mention: str, path: str) -> Attachment:
        if self._environment.files.is_folder(path):
            return Attachment(path)
        return self._policy.attachment(mention, path)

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


def _bound(scripts: list[Script]) -> "list[Block]":
    if not scripts:
        return []  # Most commands have no shell block, and are spared the import.
    from skillyard.features.commands.blocks import bind

    return list(map(bind, scripts))


def not_found(workspace: Workspace, name: str, *, is_builtin: bool = False) -> NotFoundError:
    view = workspace.view
    policy = view.setup.commands
    title = workspace.host.title
    if is_builtin or name in policy.builtins:
        message = f"`/{name}` is built into {title}, and only that program has its text"
        return NotFoundError(message, code="command_builtin")
    if policy.absence:
        is_skill = name.removeprefix("$") in view.registry.winners
        help = f"`skillyard load {name.removeprefix('$')}` prints the skill" if is_skill else None
        return NotFoundError(policy.absence, code="command_not_found", help=help)
    commands = {**policy.skills(view), **view.commands}
    known = [n for n, each in commands.items() if not (each.refusal or is_denied(each, workspace))]
    # A plugin's prefix, or a clash, may have made the name longer.
    longer = [each for each in known if each.endswith((f":{name}", f".{name}"))]
    return NotFoundError(
        f"{title} has no command `/{name}`",
        code="command_not_found",
        help=did_you_mean(name, longer or known) or "`skillyard commands` lists them",
        diagnostics=view.config_diagnostics,
    )
