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


class Conversation:
    """One agent and one model. Hooks are called where, and in the order that, OpenCode v1 does."""

    def __init__(
        self, toolbox: Toolbox, client: Client, parts: list[Data], on_text: Callable[[str], None]
    ) -> None:
        self.input_tokens = self.output_tokens = 0
        self.is_done = False
        self._toolbox, self._client, self._plugins, self._on_text = (
            toolbox,
            client,
            toolbox.plugins,
            on_text,
        )
        self._agent, self._session = toolbox.workspace.agent, toolbox.memory.id
        provider, _, model = client.endpoint.name.partition("/")
        self._model = {"providerID": provider, "modelID": model, "id": model}
        self._about = {"sessionID": self._session, "agent": self._agent, "model": self._model}
        self._system = self._system_prompt()
        message = {"id": "msg_1", "role": "user", **self._about}
        self._user = self._plugins.call(
            "chat.message", self._about, {"message": message, "parts": parts}
        )
        self._history: list[messages.ModelMessage] = []

    def step(self) -> Iterator[Event]:
        """One request to the model, and the tool calls that it makes."""
        is_rewritten = self._plugins.has("experimental.text.complete")
        tools, opening, settings = self._tools(), self._opening(), self._settings()
        response = self._client.request(
            [opening, *self._history],
            tools,
            settings,
            self._toolbox.memory.seconds_left(),
            (lambda text: None) if is_rewritten else self._on_text,
        )
        self.input_tokens += response.usage.input_tokens
        self.output_tokens += response.usage.output_tokens
        for part in response.parts:
            if isinstance(part, messages.TextPart) and part.content:
                about = {"sessionID": self._session}
                part.content = self._plugins.call(
                    "experimental.text.complete", about, {"text": part.content}
                )["text"]
                if is_rewritten:
                    self._on_text(part.content)
                yield Event("text", self._agent, part.content)
        returns: list[messages.ModelRequestPart] = []
        for call in response.tool_calls:
            result = self._toolbox.call(call.tool_name, call.args or {}, call_id=call.tool_call_id)
            returns.append(messages.ToolReturnPart(call.tool_name, result.text, call.tool_call_id))
            yield Event(
                "tool", self._agent, result.text, call.tool_name, result.arguments, result.error
            )
        self._history += [response, messages.ModelRequest(returns)]
        self.is_done = not returns

    def _system_prompt(self) -> str:
        workspace = self._toolbox.workspace
        own = workspace.view.agent(self._agent).prompt or _OWN_PROMPT
        folder = markup.as_value(workspace.environment.cwd)
        facts = f"Working folder: {folder}\nPlatform: {sys.platform}"
        return "\n\n".join(filter(None, [own, facts, budgeted_prompt(workspace)]))

    def _tools(self) -> list[dict[str, Any]]:
        definitions = self._toolbox.definitions()
        for tool in definitions:
            shown = {"description": tool["description"], "parameters": tool["parameters"]}
            changed = self._plugins.call("tool.definition", {"toolID": tool["name"]}, shown)
            tool["description"] = changed["description"]
        return definitions

    def _opening(self) -> messages.ModelRequest:
        view = {
            "messages": [
                {"info": self._user["message"], "parts": copy.deepcopy(self._user["parts"])}
            ]
        }
        view = self._plugins.call("experimental.chat.messages.transform", {}, view)
        texts = [
            part["text"]
            for message in view["messages"]
            for part in message["parts"]
            if "text" in part
        ]
        about = {"sessionID": self._session, "model": self._model}
        system = self._plugins.call(
            "experimental.chat.system.transform", about, {"system": [self._system]}
        )
        prompts: list[messages.ModelRequestPart] = [
            messages.SystemPromptPart("\n".join(system["system"])),
            messages.UserPromptPart("\n\n".join(texts)),
        ]
        return messages.ModelRequest(prompts)

    def _settings(self) -> ModelSettings:
        about = {
            **self._about,
            "provider": {"id": self._model["providerID"]},
            "message": self._user["message"],
        }
        params = self._plugins.call("chat.params", about, {"options": {}})
        headers = self._plugins.call("chat.headers", about, {"headers": {}})["headers"]
        names = {
            "temperature": "temperature",
            "topP": "top_p",
            "maxOutputTokens": "max_tokens",
            "options": "extra_body",
        }
        settings: Any = {
            ours: params[key] for key, ours in names.items() if params.get(key) not in (None, {})
        }
        return cast(
            "ModelSettings", settings | {"extra_headers": self._client.endpoint.headers | headers}
        )
