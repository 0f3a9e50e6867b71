"""Model providers, in either version's spelling."""

import json
from functools import partial

from skillyard.errors import FileError
from skillyard.formats.tree import Map
from skillyard.records.models import Models, Provider
from skillyard.system.environment import Environment


def models_in(config: Map, environment: Environment) -> Models:
    entries = {**config.section("provider"), **config.section("providers")}
    providers = {name: _provider(e) for name, e in entries.items() if isinstance(e, Map)}
    return Models(model_name(config.get("model")), providers, partial(_saved_key, environment))


def model_name(model: object) -> str | None:
    if isinstance(model, Map):
        return f"{model.get('providerID')}/{model.get('model')}"
    return model if isinstance(model, str) else None


def login_file(environment: Environment) -> str:
    return environment.xdg_folder("DATA", "opencode", "auth.json")


def _saved_key(environment: Environment, provider: str) -> str | None:
    """The key that `opencode auth login` stored."""
    try:
        logins = json.loads(environment.files.text(login_file(environment)))
        return str(logins[provider]["key"])
    except (FileError, ValueError, LookupError, TypeError):
        return None


def _provider(entry: Map) -> Provider:
    options = entry.section("options") | entry.section("settings")
    package = str(entry.get("npm") or entry.get("package") or "")
    headers = entry.section("options").section("headers") | entry.section("headers")
    models = entry.section("models")
    return Provider(
        api=next((api for api in ("openai", "anthropic", "google") if api in package), None),
        url=options.get("baseURL") or entry.get("api"),
        key_names=[name for name, _ in entry.listed("env")],
        key=options.get("apiKey"),
        headers={name: str(value) for name, value in headers.items()},
        model_ids={name: models.section(name).get("id", name) for name in models},
    )
