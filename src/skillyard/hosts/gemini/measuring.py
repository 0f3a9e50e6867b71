"""Starts the real Gemini CLI against a stand-in model."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from skillyard.core.config.plain_json import read_settings
from skillyard.core.config.reader import ConfigReader
from skillyard.errors import SkillyardError
from skillyard.formats.tree import Map
from skillyard.hosts.gemini import layout
from skillyard.hosts.gemini.attribution import attribute
from skillyard.hosts.gemini.config import UNTRUSTED, Config
from skillyard.hosts.shared.headless import Rows
from skillyard.hosts.shared.lenient_json import as_object
from skillyard.hosts.shared.measuring.launch import Launch, launch, refusal
from skillyard.hosts.shared.measuring.mirror import carry, mirror
from skillyard.records.measuring import Probe, Reading
from skillyard.system.environment import Environment
from skillyard.system.writing import replace_file

_BY_KEY = "gemini-api-key"
# The logins, and what the host writes in every session.
_LEFT_OUT = "*creds*.json *credentials.json *tokens*.json settings.json history policies tmp"
# Without a terminal, the host leaves out each tool that it would have to ask about.
_POLICY = """
[[rule]]
mcpName = "*"
toolName = "*"
decision = "allow"
priority = 0

[[rule]]
toolName = [
  "run_shell_command", "list_background_processes", "read_background_output",
  "write_file", "replace", "write_todos", "web_fetch", "activate_skill",
]
decision = "allow"
priority = 0
"""


def measure(probe: Probe, environment: Environment) -> Reading:
    with started(probe, environment) as host:
        request = host.request()
        return attribute(probe.items, request, host.log("log", '"role": "main"'))


@contextmanager
def started(probe: Probe, environment: Environment) -> Iterator[Launch]:
    """The host, on its way to its first request."""
    config = Config(ConfigReader(environment))
    _require_sign_in_by_key(config)
    if not config.is_trusted:
        problem = f"nothing was measured: {UNTRUSTED}, and will not start in it without a terminal"
        raise SkillyardError(problem, code="cannot_measure", help="run `gemini` here, and trust it")
    with launch(probe) as host:
        host.read_failure = _failure
        _make_home(probe, config, host.path("home"))
        words = [f"--prompt={host.model.prompt}", "--output-format=stream-json"]
        host.start(words, environment.cwd, {**environment.variables, **_own_variables(host)})
        host.end_input()
        yield host


def _require_sign_in_by_key(config: Config) -> None:
    """Only the user's own settings can be replaced. A Google login ignores the base URL."""
    environment = config.environment
    paths = [layout.system_settings(environment), layout.project_settings(environment)]
    for path in paths:
        auth = _read(config, path).section("security").section("auth")
        for key in ("selectedType", "enforcedType"):
            if auth.get(key) and auth[key] != _BY_KEY:
                help = "move that line to your own settings, or measure in another folder"
                raise refusal(f"{auth.place(key)} sets the way to sign in", help)


def _read(config: Config, path: str) -> Map:
    return read_settings(config.reader, path, None, comments=True)


def _make_home(probe: Probe, config: Config, home: str) -> None:
    environment = config.environment
    folder = mirror(
        config.home,
        os.path.join(home, ".gemini"),
        left_out=_LEFT_OUT.split(),
        kept=["tmp/*/.project_root", "tmp/*/memory", "policies/*"],
    )
    for name in (".agents", ".env"):
        carry(layout.user_folder(environment, name), os.path.join(home, name))
    settings = _settings(probe, _read(config, layout.user_settings(environment)))
    files = {"settings.json": json.dumps(settings), "policies/skillyard-measure.toml": _POLICY}
    for name, text in files.items():
        replace_file(os.path.join(folder, name), text.encode(), durable=False)


def _settings(probe: Probe, own: Map) -> dict[str, Any]:
    def changed(section: str, **values: object) -> dict[str, Any]:
        return {section: {**own.section(section), **values}}

    # By default, the host waits ten minutes for a server.
    wait = {"timeout": int(probe.server_seconds * 1000)}
    servers = {name: as_object(entry) | wait for name, entry in own.section("mcpServers").items()}
    return {
        **own,
        **changed("security", auth={"selectedType": _BY_KEY}),
        **changed("privacy", usageStatisticsEnabled=False),
        **changed("experimental", gemmaModelRouter={"enabled": False}),
        "mcpServers": servers,
    }


def _own_variables(host: Launch) -> dict[str, str]:
    return {
        "GEMINI_CLI_HOME": host.path("home"),
        "GOOGLE_GEMINI_BASE_URL": host.model.url,
        "GEMINI_API_KEY": "unused",
        # Set, and not removed, since a `.env` file fills in whatever is missing.
        "GOOGLE_API_KEY": "",
        "GOOGLE_GENAI_USE_VERTEXAI": "false",
        # A sandbox has a loopback of its own.
        "GEMINI_SANDBOX": "false",
        "GEMINI_CLI_NO_RELAUNCH": "true",
        # Only this log says what each hook printed.
        "GEMINI_TELEMETRY_ENABLED": "true",
        "GEMINI_TELEMETRY_TARGET": "local",
        "GEMINI_TELEMETRY_OUTFILE": host.path("log"),
        "GEMINI_TELEMETRY_LOG_PROMPTS": "true",
    }


def _failure(rows: Rows) -> object:
    for row in rows:
        if row.get("type") == "result":
            return row.get("error", {}).get("message", "the turn ended before any request")
    return None
