"""Each model API, against a mock on loopback."""

import json
import ssl
import subprocess

import pytest
import trustme

from tests.hosts.drivers.opencode import host_environment
from tests.hosts.install import installed
from tests.runtime.agent.conftest import KEY, ask, provide
from tests.support import model_apis
from tests.support.loopback import Loopback

PATHS = {
    "chat": "/v1/chat/completions",
    "responses": "/v1/responses",
    "anthropic": "/v1/messages",
    "google": "/v1beta/models/m:streamGenerateContent?alt=sse",
}
EVENTS = {
    "chat": model_apis.chat_events,
    "responses": model_apis.responses_events,
    "anthropic": model_apis.anthropic_events,
    "google": model_apis.gemini_events,
}
KEY_HEADERS = ("Authorization", "X-Api-Key", "X-Goog-Api-Key")
# Each API's word for a reply that reached its limit, and for one that was blocked.
TOO_LONG = {
    "chat": "length",
    "responses": "max_output_tokens",
    "anthropic": "max_tokens",
    "google": "MAX_TOKENS",
}
BLOCKED = {
    "chat": "content_filter",
    "responses": "content_filter",
    "anthropic": "refusal",
    "google": "SAFETY",
}
LOAD = [("skill", {"name": "notes"})]


def answer(body, status=200, header="Content-Type: text/event-stream"):
    return f"HTTP/1.0 {status} Status\r\n{header}\r\n\r\n{body}".encode()


def ending(api, reply, reason):
    """A reply that ends for this reason. With None, the stream just stops."""
    events = list(EVENTS[api](reply, 1))
    if api == "google":
        events[0]["candidates"][0]["finishReason"] = reason
    elif reason is None:
        del events[-1 if api == "responses" else -2 :]
    elif api == "chat":
        events[-2]["choices"][0]["finish_reason"] = reason
    elif api == "anthropic":
        events[-2]["delta"]["stop_reason"] = reason
    else:
        events[-1]["type"] = "response.incomplete"
        events[-1]["response"] |= {"status": "incomplete", "incomplete_details": {"reason": reason}}
    return answer(model_apis.as_stream(events))


def keys_sent(server):
    return {name: server.headers[name] for name in KEY_HEADERS if name in server.headers}


def test_a_tool_call_and_its_result_go_through(site, server, api):
    site.skill("notes", body="Lead with the gain.")
    server.script = [LOAD, "All done."]
    transcript = ask(site)
    assert (transcript.error, transcript.skills, transcript.text) == (None, ["notes"], "All done.")
    assert server.posted == [PATHS[api]] * 2
    assert "Lead with the gain." in json.dumps(server.requests[1])
    header = {"anthropic": {"X-Api-Key": KEY}, "google": {"X-Goog-Api-Key": KEY}}
    assert keys_sent(server) == header.get(api, {"Authorization": f"Bearer {KEY}"})


@pytest.mark.parametrize("reply", ["Half an ans", LOAD], ids=["text", "call"])
@pytest.mark.parametrize(
    ("reasons", "code"),
    [(TOO_LONG, "reply_cut_off"), ({}, "reply_cut_off"), (BLOCKED, "reply_blocked")],
    ids=["limit", "stopped", "blocked"],
)
def test_a_reply_that_is_not_whole_is_an_error(site, server, api, reply, reasons, code):
    site.skill("notes")
    server.script = [ending(api, reply, reasons.get(api))]
    transcript = ask(site)
    assert (transcript.error.code, transcript.skills) == (code, [])


@pytest.mark.parametrize(
    "reply",
    [
        "",
        answer(""),
        answer("<html>Sign in</html>", header="Content-Type: text/html"),
        answer("event: message_start\ndata: {not json\n\n"),
        answer("event: message_start\ndata: {}\n\n"),
        answer("event: message_start\ndata: [1]\n\n"),
        answer('data: {"choices": [{"delta": 5}], "candidates": 5, "type": 5}\n\n'),
        answer(f'event: error\ndata: {{"type": "error", "error": {{"message": "{KEY}"}}}}\n\n'),
    ],
    ids=["silent", "no body", "html", "not json", "no fields", "a list", "wrong types", "error"],
)
def test_a_malformed_reply_is_an_error(site, server, api, reply):
    server.script = [reply] * 3
    error = ask(site).error
    assert error.code in ("reply_malformed", "model_failed")
    assert KEY not in error.message


@pytest.mark.parametrize(
    ("event", "code"),
    [
        ({"promptFeedback": {"blockReason": "SAFETY"}}, "reply_blocked"),
        ({"candidates": [{"finishReason": "MALFORMED_FUNCTION_CALL"}]}, "reply_malformed"),
    ],
)
def test_googles_own_refusals(site, server, event, code):
    provide(site, server, "google")
    server.script = [answer(model_apis.as_stream([event]))]
    assert ask(site).error.code == code


def test_a_model_may_have_nothing_to_add_to_its_tools(site, server, api):
    server.script = [[("glob", {"pattern": "*"})], ""]
    assert ask(site).error is None


def test_the_command_exits_with_1_for_half_a_reply(site, model):
    model.script = [ending("chat", "Half an ans", "length")]
    done = site.run("run", "go")
    assert (done.returncode, done.stdout) == (1, "Half an ans\n")
    assert done.stderr.startswith("error: the reply of local/m was cut off at the model's limit")


