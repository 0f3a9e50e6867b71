"""The models that a host is set up to use."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple


class ModelEntry(NamedTuple):
    """What a config says of one model. It wins over what it says of the provider."""

    id: str | None = None
    api: str | None = None
    url: str | None = None
    headers: Mapping[str, str] = {}
    output_limit: int | None = None


class Provider(NamedTuple):
    """Where models are served.

    api: Pydantic AI's name for the way to talk to it, such as `openai-chat` or `bedrock`.
    token: takes the place of the key, and is sent as a bearer token.
    cloud: the `resource`, `project`, `location`, `region` or `profile` of a cloud account.
    """

    api: str | None = None
    url: str | None = None
    key_names: Sequence[str] = ()
    key: str | None = None
    token: str | None = None
    headers: Mapping[str, str] = {}
    models: Mapping[str, ModelEntry] = {}
    cloud: Mapping[str, str] = {}


class Login(NamedTuple):
    """What the host's own login stored. Only the host can use and renew an OAuth login."""

    key: str | None = None
    is_oauth: bool = False


class Models(NamedTuple):
    default: str | None = None
    providers: Mapping[str, Provider] = {}
    login: Callable[[str], Login] = lambda provider: Login()
