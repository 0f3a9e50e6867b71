"""One whole run: trust, plugins, the command if there is one, and the limits."""

import asyncio
import time
from collections.abc import Callable
from typing import NamedTuple

from skillyard import limits
from skillyard.core import markup
from skillyard.errors import DeniedError, Diagnostic, SkillyardError
from skillyard.features.commands.expansion import expand
from skillyard.records.transcript import Event, Transcript
from skillyard.runtime.agent.providers import find_endpoint
from skillyard.runtime.plugins.chain import Chain, Data
from skillyard.runtime.plugins.loading import running_plugins
from skillyard.runtime.tools.bash import BASH
from skillyard.runtime.tools.file_search import GLOB, GREP
from skillyard.runtime.tools.files import EDIT, READ, WRITE, attached
from skillyard.runtime.tools.toolbox import Toolbox
from skillyard.workspace import Workspace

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
    session = _Run(workspace, watcher, read_only, max_steps, time.monotonic() + timeout)
    try:
        with running_plugins(workspace, watcher.log) as session.chain, asyncio.Runner() as loop:
            session.start(prompt, model, loop, as_text)
    except SkillyardError as error:
        return session.transcript(error)
    refused = [event for event in session.events if event.error == "approval_required"]
    if not refused:
        return session.transcript(None)
    message = f"{len(refused)} of the agent's calls were refused. The first: {refused[0].text}"
    return session.transcript(
        DeniedError(message, code="approval_required", help="add --yes, or an allow rule")
    )


class _Run:
    def __init__(
        self,
        workspace: Workspace,
        watcher: Watcher,
        read_only: bool,
        steps: int,
        deadline: float,
    ) -> None:
        self._workspace, self._watcher, self._is_read_only = workspace, watcher, read_only
        self._most_steps, self._steps, self._deadline = steps, 0, deadline
        self.chain, self._model = Chain(), ""
        self.events: list[Event] = []
        self._notes: list[Diagnostic] = []
        self._tokens = [0, 0]

    def transcript(self, error: SkillyardError | None) -> Transcript:
        notes = dict.fromkeys(
            [*self._notes, *self.chain.diagnostics, *(error.diagnostics if error else ())]
        )
        return Transcript(
            self._model or None, tuple(self.events), tuple(notes), error, *self._tokens
        )

    def start(self, prompt: str, model: str | None, loop: asyncio.Runner, as_text: bool) -> None:
        workspace = self._workspace
        self._notes += workspace.disclosure.prompt().diagnostics
        name, _, arguments = prompt.replace("\n", " ", "\n" in prompt.partition(" ")[0]).partition(
            " "
        )
        is_path = "/" in name[1:] and name[1:] not in workspace.view.commands
        if as_text or is_path or not name.startswith("/"):
            self._converse(self._toolbox(workspace), [_text(prompt)], model, loop)
            return
        command = expand(workspace, name, arguments)
        self._notes += command.diagnostics
        toolbox = self._toolbox(workspace.as_agent(command.agent))
        about = {"command": command.name, "sessionID": toolbox.memory.id, "arguments": arguments}
        parts = [_text(text) for text in (command.text, *attached(command.files))]
        parts = self.chain.call("command.execute.before", about, {"parts": parts})["parts"]
        is_finished = self._converse(toolbox, parts, command.model or model, loop)
        if command.subtask and is_finished:
            report = f"The agent {command.agent} ran /{command.name}. Sum up its result:\n\n"
            parts = [_text(report + markup.as_text(self.transcript(None).text))]
            self._converse(
                self._toolbox(workspace),
                parts,
                model or workspace.view.default_model or self._model,
                loop,
            )
        self.chain.emit(
            "command.executed", name=command.name, sessionID=toolbox.memory.id, arguments=arguments
        )

    def _toolbox(self, workspace: Workspace) -> Toolbox:
        toolbox = Toolbox(workspace, plugins=self.chain, more=_TOOLS, read_only=self._is_read_only)
        toolbox.memory.deadline = self._deadline
        self.chain.emit(
            "session.created", sessionID=toolbox.memory.id, info={"id": toolbox.memory.id}
        )
        return toolbox

    def _converse(
        self, toolbox: Toolbox, parts: list[Data], model: str | None, loop: asyncio.Runner
    ) -> bool:
        """Whether the model finished, as opposed to the watcher ending it."""
        workspace = toolbox.workspace
        endpoint = find_endpoint(workspace, model or workspace.view.agent(workspace.agent).model)
        self._model = endpoint.name
        # Pydantic AI takes most of a second to import, so every cheap refusal comes first.
        from skillyard.runtime.agent.conversation import Conversation
        from skillyard.runtime.agent.model import Client

        conversation = Conversation(toolbox, Client(endpoint, loop), parts, self._watcher.text)
        try:
            while not conversation.is_done:
                self._take_a_step()
                is_enough = False
                for event in conversation.step():
                    self.events.append(event)
                    is_enough |= bool(self._watcher.event(event))
                if is_enough:
                    return False
        finally:
            self._tokens = [
                self._tokens[0] + conversation.input_tokens,
                self._tokens[1] + conversation.output_tokens,
            ]
        self.chain.emit("session.idle", sessionID=toolbox.memory.id)
        return True

    def _take_a_step(self) -> None:
        self._steps += 1
        if self._steps > self._most_steps:
            message = f"the run reached its limit of {self._most_steps} steps"
            raise SkillyardError(message, code="step_limit", help="raise --max-steps")


def _text(text: str) -> Data:
    return {"type": "text", "text": text}
