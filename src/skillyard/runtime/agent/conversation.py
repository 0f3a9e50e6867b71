"""The loop: ask the model, answer its tool calls, and ask again until it is done."""

import copy
import sys
from collections.abc import Callable, Iterator
from typing import Any, cast

from pydantic_ai import messages
from pydantic_ai.settings import ModelSettings

from skillyard.core import markup
from skillyard.features.search.offering import budgeted_prompt
from skillyard.records.transcript import Event
from skillyard.runtime.agent.model import Client
from skillyard.runtime.plugins.chain import Data
from skillyard.runtime.tools.toolbox import Toolbox

_OWN_PROMPT = "You are a coding agent, working without a person at hand. Do the task, then report."
_REWRITE_HOOK = "experimental.text.complete"
# From each parameter's name in the `chat.params` hook to its name in Pydantic AI.
_SETTING_NAMES = {
    "temperature": "temperature",
    "topP": "top_p",
    "maxOutputTokens": "max_tokens",
    "options": "extra_body",
}


class Conversation:
    """One agent and one model. Plugins rely on where, and in what order, each hook is called."""

    def __init__(
        self, toolbox: Toolbox, client: Client, parts: list[Data], on_text: Callable[[str], None]
    ) -> None:
        self.input_tokens = 0
        self.output_tokens = 0
        self.is_done = False
        self._toolbox = toolbox
        self._client = client
        self._on_text = on_text
        self._plugins = toolbox.plugins
        self._agent = toolbox.workspace.agent
        self._session_id = toolbox.memory.id
        provider, _, model = client.endpoint.name.partition("/")
        self._model = {"providerID": provider, "modelID": model, "id": model}
        self._context = {"sessionID": self._session_id, "agent": self._agent, "model": self._model}
        self._system_prompt = self._build_system_prompt()
        message = {"id": "msg_1", "role": "user", **self._context}
        user_turn = {"message": message, "parts": parts}
        self._user_turn = self._plugins.call("chat.message", self._context, user_turn)
        self._history: list[messages.ModelMessage] = []

    def step(self) -> Iterator[Event]:
        """One request to the model, and the tool calls that it makes."""
        response = self._request()
        self.input_tokens += response.usage.input_tokens
        self.output_tokens += response.usage.output_tokens
        for part in response.parts:
            if isinstance(part, messages.TextPart) and part.content:
                part.content = self._rewritten(part.content)
                yield Event("text", self._agent, part.content)
        returns: list[messages.ModelRequestPart] = []
        for call in response.tool_calls:
            name = call.tool_name
            result = self._toolbox.call(name, call.args or {}, call_id=call.tool_call_id)
            returns.append(messages.ToolReturnPart(name, result.text, call.tool_call_id))
            yield Event("tool", self._agent, result.text, name, result.arguments, result.error)
        self._history += [response, messages.ModelRequest(returns)]
        self.is_done = not returns

    def _request(self) -> messages.ModelResponse:
        tools = self._tool_definitions()
        history = [self._first_request(), *self._history]
        settings = self._settings()
        # Text that a plugin may still rewrite is not shown as it streams in.
        on_text = None if self._plugins.has(_REWRITE_HOOK) else self._on_text
        seconds = self._toolbox.memory.seconds_left()
        return self._client.request(history, tools, settings, seconds, on_text)

    def _rewritten(self, text: str) -> str:
        if self._plugins.has(_REWRITE_HOOK):
            context = {"sessionID": self._session_id}
            text = self._plugins.call(_REWRITE_HOOK, context, {"text": text})["text"]
            self._on_text(text)
        return text

    def _build_system_prompt(self) -> str:
        workspace = self._toolbox.workspace
        folder = markup.as_value(workspace.environment.cwd)
        sections = [
            workspace.view.agent(self._agent).prompt or _OWN_PROMPT,
            f"Working folder: {folder}\nPlatform: {sys.platform}",
            budgeted_prompt(workspace),
        ]
        return "\n\n".join(section for section in sections if section)

    def _tool_definitions(self) -> list[dict[str, Any]]:
        definitions = self._toolbox.definitions()
        for tool in definitions:
            shown = {"description": tool["description"], "parameters": tool["parameters"]}
            changed = self._plugins.call("tool.definition", {"toolID": tool["name"]}, shown)
            tool["description"] = changed["description"]
        return definitions

    def _first_request(self) -> messages.ModelRequest:
        """The system prompt and the user's message, as the plugins leave them for this step."""
        user = messages.UserPromptPart(self._transformed_user_text())
        system = messages.SystemPromptPart(self._transformed_system_prompt())
        return messages.ModelRequest([system, user])

    def _transformed_user_text(self) -> str:
        # The parts are copied, so that a plugin's changes do not pile up from step to step.
        parts = copy.deepcopy(self._user_turn["parts"])
        output = {"messages": [{"info": self._user_turn["message"], "parts": parts}]}
        changed = self._plugins.call("experimental.chat.messages.transform", {}, output)
        texts: list[str] = []
        for message in changed["messages"]:
            texts.extend(part["text"] for part in message["parts"] if "text" in part)
        return "\n\n".join(texts)

    def _transformed_system_prompt(self) -> str:
        context = {"sessionID": self._session_id, "model": self._model}
        output = {"system": [self._system_prompt]}
        changed = self._plugins.call("experimental.chat.system.transform", context, output)
        return "\n".join(changed["system"])

    def _settings(self) -> ModelSettings:
        context = {
            **self._context,
            "provider": {"id": self._model["providerID"]},
            "message": self._user_turn["message"],
        }
        params = self._plugins.call("chat.params", context, {"options": {}})
        headers = self._plugins.call("chat.headers", context, {"headers": {}})["headers"]
        settings = {}
        for param, setting in _SETTING_NAMES.items():
            if params.get(param) not in (None, {}):
                settings[setting] = params[param]
        settings["extra_headers"] = headers
        return cast("ModelSettings", settings)
