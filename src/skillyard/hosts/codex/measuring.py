"""Starts the real Codex against a stand-in model. Only its app server says what each hook added."""

import json
import os
from collections.abc import Mapping
from typing import Any

from skillyard.core.config.reader import ConfigReader
from skillyard.hosts.codex.attribution import attribute
from skillyard.hosts.codex.config import Config
from skillyard.hosts.codex.hook_trust import first_seen_hash
from skillyard.hosts.shared.headless import Rows
from skillyard.hosts.shared.lenient_json import as_object
from skillyard.hosts.shared.measuring.launch import Launch, launch, refusal, wait_up_to
from skillyard.hosts.shared.measuring.mirror import mirror
from skillyard.hosts.shared.measuring.stand_in import past_proxies
from skillyard.records.measuring import Probe, Reading
from skillyard.system.environment import Environment

# The logins, and what the host writes in every session.
_LEFT_OUT = """auth.json .credentials.json secrets history.jsonl session_index.jsonl *.sqlite* .tmp
    app-server-* archived_sessions cache log plugins sessions shell_snapshots skills tmp worktrees
    *-locks .hook-trust"""
_REPORT_SECONDS = 2


def measure(probe: Probe, environment: Environment) -> Reading:
    config = Config(ConfigReader(environment))
    with launch(probe) as host:
        host.read_failure = _failure
        home = _make_home(config, host.path("home"))
        # A name that no config has, so that nothing is merged into this provider.
        provider = f"skillyard-{os.urandom(4).hex()}"
        settings = _settings(probe, host, provider) | {"hooks.state": _hook_state(config, home)}
        words = [f"--config={key}={_toml(value)}" for key, value in settings.items()]
        variables = {**environment.variables, "CODEX_HOME": home}
        host.start([*words, "app-server"], environment.cwd, variables)
        hooks = _begin_turn(host, provider, environment.cwd)
        request = host.request()
        wait_up_to(_REPORT_SECONDS, lambda: _has_reported(host.rows()))
        return attribute(probe.items, request, host.rows(), hooks)


def _make_home(config: Config, home: str) -> str:
    mirror(
        config.home,
        home,
        left_out=_LEFT_OUT.split(),
        kept=["skills/*", "plugins/data"],
        copied=["plugins/cache", "memories"],
    )
    # This file beats the process's variables, and could send the request through a proxy.
    with open(os.path.join(home, ".env"), "a", encoding="utf-8") as file:
        for name, exempt in past_proxies({}).items():
            file.write(f'\n{name}="${{{name}}},{exempt}"\n')
    return home


def _settings(probe: Probe, host: Launch, provider: str) -> dict[str, object]:
    return {
        "model_provider": provider,
        f"model_providers.{provider}": {"name": "stand-in", "base_url": f"{host.model.url}/v1"},
        # By default, a server that takes a second joins only a later request.
        "mcp_optional_startup_grace_ms": int(probe.server_seconds * 1000),
        "sqlite_home": host.path("home"),
        "log_dir": host.path("log"),
        "cli_auth_credentials_store": "file",
        "analytics.enabled": False,
        "check_for_update_on_startup": False,
    }


def _hook_state(config: Config, home: str) -> dict[str, object]:
    """The user's trust in hooks. Codex ties it to paths, and those are now in another folder."""
    state = {}
    for key, entry in config.own.section("hooks").section("state").items():
        folder, name = os.path.split(key)
        if folder and os.path.realpath(folder) == os.path.realpath(config.home):
            state[os.path.join(home, name)] = entry
        elif seen := first_seen_hash(key.partition(":")[0], config):
            # Without this, a plugin that has changed since its approval would run.
            state[key] = {"trusted_content_hash": seen, **as_object(entry)}
    return state


def _toml(value: object) -> str:
    if isinstance(value, Mapping):
        pairs = (f"{_toml(key)}={_toml(entry)}" for key, entry in value.items())
        return f"{{{','.join(pairs)}}}"
    return json.dumps(value, ensure_ascii=False, default=str)


def _begin_turn(host: Launch, provider: str, cwd: str) -> Rows:
    """Send the prompt, if the host took our provider. Gives the hooks that it knows."""
    _ask(host, "initialize", {"clientInfo": {"name": "skillyard", "version": "1"}})
    if _ask(host, "config/read", {"cwd": cwd})["config"].get("model_provider") != provider:
        cause = "a managed config sets `model_provider`"
        raise refusal(cause, "measure on a machine without that setting")
    hooks: Rows = _ask(host, "hooks/list", {"cwds": [cwd]})["data"][0]["hooks"]
    thread = _ask(host, "thread/start", {"ephemeral": True, "modelProvider": provider})["thread"]
    prompt = [{"type": "text", "text": host.model.prompt}]
    _ask(host, "turn/start", {"threadId": thread["id"], "input": prompt})
    return hooks


def _ask(host: Launch, method: str, params: Mapping[str, object]) -> Any:
    def answers() -> Rows:
        return [row for row in host.rows() if row.get("id") == method and "result" in row]

    host.send({"id": method, "method": method, "params": params})
    return host.wait(answers)[0]["result"]


def _has_reported(rows: Rows) -> bool:
    """The request can arrive before the reports of what led up to it."""
    methods = [row.get("method") for row in rows]
    are_hooks_done = methods.count("hook/started") == methods.count("hook/completed")
    return are_hooks_done and "item/completed" in methods


def _failure(rows: Rows) -> object:
    for row in rows:
        if "id" in row and "error" in row:
            return row["error"].get("message")
        if row.get("method") == "turn/completed":
            error = row["params"]["turn"].get("error") or {}
            return error.get("message", "the turn ended before any request")
    return None
