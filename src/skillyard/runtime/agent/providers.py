"""From `provider/model` to an endpoint and a key."""

import json
from contextlib import suppress
from typing import NamedTuple

from skillyard.errors import SkillyardError, UsageError, did_you_mean
from skillyard.formats.urls import is_loopback
from skillyard.records.models import Provider
from skillyard.system.files import read_text
from skillyard.workspace import Workspace

_USUAL = {
    "openai": Provider("openai", "https://api.openai.com/v1", ["OPENAI_API_KEY"]),
    "anthropic": Provider("anthropic", "https://api.anthropic.com", ["ANTHROPIC_API_KEY"]),
    "google": Provider(
        "google",
        "https://generativelanguage.googleapis.com",
        ["GEMINI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY", "GOOGLE_API_KEY"],
    ),
    "openrouter": Provider("openai", "https://openrouter.ai/api/v1", ["OPENROUTER_API_KEY"]),
    "groq": Provider("openai", "https://api.groq.com/openai/v1", ["GROQ_API_KEY"]),
    "mistral": Provider("openai", "https://api.mistral.ai/v1", ["MISTRAL_API_KEY"]),
    "deepseek": Provider("openai", "https://api.deepseek.com/v1", ["DEEPSEEK_API_KEY"]),
    "xai": Provider("openai", "https://api.x.ai/v1", ["XAI_API_KEY"]),
    "ollama": Provider("openai", "http://127.0.0.1:11434/v1"),
    "lmstudio": Provider("openai", "http://127.0.0.1:1234/v1"),
    "llama.cpp": Provider("openai", "http://127.0.0.1:8080/v1"),
}


class Endpoint(NamedTuple):
    """`api` is the protocol that it speaks: `openai`, `anthropic` or `google`."""

    name: str
    api: str
    url: str
    key: str
    headers: dict[str, str]
    model: str


def find_endpoint(workspace: Workspace, wanted: str | None) -> Endpoint:
    setup, variables = workspace.view.setup, workspace.environment.variables
    name = wanted or setup.model
    if not name or "/" not in name:
        problem = f"`{name}` is not `provider/model`" if name else "no model is chosen"
        raise UsageError(
            problem,
            code="model_missing",
            help="add --model provider/model, or set `model` in the config",
        )
    id, _, model = name.partition("#")[0].partition("/")
    own, usual = setup.providers.get(id, Provider()), _USUAL.get(id, Provider("openai"))
    url = own.url or variables.get(f"{id.upper()}_BASE_URL") or usual.url
    if not url:
        help = did_you_mean(id, [*setup.providers, *_USUAL]) or "give it a `baseURL` in the config"
        raise UsageError(f"the provider `{id}` is not known", code="provider_unknown", help=help)
    is_local = is_loopback(url)
    if workspace.environment.is_offline and not is_local:
        raise SkillyardError(
            f"`{name}` is not on this machine, and --offline is set", code="offline"
        )
    key_names = [*own.key_names, *usual.key_names]
    key = (
        own.key
        or next(filter(None, map(variables.get, key_names)), None)
        or _saved_key(workspace, id)
    )
    if not key and (own.key == "" or (key_names and not own.url)):
        help = f"set {key_names[0]}" if key_names else "set the variable that its `apiKey` names"
        raise SkillyardError(
            f"there is no key for the provider `{id}`", code="key_missing", help=help
        )
    # With no key at all, the client libraries would look for one of another provider's.
    return Endpoint(
        name,
        own.api or usual.api or "openai",
        url,
        key or "none",
        dict(own.headers),
        own.model_ids.get(model, model),
    )


def _saved_key(workspace: Workspace, provider: str) -> str | None:
    """The key that `opencode auth login` stored."""
    with suppress(SkillyardError, ValueError, LookupError, TypeError):
        logins = json.loads(
            read_text(workspace.environment.xdg_folder("DATA", "opencode", "auth.json"))
        )
        return str(logins[provider]["key"])
    return None
