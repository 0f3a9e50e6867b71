"""Model providers, in either version's spelling."""

from skillyard.formats.tree import Map
from skillyard.records.models import Provider


def providers_in(config: Map) -> dict[str, Provider]:
    entries = {**config.section("provider"), **config.section("providers")}
    return {name: _provider(entry) for name, entry in entries.items() if isinstance(entry, Map)}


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
