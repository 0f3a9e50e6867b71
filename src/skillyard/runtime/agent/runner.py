"""One whole run: trust, plugins, the command if there is one, and the limits."""

import asyncio
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from skillyard import limits
from skillyard.core import markup
from skillyard.errors import DeniedError, Diagnostic, SkillyardError
from skillyard.features.commands.expansion import Expansion, expand
from skillyard.records.transcript import Event, Transcript
from skillyard.runtime.agent.endpoints import find_endpoint
from skillyard.runtime.plugins.chain import Chain, Data
from skillyard.runtime.plugins.loading import running_plugins
from skillyard.runtime.tools.bash import BASH
from skillyard.runtime.tools.file_search import GLOB, GREP
from skillyard.runtime.tools.files import EDIT, READ, WRITE, attached
from skillyard.runtime.tools.toolbox import Toolbox
from skillyard.system.extras import require_extra
from skillyard.workspace import Workspace

if TYPE_CHECKING:
    from skillyard.runtime.agent.conversation import Conversation

require_extra("agent", "pydantic_ai")

_TOOLS = (READ, GLOB, GREP, EDIT, WRITE, BASH)


class Watcher(NamedTuple):
    """Functions that hear of a run as it goes. If `event` returns True, that step is the last."""

    text: Callable[[str], None] = lambda text: None
    event: Callable[[Event], bool | None] = lambda event: None
    log: Callable[[str], None] = lambda line: None


_NOBODY = Watcher()


def run(
    workspace: Workspace,
    prompt: str,
    *,
    model: str | None = None,
    max_steps: int = limits.RUN_STEPS,
    timeout: float = limits.RUN_SECONDS,
    watcher: Watcher = _NOBODY,
    read_only: bool = False,
    as_text: bool = False,
) -> Transcript:
    """Give a prompt, or `/command arguments`, to the workspace's agent.

    `read_only` leaves out every tool that could change something. `as_text` takes no command.
    Once the project is trusted nothing is raised: a failure is the transcript's `error`.
    """
    workspace.trust.require("an agent would act in the project")
    deadline = time.monotonic() + timeout
    current = _Run(workspace, model, watcher, read_only, max_steps, deadline)
    try:
        with running_plugins(workspace, watcher.log) as plugins, asyncio.Runner() as loop:
            current.start(prompt, as_text, plugins, loop)
    except SkillyardError as error:
        return current.transcript(error)
    return current.transcript(_refusals(current.events))


def _refusals(events: list[Event]) -> DeniedError | None:
    """A run has fallen short if any call needed an approval that it did not get."""
    refused = [event for event in events if event.error == "approval_required"]
    if not refused:
        return None
    message = f"{len(refused)} of the agent's calls were refused. The first: {refused[0].text}"
    return DeniedError(message, code="approval_required", help="add --yes, or an allow rule")


