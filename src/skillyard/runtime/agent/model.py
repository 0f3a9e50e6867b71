"""One request to a model, through Pydantic AI."""

import asyncio
from collections.abc import Callable, Sequence
from typing import Any

from pydantic_ai import exceptions, messages
from pydantic_ai.direct import model_request_stream
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from skillyard import limits
from skillyard.errors import SkillyardError
from skillyard.runtime.agent.providers import Endpoint

# The code and the help for each HTTP status that the user can do something about.
_REFUSALS = {
    401: ("key_refused", "check the provider's key"),
    403: ("key_refused", "check that the key may use this model"),
    404: ("model_not_found", "check the model's name and the provider's URL"),
    429: ("rate_limited", "wait and try again, or check your quota"),
}


class Client:
    """Synchronous, so that tools, questions and Ctrl-C all stay on the main thread."""

    def __init__(self, endpoint: Endpoint, loop: asyncio.Runner) -> None:
        self.endpoint = endpoint
        self._loop = loop
        self._model = _model_for(endpoint)

    def request(
        self,
        history: Sequence[messages.ModelMessage],
        tools: Sequence[dict[str, Any]],
        settings: ModelSettings,
        seconds: float,
        on_text: Callable[[str], None] | None = None,
    ) -> messages.ModelResponse:
        """The model's reply. `on_text` gets its text piece by piece, as it arrives."""
        parameters = ModelRequestParameters(function_tools=[_definition(tool) for tool in tools])
        reply = self._stream(history, parameters, settings, on_text)
        try:
            return self._loop.run(asyncio.wait_for(reply, seconds))
        except TimeoutError:
            message = "the run reached its time limit"
            raise SkillyardError(message, code="time_limit", help="raise --timeout") from None
        except (exceptions.AgentRunError, exceptions.UserError) as error:
            raise self._explained(error) from None

    async def _stream(
        self,
        history: Sequence[messages.ModelMessage],
        parameters: ModelRequestParameters,
        settings: ModelSettings,
        on_text: Callable[[str], None] | None,
    ) -> messages.ModelResponse:
        size = 0
        async with model_request_stream(
            self._model, history, model_settings=settings, model_request_parameters=parameters
        ) as stream:
            async for event in stream:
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
            return stream.get()

    def _explained(self, error: Exception) -> SkillyardError:
        if isinstance(error, exceptions.ModelHTTPError):
            code, help = _REFUSALS.get(error.status_code, ("model_failed", None))
            detail = _http_detail(error)
        else:
            code = "model_failed"
            help = "check that its server is running and reachable"
            detail = str(error)
        detail = self._without_secrets(detail)
        message = f"the request to {self.endpoint.name} failed: {detail[:500]}"
        return SkillyardError(message, code=code, help=help)

    def _without_secrets(self, text: str) -> str:
        """A server may quote the key or a header in its complaint."""
        for secret in (self.endpoint.key, *self.endpoint.headers.values()):
            if len(secret) > 4:  # A shorter value is no secret, and would match ordinary words.
                text = text.replace(secret, "...")
        return text


def complete(endpoint: Endpoint, system: str, question: str) -> str:
    """One answer, with no tools."""
    request = messages.ModelRequest(
        [messages.SystemPromptPart(system), messages.UserPromptPart(question)]
    )
    settings = ModelSettings(extra_headers=endpoint.headers)
    with asyncio.Runner() as loop:
        response = Client(endpoint, loop).request([request], [], settings, limits.RUN_SECONDS)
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


def _http_detail(error: exceptions.ModelHTTPError) -> str:
    # Most servers answer `{"error": {"message": ...}}`, but either level may be missing.
    reason = error.body
    for key in ("error", "message"):
        if isinstance(reason, dict):
            reason = reason.get(key, reason)
    if error.status_code == 429:
        return f"HTTP 429, a rate limit: {reason}"
    return f"HTTP {error.status_code}: {reason}"


def _model_for(endpoint: Endpoint) -> Model:
    # Each provider's library is slow to import, so only the one in use is.
    if endpoint.api == "anthropic":
        from pydantic_ai.models.anthropic import AnthropicModel
        from pydantic_ai.providers.anthropic import AnthropicProvider

        url = endpoint.url.rstrip("/").removesuffix("/v1")  # The library adds the version itself.
        anthropic = AnthropicProvider(api_key=endpoint.key, base_url=url)
        return AnthropicModel(endpoint.model, provider=anthropic)
    if endpoint.api == "google":
        from pydantic_ai.models.google import GoogleModel
        from pydantic_ai.providers.google import GoogleProvider

        url = endpoint.url.rstrip("/").removesuffix("/v1beta")
        google = GoogleProvider(api_key=endpoint.key, base_url=url)
        return GoogleModel(endpoint.model, provider=google)
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai import OpenAIProvider

    openai = OpenAIProvider(api_key=endpoint.key, base_url=endpoint.url)
    return OpenAIChatModel(endpoint.model, provider=openai)
