import gzip
import json
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from urllib.error import HTTPError

import pytest

from skillyard.hosts.shared.measuring.launch import wait_up_to
from skillyard.hosts.shared.measuring.request import Request
from skillyard.hosts.shared.measuring.stand_in import past_proxies, stand_in

TOOL = {"name": "look", "description": "Looks.", "parameters": {"type": "object"}}
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def status_of(model, body):
    request = urllib.request.Request(f"{model.url}/v1?key=a-secret", body, {"x-key": "a-secret"})
    with pytest.raises(HTTPError) as refusal:
        DIRECT.open(request, timeout=60)
    with refusal.value:
        return refusal.value.code


def chat(text, tools):
    return json.dumps({"messages": [{"role": "user", "content": text}], "tools": tools}).encode()


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_only_the_conversations_own_request_is_kept_and_it_waits(pack, capfd):
    with ThreadPoolExecutor() as pool, stand_in() as model:
        title = chat(model.prompt, [])
        from_a_hook = chat(f'Judge {{"prompt": "{model.prompt}"}}', [TOOL])
        others = [title, from_a_hook, b"{half", b"[]"]
        assert [status_of(model, pack(body)) for body in others] == [400] * 4
        assert model.request is None
        waiting = pool.submit(status_of, model, pack(chat(f"Context.\n{model.prompt}", [TOOL])))
        wait_up_to(60, lambda: model.request is not None)
        assert model.request.texts == [f"Context.\n{model.prompt}"]
        assert not waiting.done()
    assert "a-secret" not in repr(vars(model.request)) + "".join(capfd.readouterr())


@pytest.mark.parametrize(
    "body",
    [
        {"system": [{"type": "text", "text": "né"}], "messages": ["hi"], "tools": [TOOL]},
        {"instructions": "né", "input": [{"tools": [TOOL]}, {"id": "m1", "content": "hi"}]},
        {
            "systemInstruction": {"parts": [{"text": "né"}]},
            "contents": [{"role": "user", "parts": [{"text": "hi"}]}],
            "tools": [{"functionDeclarations": [TOOL]}],
        },
    ],
)
def test_each_api_gives_the_same_size(body):
    request = Request(body | {"model": "not read", "metadata": {"user": "not read"}})
    tool = len(json.dumps(TOOL, separators=(",", ":")))
    assert request.size == (4 + tool, 5 + tool)
    assert [tool.name for tool in request.tools] == ["look"]


@pytest.mark.parametrize(
    ("variables", "exempt"),
    [({}, "127.0.0.1"), ({"NO_PROXY": "a.test"}, "a.test,127.0.0.1"), ({"no_proxy": "*"}, "*")],
)
def test_the_users_exemptions_from_a_proxy_stay(variables, exempt):
    assert past_proxies(variables) == {"NO_PROXY": exempt, "no_proxy": exempt}
