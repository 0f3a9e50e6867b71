"""Which provider a name stands for, and with which key. Only loopback is ever asked."""

import sys

import pytest

from skillyard import SkillyardError
from skillyard.runtime.agent.connecting import model_for
from skillyard.runtime.agent.endpoints import find_endpoint
from tests.runtime.agent.conftest import KEY, ask, provide

LOGINS = "~/.local/share/opencode/auth.json"
OAUTH = {"type": "oauth", "access": KEY, "refresh": KEY, "expires": 1}


def refusal(site, name=None, **options):
    with pytest.raises(SkillyardError) as caught:
        model_for(find_endpoint(site.workspace(trust=True, **options), name))
    assert KEY not in f"{caught.value} {caught.value.help}"
    return caught.value


@pytest.mark.parametrize(
    ("id", "variable", "path"),
    [
        ("openai", "OPENAI_API_KEY", "/v1/responses"),
        ("groq", "GROQ_API_KEY", "/v1/chat/completions"),
        ("cerebras", "CEREBRAS_API_KEY", "/v1/chat/completions"),
        ("togetherai", "TOGETHER_API_KEY", "/v1/chat/completions"),
        ("fireworks-ai", "FIREWORKS_API_KEY", "/v1/chat/completions"),
        ("zai", "ZHIPU_API_KEY", "/v1/chat/completions"),
        ("github-copilot", "GITHUB_COPILOT_API_KEY", "/v1/chat/completions"),
        ("azure", "AZURE_API_KEY", "/v1/responses"),
        ("google-vertex", "GOOGLE_VERTEX_API_KEY", ":streamGenerateContent?alt=sse"),
    ],
)
def test_a_provider_that_needs_no_config(site, server, id, variable, path):
    site.env[variable] = KEY
    site.env[f"{id.upper().replace('-', '_')}_BASE_URL"] = f"{server.url}/v1"
    assert ask(site, f"{id}/m").error is None
    assert server.posted[0].endswith(path)
    assert KEY in str(server.headers)


@pytest.mark.parametrize(
    ("id", "variables", "url"),
    [
        ("cerebras", {"CEREBRAS_API_KEY": KEY}, "https://api.cerebras.ai/v1"),
        ("togetherai", {"TOGETHER_API_KEY": KEY}, "https://api.together."),
        (
            "azure",
            {"AZURE_API_KEY": KEY, "AZURE_RESOURCE_NAME": "corp"},
            "https://corp.openai.azure.com/openai/v1",
        ),
        (
            "azure",
            {"AZURE_OPENAI_API_KEY": KEY, "AZURE_OPENAI_ENDPOINT": "https://corp.invalid/"},
            "https://corp.invalid/openai/v1",
        ),
    ],
)
def test_the_usual_address_is_found_without_a_request(site, id, variables, url):
    site.env |= variables
    assert model_for(find_endpoint(site.workspace(), f"{id}/m")).base_url.startswith(url)
    assert refusal(site, f"{id}/m", offline=True).code == "offline"


def test_openai_chat_goes_where_openais_variable_says(site, server):
    site.env |= {"OPENAI_API_KEY": KEY, "OPENAI_BASE_URL": server.url}
    assert find_endpoint(site.workspace(), "openai-chat/m").url == server.url
    assert ask(site, "openai-chat/m").error is None
    assert server.posted == ["/chat/completions"]


@pytest.mark.parametrize(
    ("id", "code"),
    [
        ("opencode", "provider_unknown"),
        ("google-vertex-anthropic", "provider_unknown"),
        ("openai-codex", "provider_unknown"),
        ("claude-agent", "provider_unknown"),
        ("github-copilot", "key_missing"),
        ("azure", "provider_incomplete"),
        ("google-vertex", "provider_incomplete"),
    ],
)
def test_a_provider_that_cannot_be_used_says_why(site, id, code):
    error = refusal(site, f"{id}/m")
    assert (error.code, "did you mean" in error.help) == (code, False)


def test_a_missing_package_is_named(site, monkeypatch):
    monkeypatch.setitem(sys.modules, "pydantic_ai.providers.bedrock", None)
    assert refusal(site, "amazon-bedrock/m").help.endswith('"pydantic-ai-slim[bedrock]"')


def test_a_misspelt_provider_gets_a_suggestion(site):
    assert refusal(site, "antropic/m").help == "did you mean `anthropic`?"


@pytest.mark.parametrize("id", ["openai", "github-copilot", "opencode"])
def test_an_oauth_login_is_left_to_the_host(site, id):
    site.write(LOGINS, {id: OAUTH})
    assert refusal(site, f"{id}/m").code == "login_unsupported"


@pytest.mark.parametrize("id", ["openai", "opencode"])
def test_only_test_points_to_its_other_runner(site, id):
    site.write(LOGINS, {"openai": OAUTH})
    site.skill("a")
    site.write(".agents/skills/a/evals/eval_queries.json", [{"query": "a", "should_trigger": True}])
    options = ("--trust", "--model", f"{id}/m")
    assert "--runner host" in site.json("test", *options)["cases"][0]["reason"]
    assert "--runner" not in site.json("run", "go", *options)["error"]["help"]


def test_a_saved_key_is_used(site):
    site.write(LOGINS, {"cerebras": {"type": "api", "key": KEY}})
    assert find_endpoint(site.workspace(), "cerebras/m").key == KEY


@pytest.mark.parametrize("logins", ["[", [], {"openai": 5}, {"openai": {"key": 5}}])
def test_a_broken_login_is_no_key(site, logins):
    site.write(LOGINS, logins)
    assert refusal(site, "openai/m").code == "key_missing"


def test_the_usual_key_does_not_stand_in_for_that_of_another_server(site, server):
    site.env["OPENAI_API_KEY"] = KEY
    options = {"baseURL": server.url, "apiKey": "{env:GATEWAY_KEY}"}
    site.write("opencode.json", {"provider": {"openai": {"options": options}}})
    assert refusal(site, "openai/m").code == "key_missing"
    openai = {"env": ["GATEWAY_KEY"], "options": {"baseURL": server.url}}
    site.write("opencode.json", {"provider": {"openai": openai}})
    assert find_endpoint(site.workspace(trust=True), "openai/m").key != KEY


def test_a_clouds_key_is_not_lent_to_a_provider_that_only_speaks_its_api(site, server):
    site.env["AZURE_API_KEY"] = KEY
    provide(site, server, "@ai-sdk/azure", apiKey=None)
    assert ask(site).error is None
    assert KEY not in str(server.headers)


def test_a_key_that_cannot_be_sent_is_not_quoted(site, server):
    provide(site, server, "chat", apiKey=f"{KEY}\nmore")
    assert refusal(site).code == "key_invalid"


def test_a_model_may_have_its_own_api_id_and_headers(site, server):
    entry = {"id": "real", "provider": {"npm": "@ai-sdk/anthropic"}, "headers": {"X-Team": "a"}}
    provide(site, server, "chat", entry)
    assert ask(site).error is None
    sent = (server.posted, server.requests[0]["model"], server.headers["X-Team"])
    assert sent == (["/v1/messages"], "real", "a")
