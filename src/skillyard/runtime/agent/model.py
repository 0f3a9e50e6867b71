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

_REFUSALS = {
    401: ("key_refused", "check the provider's key"),
    403: ("key_refused", "check that the key may use this model"),
    404: ("model_not_found", "check the model's name and the provider's URL"),
    429: ("rate_limited", "wait and try again, or check your quota"),
}


class Client:
    """Synchronous, so that tools, questions and Ctrl-C all stay on the main thread."""

    def __init__(self, endpoint: Endpoint, loop: asyncio.Runner) -> None:
        self.endpoint, self._loop, self._model = endpoint, loop, _model_for(endpoint)

    def request(
        self,
        history: Sequence[messages.ModelMessage],
        tools: Sequence[dict[str, Any]],
        settings: ModelSettings,
        seconds: float,
        on_text: Callable[[str], None],
    ) -> messages.ModelResponse:
        definitions = [
            ToolDefinition(
                name=t["name"],
                description=t["description"],
                parameters_json_schema=t["parameters"],
                strict=False,
            )
            for t in tools
        ]
        streamed = self._streamed(
            history, ModelRequestParameters(function_tools=definitions), settings, on_text
        )
        try:
            return self._loop.run(asyncio.wait_for(streamed, seconds))
        except TimeoutError:
            raise SkillyardError(
                "the run reached its time limit", code="time_limit", help="raise --timeout"
            ) from None
        except (exceptions.AgentRunError, exceptions.UserError) as error:
            raise self._explained(error) from None

    async def _streamed(
        self,
        history: Sequence[messages.ModelMessage],
        parameters: ModelRequestParameters,
        settings: ModelSettings,
        on_text: Callable[[str], None],
    ) -> messages.ModelResponse:
        size = 0
        async with model_request_stream(
            self._model, history, model_settings=settings, model_request_parameters=parameters
        ) as stream:
            async for event in stream:
                piece = getattr(event, "delta", None) or (
                    isinstance(event, messages.PartStartEvent) and event.part
                )
                text = (
                    getattr(piece, "content_delta", None) or getattr(piece, "content", None) or ""
                )
                if isinstance(piece, messages.TextPart | messages.TextPartDelta):
                    on_text(text)
                if (
                    size := size + len(text) + len(getattr(piece, "args_delta", None) or "")
                ) > limits.REPLY_CHARS:
                    raise SkillyardError(
                        f"one reply went past {limits.REPLY_CHARS:,} characters",
                        code="output_limit",
                    )
            return stream.get()

    def _explained(self, error: Exception) -> SkillyardError:
        name, detail = self.endpoint.name, str(error)
        code, help = "model_failed", "check that its server is running and reachable"
        if isinstance(error, exceptions.ModelHTTPError):
            body = (
                error.body.get("error", error.body) if isinstance(error.body, dict) else error.body
            )
            reason = body.get("message", body) if isinstance(body, dict) else body
            code, help = _REFUSALS.get(error.status_code, ("model_failed", ""))
            detail = (
                f"HTTP {error.status_code}{', a rate limit' * (code == 'rate_limited')}: {reason}"
            )
        for secret in filter(
            lambda text: len(text) > 4, (self.endpoint.key, *self.endpoint.headers.values())
        ):
            detail = detail.replace(secret, "...")
        return SkillyardError(
            f"the request to {name} failed: {detail[:500]}", code=code, help=help or None
        )


def complete(endpoint: Endpoint, system: str, question: str) -> str:
    """One answer, with no tools."""
    request = messages.ModelRequest(
        [messages.SystemPromptPart(system), messages.UserPromptPart(question)]
    )
    with asyncio.Runner() as loop:
        settings = ModelSettings(extra_headers=endpoint.headers)
        return (
            Client(endpoint, loop)
            .request([request], [], settings, limits.RUN_SECONDS, lambda text: None)
            .text
            or ""
        )


def _model_for(endpoint: Endpoint) -> Model:
    # Each provider's library is slow to import, so only the one in use is.
    if endpoint.api == "anthropic":
        from pydantic_ai.models.anthropic import AnthropicModel
        from pydantic_ai.providers.anthropic import AnthropicProvider

        url = endpoint.url.rstrip("/").removesuffix("/v1")
        return AnthropicModel(
            endpoint.model, provider=AnthropicProvider(api_key=endpoint.key, base_url=url)
        )
    if endpoint.api == "google":
        from pydantic_ai.models.google import GoogleModel
        from pydantic_ai.providers.google import GoogleProvider

        url = endpoint.url.rstrip("/").removesuffix("/v1beta")
        return GoogleModel(
            endpoint.model, provider=GoogleProvider(api_key=endpoint.key, base_url=url)
        )
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai import OpenAIProvider

    return OpenAIChatModel(
        endpoint.model, provider=OpenAIProvider(api_key=endpoint.key, base_url=endpoint.url)
    )
