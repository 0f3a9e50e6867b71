"""The providers that need no config: those in a table here, and those that Pydantic AI knows."""

import inspect
import sys
from collections.abc import Mapping

from skillyard.errors import SkillyardError
from skillyard.records.models import Provider

CHAT = "openai-chat"
RESPONSES = "openai-responses"
AZURE = "azure-responses"
VERTEX = "google-cloud"
BEDROCK = "bedrock"
# Any server can speak these, so they say nothing of its address.
PROTOCOLS = (CHAT, RESPONSES, "anthropic", "google")
CLOUDS = (AZURE, VERTEX, BEDROCK)

# By the ids that hosts use. Pydantic AI lacks some of these, needs one more package for others,
# and has other names for the rest, or for their variables.
USUAL = {
    "openai": Provider(RESPONSES, "https://api.openai.com/v1", ["OPENAI_API_KEY"]),
    "anthropic": Provider("anthropic", "https://api.anthropic.com", ["ANTHROPIC_API_KEY"]),
    "google": Provider(
        "google",
        "https://generativelanguage.googleapis.com",
        ["GEMINI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY", "GOOGLE_API_KEY"],
    ),
    "openrouter": Provider(CHAT, "https://openrouter.ai/api/v1", ["OPENROUTER_API_KEY"]),
    "groq": Provider(CHAT, "https://api.groq.com/openai/v1", ["GROQ_API_KEY"]),
    "mistral": Provider(CHAT, "https://api.mistral.ai/v1", ["MISTRAL_API_KEY"]),
    "deepseek": Provider(CHAT, "https://api.deepseek.com/v1", ["DEEPSEEK_API_KEY"]),
    "xai": Provider(CHAT, "https://api.x.ai/v1", ["XAI_API_KEY"]),
    "ollama": Provider(CHAT, "http://127.0.0.1:11434/v1"),
    "lmstudio": Provider(CHAT, "http://127.0.0.1:1234/v1"),
    "llama.cpp": Provider(CHAT, "http://127.0.0.1:8080/v1"),
    "azure": Provider(AZURE, key_names=["AZURE_API_KEY", "AZURE_OPENAI_API_KEY"]),
    "google-vertex": Provider(VERTEX, key_names=["GOOGLE_VERTEX_API_KEY"]),
    "amazon-bedrock": Provider(BEDROCK, key_names=["AWS_BEARER_TOKEN_BEDROCK"]),
    "togetherai": Provider("together"),
    "fireworks-ai": Provider("fireworks"),
    "meta": Provider("meta", key_names=["META_MODEL_API_KEY"]),
    "moonshotai": Provider("moonshotai", key_names=["MOONSHOT_API_KEY"]),
    "vercel": Provider("vercel", key_names=["AI_GATEWAY_API_KEY"]),
    "zai": Provider("zai", key_names=["ZHIPU_API_KEY"]),
}
# Pydantic AI's own names for the same.
_ALIASES = {
    RESPONSES: "openai",
    AZURE: "azure",
    VERTEX: "google-vertex",
    BEDROCK: "amazon-bedrock",
}
# These work once their own package is installed.
_WITH_PACKAGE = ("cohere", "huggingface")
_CLOUD_VARIABLES = {
    AZURE: {"resource": ["AZURE_RESOURCE_NAME"], "endpoint": ["AZURE_OPENAI_ENDPOINT"]},
    VERTEX: {
        "project": ["GOOGLE_VERTEX_PROJECT", "GOOGLE_CLOUD_PROJECT"],
        "location": ["GOOGLE_VERTEX_LOCATION", "GOOGLE_CLOUD_LOCATION"],
    },
    BEDROCK: {"region": ["AWS_REGION", "AWS_DEFAULT_REGION"], "profile": ["AWS_PROFILE"]},
}


def usual_provider(id: str, *, has_url: bool) -> Provider:
    """What is known of a provider without a config. It is empty for an unknown one."""
    if id == CHAT:
        return USUAL["openai"]._replace(api=CHAT)
    usual = USUAL.get(_ALIASES.get(id, id), Provider())
    if usual.api in (*PROTOCOLS, *CLOUDS):
        return usual
    name = usual.api or id
    key_names = _library_key_names(name, has_url)
    return Provider(name, key_names=[*usual.key_names, *key_names]) if key_names else Provider()


def _library_key_names(name: str, has_url: bool) -> tuple[str, ...]:
    """Empty for a provider that takes no plain key, such as one that would start another agent."""
    from pydantic_ai.providers import infer_provider_class

    try:
        provider = infer_provider_class(name)
    except ValueError:
        return ()
    except ImportError:
        if has_url or name not in _WITH_PACKAGE:
            return ()
        raise package_missing(name) from None
    if has_url and not takes(provider, "base_url"):
        return ()
    return provider.credential_env_vars


def takes(provider: type, parameter: str) -> bool:
    return parameter in inspect.signature(provider).parameters


def package_missing(name: str) -> SkillyardError:
    install = f'{sys.executable} -m pip install "pydantic-ai-slim[{name}]"'
    message = f"the provider `{name}` needs a package that is not installed"
    return SkillyardError(message, code="provider_package_missing", help=f"run: {install}")


def cloud_account(api: str, own: Provider, variables: Mapping[str, str]) -> dict[str, str]:
    """The config's account, and from the usual variables whatever it leaves open."""
    account = dict(own.cloud)
    for part, names in _CLOUD_VARIABLES.get(api, {}).items():
        for value in filter(None, map(variables.get, names)):
            account.setdefault(part, value)
    return account


def azure_url(url: str | None, account: Mapping[str, str]) -> str | None:
    """The address of Azure's v1 API, which needs no `api-version`."""
    if url:
        return url.rstrip("/").removesuffix("/v1") + "/v1"
    if resource := account.get("resource"):
        return f"https://{resource}.openai.azure.com/openai/v1"
    if endpoint := account.get("endpoint"):
        return endpoint.rstrip("/").removesuffix("/v1").removesuffix("/openai") + "/openai/v1"
    return None