class _Run:
    """The state of one run. A command that is a subtask takes two conversations, and else one."""

    def __init__(
        self,
        workspace: Workspace,
        model: str | None,
        watcher: Watcher,
        read_only: bool,
        max_steps: int,
        deadline: float,
    ) -> None:
        self.events: list[Event] = []
        self._workspace = workspace
        self._requested_model = model
        self._watcher = watcher
        self._is_read_only = read_only
        self._max_steps = max_steps
        self._deadline = deadline
        self._steps = 0
        self._plugins = Chain()
        self._last_model: str | None = None
        self._conversations: list[Conversation] = []
        self._diagnostics: list[Diagnostic] = []

    def transcript(self, error: SkillyardError | None = None) -> Transcript:
        diagnostics = [*self._diagnostics, *self._plugins.diagnostics]
        if error:
            diagnostics += error.diagnostics
        return Transcript(
            model=self._last_model,
            events=tuple(self.events),
            diagnostics=tuple(dict.fromkeys(diagnostics)),
            error=error,
            input_tokens=sum(each.input_tokens for each in self._conversations),
            output_tokens=sum(each.output_tokens for each in self._conversations),
        )

    def start(self, prompt: str, as_text: bool, plugins: Chain, loop: asyncio.Runner) -> None:
        self._plugins = plugins
        self._diagnostics += self._workspace.disclosure.prompt().diagnostics
        first_word, _, arguments = _with_space_after_first_word(prompt).partition(" ")
        if not as_text and self._is_command(first_word):
            self._run_command(first_word, arguments, loop)
        else:
            toolbox = self._new_toolbox(self._workspace)
            self._converse(toolbox, [_text_part(prompt)], self._requested_model, loop)

    def _is_command(self, word: str) -> bool:
        """`/review` is a command. `/etc/hosts` is a path, unless a command has that very name."""
        if not word.startswith("/"):
            return False
        name = word.removeprefix("/")
        return "/" not in name or name in self._workspace.view.commands

    def _run_command(self, name: str, arguments: str, loop: asyncio.Runner) -> None:
        command = expand(self._workspace, name, arguments)
        self._diagnostics += command.diagnostics
        # Some hosts' subagents have no rules of ours, and their names for models no provider.
        agent = command.agent if command.agent in self._workspace.view.agents else None
        model = command.model if "/" in (command.model or "") else None
        toolbox = self._new_toolbox(self._workspace.as_agent(agent or self._workspace.agent))
        session_id = toolbox.memory.id
        context = {"command": command.name, "sessionID": session_id, "arguments": arguments}
        parts = [_text_part(text) for text in (command.text, *attached(command.attachments))]
        parts = self._plugins.call("command.execute.before", context, {"parts": parts})["parts"]
        is_finished = self._converse(toolbox, parts, model or self._requested_model, loop)
        if command.subtask and is_finished:
            self._sum_up(command, loop)
        self._plugins.emit(
            "command.executed", name=command.name, sessionID=session_id, arguments=arguments
        )

    def _sum_up(self, command: Expansion, loop: asyncio.Runner) -> None:
        """The result of a subtask goes back to the workspace's own agent."""
        request = f"The agent {command.agent} ran /{command.name}. Sum up its result:\n\n"
        parts = [_text_part(request + markup.as_text(self.transcript().text))]
        toolbox = self._new_toolbox(self._workspace)
        model = self._requested_model or self._workspace.view.default_model or self._last_model
        self._converse(toolbox, parts, model, loop)

    def _new_toolbox(self, workspace: Workspace) -> Toolbox:
        """Each toolbox is one session to the plugins."""
        toolbox = Toolbox(
            workspace, plugins=self._plugins, more=_TOOLS, read_only=self._is_read_only
        )
        toolbox.memory.deadline = self._deadline
        session_id = toolbox.memory.id
        self._plugins.emit("session.created", sessionID=session_id, info={"id": session_id})
        return toolbox

    def _converse(
        self, toolbox: Toolbox, parts: list[Data], model: str | None, loop: asyncio.Runner
    ) -> bool:
        """Whether the model finished, as opposed to the watcher ending it."""
        endpoint = find_endpoint(toolbox.workspace, model)
        self._last_model = endpoint.name
        # Pydantic AI takes most of a second to import, so every cheap refusal comes first.
        from skillyard.runtime.agent.conversation import Conversation
        from skillyard.runtime.agent.model import Client

        conversation = Conversation(toolbox, Client(endpoint, loop), parts, self._watcher.text)
        self._conversations.append(conversation)
        while not conversation.is_done:
            if not self._step(conversation):
                return False
        self._plugins.emit("session.idle", sessionID=toolbox.memory.id)
        return True

    def _step(self, conversation: "Conversation") -> bool:
        """Take one whole step, and say whether the watcher allows another."""
        self._steps += 1
        if self._steps > self._max_steps:
            message = f"the run reached its limit of {self._max_steps} steps"
            raise SkillyardError(message, code="step_limit", help="raise --max-steps")
        may_go_on = True
        for event in conversation.step():
            self.events.append(event)
            if self._watcher.event(event):
                may_go_on = False
        return may_go_on


def _with_space_after_first_word(prompt: str) -> str:
    """A command's arguments may start on the next line."""
    first_line, newline, rest = prompt.partition("\n")
    if newline and " " not in first_line:
        return f"{first_line} {rest}"
    return prompt


def _text_part(text: str) -> Data:
    return {"type": "text", "text": text}
