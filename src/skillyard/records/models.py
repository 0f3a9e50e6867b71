"""The models that a host is set up to use."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple


class Provider(NamedTuple):
    """Where models are served. `api` is the protocol: `openai`, `anthropic` or `google`."""

    api: str | None = None
    url: str | None = None
    key_names: Sequence[str] = ()
    key: str | None = None
    headers: Mapping[str, str] = {}
    model_ids: Mapping[str, str] = {}


class Models(NamedTuple):
    """`saved_key` gives the key that the host's own login stored for a provider."""

    default: str | None = None
    providers: Mapping[str, Provider] = {}
    saved_key: Callable[[str], str | None] = lambda provider: None
