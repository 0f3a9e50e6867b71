"""Asks the real Claude Code what it has on. No request goes to a model."""

import json
from collections.abc import Collection, Sequence

from skillyard.errors import SkillyardError
from skillyard.hosts.shared import headless
from skillyard.records.items import Item, Kind
from skillyard.records.rules import Rule
from skillyard.records.running import Question, States
from skillyard.system.environment import Environment

HEADLESS = ["-p", "--output-format", "stream-json", "--verbose", "--no-session-persistence"]
_NO_SERVERS = "--strict-mcp-config"
_NO_HOOKS = ["--settings", '{"disableAllHooks": true}']


def skill_rules(question: Question, environment: Environment) -> list[Rule]:
    with headless.stand_ins(environment, ".claude/skills", question.skills):
        rows = _context(question.program, environment, _NO_SERVERS)
    usage = next((row["context_usage"] for row in rows if "context_usage" in row), None)
    if not usage:
        raise SkillyardError("`/context` gave no list")
    shown = {skill["name"] for skill in usage.get("skills", [])}
    are_on = {id: id in shown or name in shown for id, name in question.skills.items()}
    return headless.as_rules(are_on)


def states(question: Question, items: Sequence[Item], environment: Environment) -> States:
    kinds = {item.kind for item in items}
    are_on: set[tuple[Kind, str]] = set()
    if kinds - {"agent"}:
        are_on |= _plugins_and_servers(question.program, kinds, environment)
    if "agent" in kinds:
        are_on |= _agents(question.program, environment)
    return {(item.kind, item.id): (item.kind, item.id) in are_on for item in items}


def _context(program: str, environment: Environment, *options: str) -> headless.Rows:
    command = [program, "/context", *HEADLESS, *_NO_HOOKS, *options]
    return headless.json_lines(headless.output_of(command, environment))


def _plugins_and_servers(
    program: str, kinds: Collection[Kind], environment: Environment
) -> set[tuple[Kind, str]]:
    options = [] if "mcp" in kinds else [_NO_SERVERS]
    rows = _context(program, environment, *options)
    start = next((row for row in rows if row.get("subtype") == "init"), None)
    if not start:
        raise SkillyardError("`/context` gave no list")
    are_on: set[tuple[Kind, str]] = {("plugin", plugin["source"]) for plugin in start["plugins"]}
    for server in start["mcp_servers"]:
        if server["status"] != "disabled":
            are_on.add(("mcp", server["name"]))
    return are_on


def _agents(program: str, environment: Environment) -> set[tuple[Kind, str]]:
    """Every list of the host's has the denied subagents too, so its rules are read as well."""
    questions = ["initialize", "list_permission_rules"]
    requests = [
        {"type": "control_request", "request_id": name, "request": {"subtype": name}}
        for name in questions
    ]
    command = [program, *HEADLESS, "--input-format", "stream-json", *_NO_HOOKS, _NO_SERVERS]
    given = "".join(f"{json.dumps(request)}\n" for request in requests)
    rows = headless.json_lines(headless.output_of(command, environment, given))
    responses = (row["response"] for row in rows if row.get("type") == "control_response")
    answers = {response["request_id"]: response["response"] for response in responses}
    rules = answers["list_permission_rules"]["state"]["rules"]
    denied = {rule["rule"] for rule in rules if rule["behavior"] == "deny"}
    names = (agent["name"] for agent in answers["initialize"]["agents"])
    return {("agent", name) for name in names if f"Agent({name})" not in denied}
