"""One request to a model, through Pydantic AI."""

import asyncio
import warnings
from collections.abc import AsyncGenerator, Callable, Sequence
from contextlib import aclosing
from typing import Any

from pydantic_ai import exceptions, messages
from pydantic_ai.direct import model_request_stream
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from skillyard import limits
from skillyard.errors import SkillyardError
from skillyard.runtime.agent.connecting import model_for
from skillyard.runtime.agent.endpoints import Endpoint
from skillyard.runtime.agent.failures import explained, require_whole
from skillyard.runtime.agent.providers import CHAT, RESPONSES, USUAL
from skillyard.runtime.agent.settings import request_settings

_Stream = AsyncGenerator[messages.ModelResponseStreamEvent | messages.ModelResponse]
# What a server answers for a path that it does not have.
_NO_SUCH_API = (404, 405, 501)


class Client:
    """Synchronous, so that tools, questions and Ctrl-C all stay on the main thread."""

    def __init__(self, endpoint: Endpoint, loop: asyncio.Runner) -> None:
        self.endpoint = endpoint
        self._loop = loop
        self._model = self._connect()

    def request(
        self,
        history: Sequence[messages.ModelMessage],
        tools: Sequence[dict[str, Any]],
        settings: ModelSettings,
        seconds: float,
        on_text: Callable[[str], None] | None = None,
    ) -> messages.ModelResponse:
        """The model's whole reply. `on_text` gets its text piece by piece, as it arrives."""
        parameters = ModelRequestParameters(function_tools=[_definition(tool) for tool in tools])
        reply = _collected(self._stream(history, parameters, settings), on_text)
        try:
            response = self._loop.run(asyncio.wait_for(reply, seconds))
        except TimeoutError:
            message = "the run reached its time limit"
            raise SkillyardError(message, code="time_limit", help="raise --timeout") from None
        # A model may have nothing to add to the results of its tools.
        require_whole(response, self.endpoint.name, may_be_empty=len(history) > 1)
        return response

    def _connect(self) -> Model:
        # These are for programmers, and would be printed with a line of our source.
        for category in (exceptions.DeprecatedModelWarning, exceptions.UnsupportedSettingWarning):
            warnings.filterwarnings("ignore", category=category)
        try:
            return model_for(self.endpoint)
        except SkillyardError:
            raise
        except Exception as error:  # Each library has errors of its own for a bad setting.
            raise explained(error, self.endpoint.name, [self.endpoint.key]) from None

    async def _stream(
        self,
        history: Sequence[messages.ModelMessage],
        parameters: ModelRequestParameters,
        asked: ModelSettings,
    ) -> _Stream:
        """The events of a reply, and then the reply itself."""
        while True:
            settings = request_settings(self.endpoint, self._model, asked)
            request = model_request_stream(
                self._model, history, model_settings=settings, model_request_parameters=parameters
            )
            try:
                async with request as stream:
                    async for event in stream:
                        yield event
                    yield stream.get()
                return
            except Exception as error:  # Only the libraries' code runs in there.
                if len(history) > 1 or not self._speaks_only_chat(error):
                    secrets = [self.endpoint.key, *settings["extra_headers"].values()]
                    raise explained(error, self.endpoint.name, secrets) from None
            self.endpoint = self.endpoint._replace(api=CHAT)
            self._model = self._connect()

    def _speaks_only_chat(self, error: Exception) -> bool:
        """Many servers that stand in for OpenAI's have only its older API."""
        is_stand_in = self.endpoint.api == RESPONSES and self.endpoint.url != USUAL["openai"].url
        is_missing = (
            isinstance(error, exceptions.ModelHTTPError) and error.status_code in _NO_SUCH_API
        )
        return is_stand_in and is_missing


async def _collected(
    stream: _Stream, on_text: Callable[[str], None] | None
) -> messages.ModelResponse:
    size = 0
    async with aclosing(stream):
        async for event in stream:
            if isinstance(event, messages.ModelResponse):
                response = event
                continue
            piece = _piece_of(event)
            text = _text_of(piece)
            if on_text and isinstance(piece, messages.TextPart | messages.TextPartDelta):
                on_text(text)
            size += len(text)
            if isinstance(piece, messages.ToolCallPartDelta):
                size += len(piece.args_delta or "")
            if size > limits.REPLY_CHARS:
                message = f"one reply went past {limits.REPLY_CHARS:,} characters"
                raise SkillyardError(message, code="output_limit")
    return response


def complete(endpoint: Endpoint, system: str, question: str) -> str:
    """One answer, with no tools."""
    request = messages.ModelRequest(
        [messages.SystemPromptPart(system), messages.UserPromptPart(question)]
    )
    with asyncio.Runner() as loop:
        response = Client(endpoint, loop).request([request], [], {}, limits.RUN_SECONDS)
    return response.text or ""


def _definition(tool: dict[str, Any]) -> ToolDefinition:
    return ToolDefinition(
        name=tool["name"],
        description=tool["description"],
        parameters_json_schema=tool["parameters"],
        strict=False,
    )


def _piece_of(event: messages.ModelResponseStreamEvent) -> object:
    """What an event adds to the reply: a new part, more of a part, or None."""
    if isinstance(event, messages.PartStartEvent):
        return event.part
    if isinstance(event, messages.PartDeltaEvent):
        return event.delta
    return None


def _text_of(piece: object) -> str:
    """The text in a piece of any kind, which may be speech or thinking."""
    return getattr(piece, "content_delta", None) or getattr(piece, "content", None) or ""
