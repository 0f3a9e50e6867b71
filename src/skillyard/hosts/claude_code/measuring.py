"""Starts the real Claude Code against a stand-in model."""

import json
import os
import re
from collections.abc import Mapping

from skillyard.core.config.reader import ConfigReader
from skillyard.hosts.claude_code.attribution import attribute, has_code
from skillyard.hosts.claude_code.config import Config
from skillyard.hosts.claude_code.layout import Layout, slug
from skillyard.hosts.shared.headless import Rows
from skillyard.hosts.shared.lenient_json import as_object
from skillyard.hosts.shared.measuring.launch import Launch, launch, refusal
from skillyard.hosts.shared.measuring.mirror import carry, mirror, without_folder
from skillyard.hosts.shared.measuring.request import Request
from skillyard.hosts.shared.measuring.stand_in import past_proxies
from skillyard.records.measuring import Probe, Reading
from skillyard.system.environment import Environment
from skillyard.system.writing import replace_file

_OPTIONS = "--output-format=stream-json --verbose --include-hook-events --no-session-persistence"
_PROVIDERS = "BEDROCK VERTEX FOUNDRY MANTLE GATEWAY GATEWAY_AUTH ANTHROPIC_AWS"
_PROVIDER_SWITCHES = [
    f"CLAUDE_CODE_USE_{name}" for name in [*_PROVIDERS.split(), "ANTHROPIC_GOOGLE_CLOUD"]
]
_ROUTE = r"ANTHROPIC_(?!\w*MODEL|BETAS)\w+"  # ANTHROPIC_BASE_URL, but not ANTHROPIC_MODEL
_LOGIN = r"CLAUDE_CODE_(?:OAUTH_\w+|HOST_\w+|\w+_FILE_DESCRIPTOR|API_BASE_URL)"
_PROXY = r"(?i)(?:CLAUDE_CODE_)?(?:HTTPS?|ALL|NO)_PROXY"
# The login, and what the host writes in every session.
_LEFT_OUT = """.credentials.json history.jsonl backups cache debug file-history ide paste-cache
    plans plugins projects session-env sessions shell-snapshots statsig tasks telemetry todos"""
_KEPT_OF_PLUGINS = ["plugins/*.json", "plugins/data", "plugins/marketplaces"]


def measure(probe: Probe, environment: Environment) -> Reading:
    config = Config(ConfigReader(environment), Layout(environment))
    _require_unmanaged(config)
    with launch(probe) as host:
        request = _ask(probe, host, config, is_bare=False)
        rows = host.rows()
        log = host.log("log", "[API REQUEST]")
    control = None
    # A module can change any part of a request, so a run without it shows what it changed.
    if any(map(has_code, probe.items)):
        with launch(probe) as host:
            control = _ask(probe, host, config, is_bare=True)
    return attribute(probe.items, request, rows, log, control)


def _ask(probe: Probe, host: Launch, config: Config, *, is_bare: bool) -> Request:
    host.read_failure = _failure
    inherited = _inherited(config)
    own = _own_variables(probe, host, inherited) | _own_folders(config.layout, host)
    # A settings file's `env` beats the process's variables, and this file beats the others.
    blanked = dict.fromkeys(filter(_is_routing, _configured(config)), "")
    settings: dict[str, object] = {"env": blanked | own}
    words = ["-p", host.model.prompt, *_OPTIONS.split()]
    words += [f"--settings={host.path('settings.json')}", f"--debug-file={host.path('log')}"]
    if is_bare:
        settings["disableAllHooks"] = True
        words.append("--strict-mcp-config")
    replace_file(host.path("settings.json"), json.dumps(settings).encode(), durable=False)
    kept = {name: value for name, value in inherited.items() if not _is_routing(name)}
    host.start(words, config.layout.environment.cwd, kept | own)
    host.end_input()
    return host.request()


def _is_routing(name: str) -> bool:
    """Whether a variable has a say in where a request goes, or in whose name."""
    return name in _PROVIDER_SWITCHES or bool(re.fullmatch(f"{_ROUTE}|{_LOGIN}", name))


def _require_unmanaged(config: Config) -> None:
    """Managed settings beat all that a caller can set."""
    for layer in config.layers:
        for name, _, place in layer.settings.section("env").entries():
            is_managed = place.path == config.layout.managed_settings
            if is_managed and (_is_routing(name) or re.fullmatch(_PROXY, name)):
                raise refusal(f"{place} sets {name}", "measure on a machine without that setting")


def _configured(config: Config) -> dict[str, str]:
    variables = as_object(config.layout.state.get("env")) | config.settings.section("env")
    return {name: str(value) for name, value in variables.items()}


def _inherited(config: Config) -> dict[str, str]:
    """The host is told to take no route from its settings, and then takes no model either."""
    wanted = r"ANTHROPIC_\w+|ENABLE_TOOL_SEARCH|(?i:NO_PROXY)"
    configured = {n: v for n, v in _configured(config).items() if re.fullmatch(wanted, n)}
    return {**config.layout.environment.variables, **configured}


def _own_variables(probe: Probe, host: Launch, inherited: Mapping[str, str]) -> dict[str, str]:
    wait = str(int(probe.server_seconds * 1000))
    return {
        **past_proxies(inherited),
        "ANTHROPIC_BASE_URL": host.model.url,
        "ANTHROPIC_API_KEY": "unused",
        "CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST": "1",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL": "1",
        "CLAUDE_CODE_ENABLE_TELEMETRY": "0",
        # By default, a server that takes two seconds joins only a later request.
        "CLAUDE_CODE_MCP_STARTUP_WAIT_MS": wait,
    }


def _own_folders(layout: Layout, host: Launch) -> dict[str, str]:
    memory = os.path.join("projects", slug(layout.top), "memory")
    folder = mirror(
        layout.user_folder,
        host.path("config"),
        left_out=[*_LEFT_OUT.split(), ".claude.json*"],
        kept=[*_KEPT_OF_PLUGINS, memory],
    )
    carry(layout.state_file, os.path.join(folder, ".claude.json"))
    logs = without_folder(layout.environment, "CACHE", "claude-cli-nodejs", host.folder)
    return {"CLAUDE_CONFIG_DIR": folder, **logs}


def _failure(rows: Rows) -> object:
    """The turn cannot end in any good way, since the stand-in never answers."""
    ends = (row for row in rows if row.get("type") == "result")
    return next((row.get("result") or "the turn ended before any request" for row in ends), None)
