"""From `provider/model` to an address and a key."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from skillyard.errors import SkillyardError, UsageError, did_you_mean
from skillyard.formats.urls import is_loopback
from skillyard.records.models import ModelEntry, Provider
from skillyard.runtime.agent import providers
from skillyard.runtime.agent.providers import (
    AZURE,
    BEDROCK,
    CHAT,
    CLOUDS,
    PROTOCOLS,
    RESPONSES,
    VERTEX,
)
from skillyard.workspace import Workspace

# The codes of the errors about a model that the host itself may well be able to use.
HOST_MAY_WORK = (
    "model_missing",
    "provider_unknown",
    "provider_package_missing",
    "provider_incomplete",
    "key_missing",
    "login_unsupported",
)
# With no key at all, the client libraries would look for one of another provider's.
NO_KEY = "none"


class Endpoint(NamedTuple):
    """One model. Without `url` Pydantic AI knows the address, and without `key` the cloud's own
    login is used. `api` and `cloud` are as in a `Provider`.
    """

    name: str
    api: str
    model: str
    url: str | None
    key: str | None
    is_bearer: bool
    headers: dict[str, str]
    cloud: Mapping[str, str]
    output_limit: int | None

    @property
    def provider(self) -> str:
        return self.name.partition("/")[0]

    @property
    def is_local(self) -> bool:
        return bool(self.url and is_loopback(self.url))


def find_endpoint(workspace: Workspace, wanted: str | None) -> Endpoint:
    """`wanted`, or else the agent's model, or else the config's."""
    name = _chosen_model(workspace, wanted)
    without_variant, _, _ = name.partition("#")
    id, _, model = without_variant.partition("/")
    own = workspace.view.setup.models.providers.get(id, Provider())
    entry = own.models.get(model, ModelEntry())
    own = own._replace(api=entry.api or own.api, url=own.url or entry.url)
    provider = _completed(id, own, workspace)
    endpoint = Endpoint(
        name,
        api=provider.api or CHAT,
        model=entry.id or model,
        url=provider.url,
        key=_key(id, provider, workspace, is_own_server=bool(own.url)),
        is_bearer=bool(own.token),
        headers={**own.headers, **entry.headers},
        cloud=provider.cloud,
        output_limit=entry.output_limit,
    )
    _require_sendable(endpoint)
    # A cloud's own login asks the cloud for a token, wherever the model is.
    if workspace.environment.is_offline and not (endpoint.is_local and endpoint.key):
        message = f"`{name}` is not on this machine, and --offline is set"
        raise SkillyardError(message, code="offline")
    return endpoint


def _chosen_model(workspace: Workspace, wanted: str | None) -> str:
    view = workspace.view
    name = wanted or view.agent(workspace.agent).model or view.default_model
    if not name or not re.match(r"[^/]+/[^#]", name):
        problem = f"`{name}` is not `provider/model`" if name else "no model is chosen"
        help = "add --model provider/model, or set `model` in the config"
        raise UsageError(problem, code="model_missing", help=help)
    return name


def _completed(id: str, own: Provider, workspace: Workspace) -> Provider:
    """The config's provider, with what is usual wherever the config is silent."""
    variables = workspace.environment.variables
    url = own.url or _moved_url(id, variables)
    usual = providers.usual_provider(id, has_url=bool(url))
    url = url or usual.url
    # A protocol is of no use without an address, and a provider that is known has its own.
    api = usual.api if own.api in PROTOCOLS and not url else own.api or usual.api
    if api not in (*PROTOCOLS, *CLOUDS, usual.api) or not (api or url):
        raise _unknown(id, workspace)
    cloud = providers.cloud_account(api or CHAT, own, variables)
    if api == AZURE and not (url := providers.azure_url(url, cloud)):
        raise _incomplete(id, "resource", "set AZURE_RESOURCE_NAME")
    if url and not re.match(r"(?i)https?://", url):
        raise _incomplete(id, "usable address", "start its address with http:// or https://")
    # The usual variables hold the key for the usual server, and a config's own are for its own.
    key_names = own.key_names if own.key_names and own.url else [*own.key_names, *usual.key_names]
    return own._replace(api=api, url=url, key_names=key_names, cloud=cloud)


def _moved_url(id: str, variables: Mapping[str, str]) -> str | None:
    """From `OLLAMA_BASE_URL` and the like. A shell can set only the form with underscores."""
    # Under any name, OpenAI's key goes where its own variable says.
    owner = "openai" if id in (CHAT, RESPONSES) else id
    name = f"{owner.upper()}_BASE_URL"
    return variables.get(name) or variables.get(re.sub(r"\W", "_", name))


def _key(id: str, provider: Provider, workspace: Workspace, *, is_own_server: bool) -> str | None:
    # An empty `apiKey` is an `{env:}` that is not set. No other key is meant for that server.
    is_unset = "" in (provider.key, provider.token)
    if key := provider.token or provider.key:
        return key.strip()
    login = workspace.view.setup.models.login(id)
    if is_unset and is_own_server:
        provider = provider._replace(key_names=())
    values = filter(None, map(workspace.environment.variables.get, provider.key_names))
    if key := next(values, None) or login.key:
        return key.strip()
    if provider.api == BEDROCK or (provider.api == VERTEX and "project" in provider.cloud):
        return None
    if provider.api == VERTEX:
        raise _incomplete(id, "project", "set GOOGLE_VERTEX_PROJECT")
    if not is_unset and (is_own_server or not provider.key_names):
        return NO_KEY
    variable = next(iter(provider.key_names), "the variable that its `apiKey` names")
    if login.is_oauth:
        raise _oauth(id, workspace, f"set {variable}")
    message = f"there is no key for the provider `{id}`"
    raise SkillyardError(message, code="key_missing", help=f"set {variable}")


def _require_sendable(endpoint: Endpoint) -> None:
    """The client's own complaint about such a header would quote it."""
    values = {"key": endpoint.key or ""}
    values |= {f"header `{name}`": value for name, value in endpoint.headers.items()}
    for label, value in values.items():
        if not (value.isascii() and value.isprintable()):
            message = f"the {label} for `{endpoint.provider}` has a character that cannot be sent"
            help = "look for a line break or a character that is not ASCII"
            raise SkillyardError(message, code="key_invalid", help=help)


def _unknown(id: str, workspace: Workspace) -> SkillyardError:
    models = workspace.view.setup.models
    help = "choose another with --model"
    if models.login(id).is_oauth:
        return _oauth(id, workspace, help)
    others = [name for name in (*models.providers, *providers.USUAL) if name != id]
    # Only a slip of the finger. Providers have names that are much alike.
    near = [name for name in others if name[0] == id[0] and abs(len(name) - len(id)) <= 1]
    help = did_you_mean(id, near) or f"{help}, or give it a `baseURL` in the config"
    message = f"the provider `{id}` is not one that Skillyard's own agent can use"
    return UsageError(message, code="provider_unknown", help=help)


def _oauth(id: str, workspace: Workspace, help: str) -> SkillyardError:
    message = f"you logged in to `{id}` with OAuth, which only {workspace.host.title} can use"
    return SkillyardError(message, code="login_unsupported", help=help)


def _incomplete(id: str, missing: str, help: str) -> SkillyardError:
    message = f"the provider `{id}` has no {missing}"
    return SkillyardError(message, code="provider_incomplete", help=help)
