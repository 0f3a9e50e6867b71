"""Gives the real OpenCode one prompt, headless, and reads what it did."""

import json
from collections.abc import Callable, Iterator
from typing import Any

from skillyard.formats import wildcard
from skillyard.hosts.shared.headless import Rows, watch
from skillyard.records.control import HostRun
from skillyard.records.rules import Rule
from skillyard.records.transcript import LOOKING, Event, Transcript
from skillyard.system.environment import Environment


def extra_rules(host_run: HostRun, shell: str) -> dict[str, dict[str, str]]:
    """Rules to put last, so that the host may do no more than Skillyard's own runner would.

    Each key ends in ` *`: it then means the same action, and cannot merge into an earlier key.
    """
    rules = host_run.rules

    def repeated(action: str, is_kept: Callable[[Rule], bool], start: str) -> dict[str, str]:
        patterns = {"*": start}
        for rule in (r for r in rules if wildcard.matches(r.action, action) and is_kept(r)):
            patterns.pop(rule.pattern, None)
            patterns[rule.pattern] = (
                "allow" if action == "skill" and rule.effect == "ask" else rule.effect
            )
        return patterns

    if host_run.is_read_only:
        looking = {
            f"{action} *": repeated(action, lambda rule: True, "deny")
            for action in ("skill", *LOOKING)
        }
        return {"**": {"*": "deny"}, **looking}
    return {
        f"{action} *": repeated(action, lambda r: bool(r.path) or r.effect == "deny", "ask")
        for action in (shell, "edit")
    }


def drive(
    host_run: HostRun, environment: Environment, rules: Any, options: list[str]
) -> Transcript:
    config = json.loads(environment.variables.get("OPENCODE_CONFIG_CONTENT") or "{}")
    config.setdefault("agent", {}).setdefault(host_run.agent, {})["permission"] = rules
    variables = {
        **environment.variables,
        "OPENCODE_CONFIG_CONTENT": json.dumps(config),
    }
    command = [
        host_run.program,
        "run",
        *options,
        "--format=json",
        "--title=skillyard test",
        f"--agent={host_run.agent}",
    ]
    command += [
        *([f"--model={host_run.model}"] if host_run.model else []),
        *(["--auto"] if host_run.approves else []),
    ]

    def events(rows: Rows) -> Iterator[Event]:
        return filter(None, (_event(host_run, row) for row in rows))

    return watch(host_run, command, environment._replace(variables=variables), events, _failure)


def _event(host_run: HostRun, line: dict[str, Any]) -> Event | None:
    part = line.get("part", {})
    if line.get("type") == "text":
        return Event("text", host_run.agent, part.get("text", ""))
    if line.get("type") != "tool_use":
        return None
    state, tool = part["state"], {"shell": "bash"}.get(part["tool"], part["tool"])
    # v2 names some arguments otherwise.
    renamed = (
        {"id": "name"}
        if tool == "skill"
        else {}
        if tool in ("glob", "grep")
        else {"path": "filePath"}
    )
    arguments = {renamed.get(key, key): value for key, value in state.get("input", {}).items()}
    text = str(state.get("output") or state.get("error") or "")
    was_asked = (
        "rejected permission" in text
        or "declined" in text.lower()
        or "needs approval" in text
        or "cannot ask" in text
    )
    error = (
        None if state["status"] == "completed" else "approval_required" if was_asked else "failed"
    )
    return Event("tool", host_run.agent, text, tool, arguments, error)


def _failure(rows: Rows) -> object:
    for error in (row["error"] for row in rows if row.get("type") == "error"):
        return error.get("message") or error.get("data", {}).get("message") or error.get("name")
    return None
