"""Gives the real OpenCode one prompt, headless, and reads what it did."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from skillyard import limits
from skillyard.environment import Environment
from skillyard.errors import SkillyardError
from skillyard.formats import wildcard
from skillyard.host import Errand, Setup
from skillyard.records import Rule
from skillyard.system.processes import started
from skillyard.transcript import Event, Transcript

_LOOKING = ("read", "glob", "grep", "skill_search")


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
            for action in ("skill", *_LOOKING)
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
        "PWD": environment.cwd,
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
    deadline = time.monotonic() + errand.seconds
    with started(command, environment.cwd, variables, given=errand.prompt) as (process, output):
        while True:
            has_ended, lines = process.poll() is not None, list(_json_lines(output()))
            events = tuple(filter(None, (_event(errand, line) for line in lines)))
            steps = sum(line.get("type") == "step_finish" for line in lines)
            has_chosen = (
                any(event.tool not in (None, *_LOOKING) for event in events)
                or steps >= limits.TRIGGER_STEPS
            )
            if errand.is_read_only and has_chosen:
                return Transcript(errand.model, events)
            if has_ended or time.monotonic() > deadline:
                return Transcript(
                    errand.model, events, error=_failure(process.poll(), lines, events)
                )
            time.sleep(0.05)


def _json_lines(output: str) -> Iterator[dict[str, Any]]:
    for line in output.split("\n"):
        with suppress(ValueError):
            if line.startswith("{"):
                yield json.loads(line)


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


def _failure(
    status: int | None, lines: list[dict[str, Any]], events: tuple[Event, ...]
) -> SkillyardError | None:
    for error in (line["error"] for line in lines if line.get("type") == "error"):
        message = error.get("message") or error.get("data", {}).get("message") or error.get("name")
        return SkillyardError(f"the host failed: {str(message)[:300]}", code="host_failed")
    if status is None:
        return SkillyardError(
            "the host reached the time limit", code="time_limit", help="raise --timeout"
        )
    if status or not events:
        return SkillyardError(
            f"the host exited with status {status}, without an answer", code="host_failed"
        )
    if refused := [event.tool for event in events if event.error == "approval_required"]:
        return SkillyardError(
            f"`{refused[0]}` needs approval",
            code="approval_required",
            help="add --yes, or an allow rule",
        )
    return None
