"""Gives the real OpenCode one prompt, headless, and reads what it did."""

import json
from collections.abc import Callable, Iterator
from typing import Any

from skillyard.control import Errand
from skillyard.environment import Environment
from skillyard.formats import wildcard
from skillyard.host import Setup
from skillyard.hosts.headless import Rows, watch
from skillyard.records import Rule
from skillyard.transcript import LOOKING, Event, Transcript


def extra_rules(errand: Errand, setup: Setup, shell: str) -> dict[str, dict[str, str]]:
    """Rules to put last, so that the host may do no more than Skillyard's own runner would.

    Each key ends in ` *`: it then means the same action, and cannot merge into an earlier key.
    """
    rules = setup.agents[errand.agent].rules

    def repeated(action: str, is_kept: Callable[[Rule], bool], start: str) -> dict[str, str]:
        patterns = {"*": start}
        for rule in (r for r in rules if wildcard.matches(r.action, action) and is_kept(r)):
            patterns.pop(rule.pattern, None)
            patterns[rule.pattern] = (
                "allow" if action == "skill" and rule.effect == "ask" else rule.effect
            )
        return patterns

    if errand.is_read_only:
        looking = {
            f"{action} *": repeated(action, lambda rule: True, "deny")
            for action in ("skill", *LOOKING)
        }
        return {"**": {"*": "deny"}, **looking}
    return {
        f"{action} *": repeated(action, lambda r: bool(r.path) or r.effect == "deny", "ask")
        for action in (shell, "edit")
    }


def drive(errand: Errand, environment: Environment, rules: Any, options: list[str]) -> Transcript:
    config = json.loads(environment.variables.get("OPENCODE_CONFIG_CONTENT") or "{}")
    config.setdefault("agent", {}).setdefault(errand.agent, {})["permission"] = rules
    variables = {
        **environment.variables,
        "OPENCODE_CONFIG_CONTENT": json.dumps(config),
    }
    command = [
        errand.program,
        "run",
        *options,
        "--format=json",
        "--title=skillyard test",
        f"--agent={errand.agent}",
    ]
    command += [
        *([f"--model={errand.model}"] if errand.model else []),
        *(["--auto"] if errand.approves else []),
    ]

    def events(rows: Rows) -> Iterator[Event]:
        return filter(None, (_event(errand, row) for row in rows))

    return watch(errand, command, environment._replace(variables=variables), events, _failure)


def _event(errand: Errand, line: dict[str, Any]) -> Event | None:
    part = line.get("part", {})
    if line.get("type") == "text":
        return Event("text", errand.agent, part.get("text", ""))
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
    return Event("tool", errand.agent, text, tool, arguments, error)


def _failure(rows: Rows) -> object:
    for error in (row["error"] for row in rows if row.get("type") == "error"):
        return error.get("message") or error.get("data", {}).get("message") or error.get("name")
    return None
