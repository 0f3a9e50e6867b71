"""Starts the real Copilot CLI against a stand-in model, and gives its request to the items."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from skillyard.core.config.reader import ConfigReader
from skillyard.hosts.copilot import layout
from skillyard.hosts.copilot.config import Config
from skillyard.hosts.copilot.events import failure
from skillyard.hosts.shared.headless import Rows
from skillyard.hosts.shared.measuring.launch import Launch, launch
from skillyard.hosts.shared.measuring.ledger import FAILED, NEEDS_LOGIN, NOT_IN_TIME, Ledger
from skillyard.hosts.shared.measuring.mirror import carry, mirror
from skillyard.hosts.shared.measuring.request import Request
from skillyard.records.measuring import Probe, Reading
from skillyard.system.environment import Environment
from skillyard.system.writing import replace_file

# Nothing else is carried over, so no login and no other provider is within the host's reach.
_CARRIED = """agents copilot-instructions.md extensions hooks installed-plugins instructions
    lsp-config.json mcp-config.json"""
_CARRIED_STATE = ("installedPlugins", "trustedFolders")
_MODEL_SETTINGS = ("model", "modelProviderId", "planModel", "planModelProviderId", "effortLevel")
_UNSIZED = {"failed": FAILED, "needs-auth": NEEDS_LOGIN, "pending": NOT_IN_TIME}


def measure(probe: Probe, environment: Environment) -> Reading:
    with started(probe, environment) as host:
        request = host.request()
        ledger = Ledger(probe.items)
        _attribute_servers(ledger, request, host.rows())
        _attribute_hooks(ledger, request, host.model.prompt)
        return ledger.reading(request)


@contextmanager
def started(probe: Probe, environment: Environment) -> Iterator[Launch]:
    """The host, on its way to its first request."""
    with launch(probe) as host:
        host.read_failure = failure
        _make_home(Config(ConfigReader(environment)), host.path("home"))
        words = [f"--prompt={host.model.prompt}", "--output-format=json"]
        host.start(words, environment.cwd, _variables(environment.variables, host))
        host.end_input()
        yield host


def _make_home(config: Config, home: str) -> None:
    environment = config.environment
    for name in _CARRIED.split():
        carry(layout.user_path(environment, name), os.path.join(home, name))
    skills = mirror(layout.user_path(environment, "skills"), os.path.join(home, "skills"))
    if shared := layout.shared_skills(environment):
        # With a home of its own, the host leaves this folder out. The name sorts last, as it ranks.
        carry(shared, os.path.join(skills, "~shared"))
    contents = {
        "config.json": {key: config.state[key] for key in _CARRIED_STATE if key in config.state},
        "settings.json": {k: value for k, value in config.user.items() if k not in _MODEL_SETTINGS},
    }
    for name, content in contents.items():
        replace_file(os.path.join(home, name), json.dumps(content).encode(), durable=False)


def _variables(own: Mapping[str, str], host: Launch) -> dict[str, str]:
    return {
        **{name: value for name, value in own.items() if not name.startswith("COPILOT_PROVIDER")},
        "COPILOT_HOME": host.path("home"),
        "COPILOT_OFFLINE": "true",
        "COPILOT_AUTO_UPDATE": "false",
        "COPILOT_PROVIDER_BASE_URL": f"{host.model.url}/v1",
        "COPILOT_MODEL": "stand-in",
    }


def _attribute_servers(ledger: Ledger, request: Request, rows: Rows) -> None:
    for tool in request.tools:
        if owners := ledger.servers_of_tool(tool.name, _tool_prefix):
            ledger.add("mcp", owners, tool.text)
    ledger.settle(ledger.of_kind("mcp"))
    changes = (row["data"] for row in rows if row["type"] == "session.mcp_server_status_changed")
    last_status = {change["serverName"]: change["status"] for change in changes}
    for name, status in last_status.items():
        silent = [index for index in ledger.server(name) if not ledger.size(index).characters]
        if status in _UNSIZED:
            ledger.miss(silent, _UNSIZED[status])


def _tool_prefix(server: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]", "-", server) + "-"


def _attribute_hooks(ledger: Ledger, request: Request, prompt: str) -> None:
    """The host joins what the hooks of one event print, and does not say which printed what."""
    _, *messages = request.texts
    for text in messages:
        _, found, after_prompt = text.partition(prompt)
        event, added = ("userPromptSubmitted", after_prompt) if found else ("sessionStart", text)
        if owners := ledger.hooks(event, None):
            ledger.add("hook", owners, added)
    ledger.settle(ledger.of_kind("hook"))
