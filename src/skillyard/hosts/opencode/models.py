"""Model providers, in either version's spelling."""

import json
from functools import partial
from math import inf

from skillyard.errors import FileError
from skillyard.formats.tree import Map
from skillyard.records.models import Login, ModelEntry, Models, Provider
from skillyard.system.environment import Environment

# The API that a package speaks, by the first of these words that its name has.
_APIS = {
    "vertex/anthropic": "google-cloud-anthropic",
    "vertex": "google-cloud",
    "bedrock": "bedrock",
    "azure": "azure-responses",
    "anthropic": "anthropic",
    "google": "google",
    "responses": "openai-responses",
    "openai-compatible": "openai-chat",
    "openai/chat": "openai-chat",
    "openai": "openai-responses",
}
# From our name for each part of a cloud account to the host's.
_CLOUD_OPTIONS = {
    "resource": "resourceName",
    "project": "project",
    "location": "location",
    "region": "region",
    "profile": "profile",
}


def models_in(config: Map, environment: Environment) -> Models:
    entries = {**config.section("provider"), **config.section("providers")}
    providers = {name: _provider(e) for name, e in entries.items() if isinstance(e, Map)}
    return Models(model_name(config.get("model")), providers, partial(_login, environment))


def model_name(model: object) -> str | None:
    if isinstance(model, Map):
        return f"{model.get('providerID')}/{model.get('model')}"
    return model if isinstance(model, str) else None


def login_file(environment: Environment) -> str:
    return environment.xdg_folder("DATA", "opencode", "auth.json")


def _login(environment: Environment, provider: str) -> Login:
    """What `opencode auth login` stored."""
    try:
        logins = json.loads(environment.files.text(login_file(environment)))
    except (FileError, ValueError):
        return Login()
    login = logins.get(provider) if isinstance(logins, dict) else None
    if not isinstance(login, dict):
        return Login()
    kind = login.get("type", "api")
    # In a login of another kind, `key` is the name of a variable.
    key = _text(login.get("key")) if kind == "api" else None
    return Login(key, is_oauth=kind == "oauth")


def _provider(entry: Map) -> Provider:
    options = entry.section("options") | entry.section("settings")
    models = entry.section("models")
    cloud = {ours: _text(options.get(theirs)) for ours, theirs in _CLOUD_OPTIONS.items()}
    return Provider(
        api=_api(entry),
        url=_text(options.get("baseURL")) or _text(entry.get("api")),
        key_names=[name for name, _ in entry.listed("env") if isinstance(name, str)],
        key=_text(options.get("apiKey")),
        token=_text(options.get("authToken")),
        headers=_headers(entry),
        models={name: _model(models.section(name)) for name in models},
        cloud={name: value for name, value in cloud.items() if value},
    )


def _model(entry: Map) -> ModelEntry:
    provider = entry.section("provider")
    limit = entry.section("limit").get("output")
    return ModelEntry(
        id=_text(entry.get("id")),
        api=_api(provider),
        url=_text(provider.get("api")),
        headers=_headers(entry),
        output_limit=int(limit) if isinstance(limit, int | float) and 1 <= limit < inf else None,
    )


def _api(entry: Map) -> str | None:
    package = _text(entry.get("npm") or entry.get("package")) or ""
    return next((api for word, api in _APIS.items() if word in package), None)


def _headers(entry: Map) -> dict[str, str]:
    headers = entry.section("options").section("headers") | entry.section("headers")
    return {name: str(value) for name, value in headers.items()}


def _text(value: object) -> str | None:
    return value if isinstance(value, str) else None
