import pytest

from skillyard import run

PACKAGES = {
    "chat": "@ai-sdk/openai-compatible",
    "responses": "@ai-sdk/openai",
    "anthropic": "@ai-sdk/anthropic",
    "google": "@ai-sdk/google",
}
KEY = "a-secret-key"


def provide(site, server, api, entry=None, **options):
    """Make the scripted model the default, as the provider `corp`, which speaks this API."""
    version = "v1beta" if api == "google" else "v1"
    options = {"baseURL": f"{server.url}/{version}", "apiKey": KEY, **options}
    corp = {
        "npm": PACKAGES.get(api, api),
        "options": {name: value for name, value in options.items() if value is not None},
        "models": {"m": entry or {}},
    }
    site.write("opencode.json", {"model": "corp/m", "provider": {"corp": corp}})


def ask(site, model=None):
    return run(site.workspace(trust=True), "go", model=model)


@pytest.fixture(params=PACKAGES)
def api(site, server, request):
    provide(site, server, request.param)
    return request.param
