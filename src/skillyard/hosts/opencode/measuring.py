"""Starts either OpenCode version against a stand-in model."""

import base64
import json
import re
import urllib.request
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from http.client import HTTPException
from threading import Thread
from typing import Any, NamedTuple

from skillyard.core.config.document import parse_plain
from skillyard.errors import SkillyardError
from skillyard.hosts.opencode.asking import private
from skillyard.hosts.opencode.attribution import FirstRequest, attribute, needs_control
from skillyard.hosts.shared.lenient_json import as_object, json_object
from skillyard.hosts.shared.measuring.launch import Launch, launch
from skillyard.hosts.shared.measuring.mirror import without_folder
from skillyard.records.measuring import Probe, Reading
from skillyard.system.environment import Environment

PROVIDER = "skillyard-stand-in"
_CONTENT = "OPENCODE_CONFIG_CONTENT"
_LISTENING = r"listening on (http://127\.0\.0\.1:\d+)\s"
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Server(NamedTuple):
    """A private server of the host. `model` is the id of the user's model, at our provider."""

    host: Launch
    url: str
    password: str
    cwd: str
    model: str

    def ask(self, route: str, body: object = None) -> Any:
        token = base64.b64encode(f"opencode:{self.password}".encode()).decode()
        headers = {"Content-Type": "application/json", "Authorization": f"Basic {token}"}
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(self.url + route, data, headers)
        try:
            with _DIRECT.open(request, timeout=self.host.seconds_left) as response:
                return json.loads(response.read() or "null")
        except TimeoutError:
            raise self.host.too_slow() from None
        except (OSError, HTTPException, ValueError) as error:
            raise self.host.failure(f"failed before it asked the model: {error}") from None

    def ask_aside(self, route: str, body: object) -> Thread:
        """Ask without waiting. The thread ends with the answer, or with any failure."""

        def ask() -> None:
            with suppress(SkillyardError):
                self.ask(route, body)

        thread = Thread(target=ask, daemon=True)
        thread.start()
        return thread


class Driver(NamedTuple):
    """What differs between the versions."""

    # Sends the prompt once all is loaded, and waits for the request.
    converse: Callable[[Server, Probe], FirstRequest]
    # The config and the variables that keep every plugin and server from starting.
    bare_config: Mapping[str, Any]
    bare_variables: Mapping[str, str] = {}


def measure_with(driver: Driver, probe: Probe, environment: Environment, product: str) -> Reading:
    """Plugin code can change any part of a request, so a run without it shows what it changed."""
    with _serving(probe, environment, product, {}) as server:
        first = driver.converse(server, probe)
    if not needs_control(probe.items, first.request):
        return attribute(probe, first, None)
    environment = environment.with_variables(driver.bare_variables)
    with _serving(probe, environment, product, driver.bare_config) as server:
        control = driver.converse(server, probe._replace(items=[]))
    return attribute(probe, first, control.request)


@contextmanager
def _serving(
    probe: Probe, environment: Environment, product: str, extra: Mapping[str, Any]
) -> Iterator[Server]:
    model = _model_id(probe, environment, product)
    # The conversation is given a title, so the host asks for none.
    with launch(probe, lambda request, prompt: prompt in request.text) as host:
        own = parse_plain(environment.variables.get(_CONTENT) or "{}", _CONTENT)
        config = _overlaid(_overlaid(own, _own_config(host, model)), extra)
        variables = {
            **private(environment).variables,
            # These hold the logins, the logs and the snapshots.
            **without_folder(environment, "DATA", product, host.folder),
            **without_folder(environment, "STATE", product, host.folder),
            "OPENCODE_DISABLE_SHARE": "1",
            "OPENCODE_SERVER_USERNAME": "opencode",
            _CONTENT: json.dumps(config),
        }
        password = variables["OPENCODE_SERVER_PASSWORD"] = variables["OPENCODE_PASSWORD"]
        host.start(["serve", "--hostname=127.0.0.1", "--port=0"], environment.cwd, variables)
        url = host.wait(lambda: re.search(_LISTENING, host.text()))[1]
        yield Server(host, url, password, environment.cwd, model)


def _model_id(probe: Probe, environment: Environment, product: str) -> str:
    """The host chooses its prompt and tools by this. With none configured, it takes the last."""
    if probe.model:
        return probe.model.partition("/")[2].partition("#")[0] or probe.model
    path = environment.xdg_folder("STATE", product, "model.json")
    files = environment.files
    recent = json_object(files.read(path)).get("recent") if files.is_file(path) else None
    last = as_object(recent[0]) if isinstance(recent, list) and recent else {}
    return str(last.get("modelID") or "unknown")


def _own_config(host: Launch, model: str) -> dict[str, Any]:
    """A provider of our own, since a login or a plugin can send a known one's requests anywhere."""
    options = {"baseURL": f"{host.model.url}/v1", "apiKey": "unused"}
    provider = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {model: {}}}
    return {
        "provider": {PROVIDER: provider},
        "enabled_providers": [PROVIDER],
        "model": f"{PROVIDER}/{model}",
        "small_model": f"{PROVIDER}/{model}",
        "share": "disabled",
        "snapshot": False,
    }


def _overlaid(lower: object, upper: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(as_object(lower))
    for key, value in upper.items():
        merged[key] = _overlaid(merged.get(key), value) if isinstance(value, dict) else value
    return merged
