"""Gives the real OpenCode one prompt, headless, and reads what it did."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from skillyard.core.permissions import is_about
from skillyard.hosts.shared.headless import Rows, model_option, watch
from skillyard.records.rules import Effect, Rule
from skillyard.records.running import HostRun
from skillyard.records.transcript import LOOKING, Event, Transcript
from skillyard.system.environment import Environment

_CONTENT = "OPENCODE_CONFIG_CONTENT"
_SIGNS_OF_ASKING = ("rejected permission", "declined", "needs approval", "cannot ask")


def drive(
    host_run: HostRun, environment: Environment, shell_action: str, options: Sequence[str] = ()
) -> Transcript:
    config = json.loads(environment.variables.get(_CONTENT) or "{}")
    agent = config.setdefault("agent", {}).setdefault(host_run.agent, {})
    agent["permission"] = _extra_rules(host_run, shell_action)
    command = [host_run.program, "run", *options, "--format=json", "--title=skillyard test"]
    command += [f"--agent={host_run.agent}", *model_option(host_run)]
    if host_run.approves:
        command.append("--auto")
    environment = environment.with_variables({_CONTENT: json.dumps(config)})
    return watch(host_run, command, environment, _events, _failure)


def _extra_rules(host_run: HostRun, shell_action: str) -> dict[str, dict[str, Effect]]:
    """Rules to put last, so that the host may do no more than Skillyard's own runner would.

    Each key ends in ` *`: it then means the same action, and cannot merge into an earlier key.
    """
    if host_run.is_read_only:
        actions = ("skill", *LOOKING)
        looking = {f"{a} *": _repeated(host_run.rules, a, otherwise="deny") for a in actions}
        return {"**": {"*": "deny"}, **looking}
    # A built-in allow does not let a model act unasked.
    binding = [rule for rule in host_run.rules if rule.path or rule.effect == "deny"]
    return {f"{a} *": _repeated(binding, a, otherwise="ask") for a in (shell_action, "edit")}


def _repeated(rules: Iterable[Rule], action: str, otherwise: Effect) -> dict[str, Effect]:
    patterns = {"*": otherwise}
    for rule in rules:
        if is_about(rule, action):
            patterns.pop(rule.pattern, None)  # So that it moves to the end.
            is_load_to_ask = action == "skill" and rule.effect == "ask"
            patterns[rule.pattern] = "allow" if is_load_to_ask else rule.effect
    return patterns


def _events(host_run: HostRun, rows: Rows) -> Iterator[Event]:
    for row in rows:
        part = row.get("part", {})
        if row.get("type") == "text":
            yield Event("text", host_run.agent, part.get("text", ""))
        elif row.get("type") == "tool_use":
            yield _tool_event(host_run, part)


def _tool_event(host_run: HostRun, part: dict[str, Any]) -> Event:
    state = part["state"]
    tool = "bash" if part["tool"] == "shell" else part["tool"]
    arguments = {_our_name(tool, key): value for key, value in state.get("input", {}).items()}
    text = str(state.get("output") or state.get("error") or "")
    if state["status"] == "completed":
        error = None
    elif any(sign in text.lower() for sign in _SIGNS_OF_ASKING):
        error = "approval_required"
    else:
        error = "failed"
    return Event("tool", host_run.agent, text, tool, arguments, error)


def _our_name(tool: str, argument: str) -> str:
    """v2 names some arguments otherwise."""
    if tool == "skill":
        return "name" if argument == "id" else argument
    return "filePath" if argument == "path" and tool not in ("glob", "grep") else argument


def _failure(rows: Rows) -> object:
    for row in rows:
        if row.get("type") == "error":
            error = row["error"]
            return error.get("message") or error.get("data", {}).get("message") or error.get("name")
    return None
