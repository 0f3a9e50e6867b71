"""What the choice of model changes in a request, from the list of models that Codex ships."""

from typing import NamedTuple

from skillyard.formats.tree import Map


class Model(NamedTuple):
    window: int = 272_000
    # The most that `model_context_window` can raise it to.
    largest_window: int = 872_000
    explains_skills: bool = False
    explains_plugins: bool = False
    # Whether it finds these by a tool search, and so does not get them with every request.
    defers_servers: bool = True
    defers_subagents: bool = False


_WIDE = Model(window=500_000)
_OLDER = Model(explains_plugins=True)
_UNKNOWN = Model(largest_window=272_000, defers_servers=False)
_MODELS = {
    "gpt-6.3-astra": Model(),
    "gpt-6.2-astra": Model(),
    "gpt-6.2-sol": _WIDE,
    "gpt-6.1-sol": _WIDE,
    "gpt-6.1-terra": _WIDE,
    "gpt-6-astra": Model(),
    "gpt-6-sol": Model(),
    "gpt-6-luna": Model(),
    "gpt-5.6-sol": _OLDER,
    "gpt-5.6-terra": _OLDER,
    "gpt-5.6-luna": _OLDER._replace(defers_subagents=True),
    "gpt-5.5": _OLDER._replace(largest_window=272_000, explains_skills=True, defers_subagents=True),
    "gpt-daybreak-blue-latest": _OLDER,
    "gpt-daybreak-red-latest": Model(372_000, 372_000),
}


def model_of(settings: Map) -> Model:
    """A name may have a provider before it and a variant after it, as in `openai/gpt-5.5-mini`."""
    if "model" not in settings:
        return Model()
    name = settings["model"].split("/", 1)[-1]
    return next((model for known, model in _MODELS.items() if name.startswith(known)), _UNKNOWN)
