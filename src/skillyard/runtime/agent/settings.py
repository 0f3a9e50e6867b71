"""What each request carries beside its messages: headers, limits and cache marks."""

from collections.abc import Mapping
from typing import Any, cast

from pydantic_ai.models import Model
from pydantic_ai.settings import ModelSettings

from skillyard.runtime.agent.endpoints import Endpoint
from skillyard.runtime.agent.providers import AZURE, CHAT, RESPONSES
from skillyard.system.environment import process_variables

_RETRIES = 2
# The most that the host asks for, whatever the model could give.
_OUTPUT_TOKENS = 32_000


def request_settings(endpoint: Endpoint, model: Model, asked: ModelSettings) -> ModelSettings:
    """`asked` is from the plugins, and wins."""
    settings: dict[str, Any] = {"max_retries": _RETRIES}
    # Chat servers disagree on this parameter's name, and refuse the other one.
    if endpoint.output_limit and endpoint.api != CHAT:
        settings["max_tokens"] = min(endpoint.output_limit, _OUTPUT_TOKENS)
    if endpoint.api == "anthropic":
        settings.setdefault("max_tokens", _OUTPUT_TOKENS)
        settings["anthropic_cache_instructions"] = True
        settings["anthropic_cache_messages"] = True
    if endpoint.api in (RESPONSES, AZURE):
        settings["openai_store"] = False
    settings |= asked
    layers = (_key_headers(endpoint, model), endpoint.headers, asked.get("extra_headers", {}))
    # A header's name has no case, so a later layer replaces any spelling of it.
    headers = {name.lower(): (name, value) for layer in layers for name, value in layer.items()}
    settings["extra_headers"] = dict(headers.values())
    return cast("ModelSettings", settings)


def _key_headers(endpoint: Endpoint, model: Model) -> Mapping[str, object]:
    library, _, _ = type(getattr(model, "client", None)).__module__.partition(".")
    if library == "anthropic":
        return _anthropic_headers(endpoint)
    if library == "openai":
        return _openai_headers(endpoint)
    return {}


def _anthropic_headers(endpoint: Endpoint) -> Mapping[str, object]:
    from anthropic import omit

    headers: dict[str, object] = {}
    if endpoint.provider != "anthropic":
        headers |= dict.fromkeys(_headers_in("ANTHROPIC_CUSTOM_HEADERS"), omit)
    if endpoint.is_bearer:
        return headers | {"Authorization": f"Bearer {endpoint.key}"}
    # The library sends a key as a bearer token, which gateways made for this API do not expect.
    return headers | {"Authorization": omit, "X-Api-Key": endpoint.key}


def _openai_headers(endpoint: Endpoint) -> Mapping[str, object]:
    from openai import omit

    if endpoint.provider in ("openai", CHAT, RESPONSES):
        return {}
    names = ["OpenAI-Organization", "OpenAI-Project", *_headers_in("OPENAI_CUSTOM_HEADERS")]
    headers: dict[str, object] = dict.fromkeys(names, omit)
    headers["Authorization"] = f"Bearer {endpoint.key}"
    if endpoint.api == AZURE:
        headers["api-key"] = endpoint.key
    return headers


def _headers_in(variable: str) -> list[str]:
    """A library sends these to any server, though they are meant for its maker's."""
    lines = process_variables().get(variable, "").split("\n")
    return [line.partition(":")[0].strip() for line in lines if ":" in line]
