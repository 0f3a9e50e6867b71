"""What driving either OpenCode version takes: its environment, its server and its requests."""

import base64
import json
import os
import re
import shutil
import signal
import subprocess
import time
import urllib.error
import urllib.request
from contextlib import contextmanager, suppress

from tests.hosts.install import installed
from tests.support.loopback import text_of

TIMEOUT = 120
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))
_OFF = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS", "SHARE")


class HostError(RuntimeError):
    """The host failed. The message holds what it said."""


def host_environment(site, server):
    """The mock model comes from a model list, which leaves every config layer to the test."""
    scratch = site.root.with_name(f"{site.root.name}-scratch")
    scratch.mkdir(exist_ok=True)
    model = {"id": "mock", "name": "mock", "release_date": "2025-01-01", "tool_call": True}
    model |= dict.fromkeys(["attachment", "reasoning", "temperature"], False)
    model["limit"] = {"context": 2_000_000, "output": 4_000}
    provider = {"id": "mock", "name": "mock", "env": ["MOCK_API_KEY"], "api": f"{server.url}/v1"}
    provider |= {"npm": "@ai-sdk/openai-compatible", "models": {"mock": model}}
    (scratch / "models.json").write_text(json.dumps({"mock": provider}))
    tools = (os.path.dirname(shutil.which(tool)) for tool in ("git", "rg"))
    return {
        "TMPDIR": str(scratch),
        "MOCK_API_KEY": "unused",
        "npm_config_offline": "true",
        "OPENCODE_MODELS_PATH": str(scratch / "models.json"),
        "OPENCODE_DB": ":memory:",
        "OPENCODE_PASSWORD": "test",
        **{f"OPENCODE_DISABLE_{name}": "1" for name in _OFF},
        **site.env,
        "PATH": os.pathsep.join([site.env["PATH"], *tools]),
    }


def wait_for(probe, what):
    deadline = time.monotonic() + TIMEOUT
    while not (found := probe()):
        if time.monotonic() > deadline:
            raise HostError(f"gave up waiting for {what}")
        time.sleep(0.05)
    return found


class OpenCode:
    """A private `opencode serve` in a site, talking to the scripted model."""

    def __init__(self, site, server, address):
        self.site, self.server, self.address = site, server, address

    @classmethod
    @contextmanager
    def running(cls, site, server):
        env = host_environment(site, server)
        log = site.path(f"{env['TMPDIR']}/host.log")
        command = [installed(site.host), "serve", "--hostname=127.0.0.1", *cls.serve_options()]
        with log.open("wb") as output:
            streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
            process = subprocess.Popen(
                command, cwd=site.cwd, env=env, start_new_session=True, **streams
            )

        def address():
            if process.poll() is not None:
                raise HostError(log.read_text(errors="replace"))
            return re.search(r"listening on (http://\S+)", log.read_text(errors="replace"))

        try:
            host = cls(site, server, wait_for(address, "the server")[1])
            host.log = log
            yield host
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def request(self, path, body=None):
        token = base64.b64encode(b"opencode:test").decode()
        headers = {"Content-Type": "application/json", "Authorization": f"Basic {token}"}
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(self.address + path, data, headers)
        try:
            with _DIRECT.open(request, timeout=TIMEOUT) as response:
                return json.loads(response.read() or "null")
        except urllib.error.HTTPError as error:
            raise HostError(f"{path}: {error.read().decode()}") from None

    def system_prompt(self, agent="build"):
        self.turn(agent)
        return "\n".join(self.server.sent("system"))

    def first_request(self, agent="build"):
        """All the text of a new conversation's first request: its messages and its tools."""
        self.turn(agent)
        request = self.server.requests[0]
        tools = [tool["function"] for tool in request.get("tools", [])]
        described = (
            f"{t['name']}\n{t['description']}\n{json.dumps(t['parameters'])}" for t in tools
        )
        return "\n".join([*map(text_of, request["messages"]), *described])

    def subagents(self, agent="build"):
        """The subagents that this agent is told of."""
        self.turn(agent)
        tools = {t["function"]["name"]: t["function"] for t in self.server.requests[0]["tools"]}
        description = tools.get(self.DELEGATE, {}).get("description", "")
        _, *listed = re.split(r"\nAvailable (?:agent types|subagents).*", description)
        return re.findall(r"(?m)^- (.+?): ", "".join(listed))

    def instructions(self):
        return re.findall(r"(?m)^Instructions from: (.+)$", self.system_prompt())

    def catalog(self, agent):
        shown = re.findall(rf"<skill>\s*<{self.ID}>(.*?)</{self.ID}>", self.system_prompt(agent))
        own = self.skills()
        return [id for id in shown if id in own]

    def effects(self, agent):
        """Each effect is read off a real call of the skill tool."""
        if not (ids := list(self.skills())):
            return {}
        asked = self.turn(agent, [("skill", {self.ID: id}) for id in ids])
        loaded = [result.startswith("<skill_content") for result in self.server.sent("tool")]
        return {
            id: "deny" if not did_load else "ask" if id in asked else "allow"
            for id, did_load in zip(ids, loaded, strict=True)
        }