def test_a_busy_server_is_asked_again(site, server, api):
    server.script = [429, 503, "At last."]
    assert ask(site).text == "At last."


def test_a_refusal_is_final_and_quotes_no_key(site, server, api):
    server.script = [401]
    error = ask(site).error
    assert (error.code, len(server.requests)) == ("key_refused", 1)
    assert error.message == "the request to corp/m failed: HTTP 401: bad: ..."


def test_a_redirect_does_not_take_the_key_elsewhere(site, server, api, tmp_path):
    with Loopback(tmp_path) as other:
        server.script = [answer("", 307, f"Location: {other.url}{PATHS[api]}")] * 3
        assert ask(site).error
    assert other.posted == []


@pytest.mark.parametrize("scheme", ["http", "socks5"])
def test_a_model_on_loopback_is_not_reached_through_a_proxy(
    site, server, api, scheme, tmp_path, monkeypatch
):
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    with Loopback(tmp_path) as proxy:
        for name in ("http_proxy", "https_proxy", "all_proxy"):
            monkeypatch.setenv(name, proxy.url.replace("http", scheme))
        assert ask(site).error is None
    assert (proxy.posted, server.posted) == ([], [PATHS[api]])


def test_a_certificate_that_is_not_trusted_is_named(site, api, tmp_path):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(context)
    with Loopback(tmp_path, tls=context) as secure:
        provide(site, secure, api)
        assert "TLS failed" in str(ask(site).error)


@pytest.mark.parametrize("own_key", [KEY, None])
def test_nothing_of_another_providers_is_sent(site, server, api, own_key, monkeypatch):
    provide(site, server, api, apiKey=own_key)
    names = "OPENAI_API_KEY OPENAI_ORG_ID OPENAI_PROJECT_ID ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN"
    others = dict.fromkeys([*names.split(), "GOOGLE_API_KEY"], "FOREIGN")
    for name in ("OPENAI_CUSTOM_HEADERS", "ANTHROPIC_CUSTOM_HEADERS"):
        others[name] = "authorization: Bearer FOREIGN\nX-Gateway: FOREIGN"
    for name, value in others.items():
        monkeypatch.setenv(name, value)
    site.env |= others
    assert ask(site).error is None
    assert "FOREIGN" not in str(server.headers)


def test_a_header_of_the_configs_wins_and_is_not_quoted(site, server):
    provide(site, server, "anthropic", apiKey="unused", headers={"authorization": f"Bearer {KEY}"})
    server.script = [400]
    assert KEY not in ask(site).error.message
    assert server.headers.get_all("Authorization") == [f"Bearer {KEY}"]


def test_a_stand_in_for_openai_may_have_only_the_chat_api(site, server):
    site.env |= {"OPENAI_BASE_URL": f"{server.url}/v1", "OPENAI_API_KEY": KEY}
    server.script = [404, [("glob", {"pattern": "*"})]]
    assert ask(site, "openai/m").error is None
    assert server.posted == [PATHS["responses"], PATHS["chat"], PATHS["chat"]]


def test_a_retired_model_prints_no_python_warning(site, server):
    site.env |= {"ANTHROPIC_BASE_URL": server.url, "ANTHROPIC_API_KEY": KEY}
    done = site.run("run", "go", "--trust", "--model", "anthropic/claude-sonnet-4-5")
    assert (done.stdout, done.stderr) == ("done\n", "")


def essentials(server):
    """The parts of the last request in which the runner follows the host."""
    request = server.requests[-1]
    found = {"path": server.posted[-1], "keys": keys_sent(server), "store": request.get("store")}
    if "messages" in request:
        found["limit"] = request["max_tokens"]
        last_blocks = (request["system"][-1], request["messages"][-1]["content"][-1])
        found["cached"] = [block["cache_control"]["type"] for block in last_blocks]
    return found


ANTHROPIC = {"path": PATHS["anthropic"], "keys": {"X-Api-Key": KEY}, "store": None}
ANTHROPIC |= {"limit": 32_000, "cached": ["ephemeral", "ephemeral"]}
BEARER = {"keys": {"Authorization": f"Bearer {KEY}"}}
AS_THE_HOST = pytest.mark.parametrize(
    ("name", "output", "options", "expected"),
    [
        ("anthropic", None, {}, ANTHROPIC),
        ("anthropic", 8_000, {}, ANTHROPIC | {"limit": 8_000}),
        ("anthropic", 64_000, {"apiKey": None, "authToken": KEY}, ANTHROPIC | BEARER),
        ("responses", None, {}, {"path": PATHS["responses"], "store": False, **BEARER}),
    ],
)


def prepare(site, server, name, output, options):
    entry = {"limit": {"context": 200_000, "output": output}} if output else {}
    provide(site, server, name, entry, **options)
    site.skill("notes")
    server.script = [LOAD]


@AS_THE_HOST
def test_the_runner_sends_what_the_host_sends(site, server, name, output, options, expected):
    prepare(site, server, name, output, options)
    assert ask(site).error is None
    assert essentials(server) == expected


@pytest.mark.hosts
@AS_THE_HOST
def test_what_the_real_host_sends(site, server, name, output, options, expected):
    prepare(site, server, name, output, options)
    command = [installed("opencode-v1"), "run", "--title=t", "go"]
    env = host_environment(site, server)
    subprocess.run(command, cwd=site.cwd, env=env, input=b"", timeout=120, check=True)
    assert (len(server.requests), essentials(server)) == (2, expected)
