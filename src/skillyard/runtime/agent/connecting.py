"""Pydantic AI's model for an endpoint. Each library is slow to import, so only one is."""

from typing import Any

import httpx2
from pydantic_ai.models import Model, create_async_httpx2_client, infer_model
from pydantic_ai.providers import infer_provider_class

from skillyard.runtime.agent.endpoints import Endpoint
from skillyard.runtime.agent.providers import (
    AZURE,
    BEDROCK,
    PROTOCOLS,
    VERTEX,
    package_missing,
    takes,
)

# Configs have this version at the end of the address, and the library adds it again.
_ADDED_VERSIONS = {"anthropic": "/v1", "google": "/v1beta"}


def model_for(endpoint: Endpoint) -> Model:
    """The key and the address are always passed, so that a library does not look for its own."""
    try:
        provider_class: Any = infer_provider_class(endpoint.api)
    except ImportError:
        raise package_missing(endpoint.api) from None
    options = {"api_key": endpoint.key, **_place(endpoint)}
    if endpoint.api in (*PROTOCOLS, VERTEX) or takes(provider_class, "openai_client"):
        options["http_client"] = _http_client(endpoint)
    if endpoint.api in ("google", VERTEX) and endpoint.is_local and endpoint.key:
        options = {"client": _local_google_client(endpoint, options)}
    provider = provider_class(**options)
    return infer_model(f"{endpoint.api}:{endpoint.model}", lambda name: provider)


def _place(endpoint: Endpoint) -> dict[str, Any]:
    """The provider's arguments that say where the model is."""
    cloud = endpoint.cloud
    if endpoint.api == AZURE:
        return {"azure_endpoint": endpoint.url}
    place: dict[str, Any] = {}
    if endpoint.url:
        version = _ADDED_VERSIONS.get(endpoint.api, "")
        place["base_url"] = endpoint.url.rstrip("/").removesuffix(version)
    if endpoint.api == VERTEX and not endpoint.key:
        place |= {"project": cloud["project"], "location": cloud.get("location", "global")}
    if endpoint.api == BEDROCK:
        place |= {"region_name": cloud.get("region"), "profile_name": cloud.get("profile")}
    return place


def _local_google_client(endpoint: Endpoint, options: dict[str, Any]) -> object:
    """The library makes a second HTTP client, never used here, which fails at a SOCKS proxy."""
    from google.genai import Client, types

    http_options = types.HttpOptions(
        base_url=options["base_url"],
        api_version="v1beta" if endpoint.api == "google" else None,
        httpx_async_client=options["http_client"],
        client_args={"trust_env": False},
    )
    return Client(vertexai=endpoint.api == VERTEX, api_key=endpoint.key, http_options=http_options)


def _http_client(endpoint: Endpoint) -> httpx2.AsyncClient:
    """It follows no redirect, which would take the key along."""
    # With a transport of its own a client uses no proxy, for which loopback is another machine.
    transport = httpx2.AsyncHTTPTransport() if endpoint.is_local else None
    return create_async_httpx2_client(transport=transport)
