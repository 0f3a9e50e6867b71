"""From `provider/model` to an endpoint and a key."""

from typing import NamedTuple

from skillyard.errors import SkillyardError, UsageError, did_you_mean
from skillyard.formats.urls import is_loopback
from skillyard.records.models import Provider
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
    models = workspace.view.setup.models
    environment = workspace.environment
    name = wanted or models.default
    if not name or "/" not in name:
        problem = f"`{name}` is not `provider/model`" if name else "no model is chosen"
        help = "add --model provider/model, or set `model` in the config"
        raise UsageError(problem, code="model_missing", help=help)
    without_variant, _, _ = name.partition("#")
    id, _, model = without_variant.partition("/")
    own = models.providers.get(id, Provider())
    usual = _USUAL.get(id, Provider())
    url = own.url or environment.variables.get(f"{id.upper()}_BASE_URL") or usual.url
    if not url:
        help = did_you_mean(id, [*models.providers, *_USUAL]) or "give it a `baseURL` in the config"
        raise UsageError(f"the provider `{id}` is not known", code="provider_unknown", help=help)
    if environment.is_offline and not is_loopback(url):
        message = f"`{name}` is not on this machine, and --offline is set"
        raise SkillyardError(message, code="offline")
    return Endpoint(
        name,
        api=own.api or usual.api or "openai",
        url=url,
        key=_key(id, own, [*own.key_names, *usual.key_names], workspace),
        headers=dict(own.headers),
        model=own.model_ids.get(model, model),
    )


def _key(id: str, own: Provider, variable_names: list[str], workspace: Workspace) -> str:
    values = filter(None, map(workspace.environment.variables.get, variable_names))
    if key := own.key or next(values, None) or workspace.view.setup.models.saved_key(id):
        return key
    # An empty `apiKey` is an `{env:}` that is not set. A server of the user's own may need none.
    if own.key == "" or (variable_names and not own.url):
        variable = variable_names[0] if variable_names else "the variable that its `apiKey` names"
        message = f"there is no key for the provider `{id}`"
        raise SkillyardError(message, code="key_missing", help=f"set {variable}")
    # With no key at all, the client libraries would look for one of another provider's.
    return "none"
