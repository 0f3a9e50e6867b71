"""Asks the real Codex what it has on. No request goes to a model, and no MCP server starts."""

import json
import subprocess
from collections.abc import Sequence
from threading import Timer
from typing import Any

from skillyard.errors import SkillyardError
from skillyard.hosts.shared import headless
from skillyard.records.items import Item, Kind
from skillyard.records.rules import Rule
from skillyard.records.running import Question, States
from skillyard.system.environment import Environment
from skillyard.system.processes import stop

_LIST_REQUEST = 2


def skill_rules(question: Question, environment: Environment) -> list[Rule]:
    with headless.stand_ins(environment, ".agents/skills", question.skills):
        skills = _list_skills(question.program, environment)
    shown = {skill["name"] for skill in skills if skill["enabled"]}
    return headless.as_rules({id: id in shown for id in question.skills})


def states(question: Question, items: Sequence[Item], environment: Environment) -> States:
    kinds = {item.kind for item in items}
    known: dict[tuple[Kind, str], bool] = {}
    if "plugin" in kinds:
        listing = headless.json_of([question.program, "plugin", "list", "--json"], environment)
        for plugin in listing["installed"]:
            known["plugin", plugin["pluginId"]] = plugin["enabled"]
    if "mcp" in kinds:
        for server in headless.json_of([question.program, "mcp", "list", "--json"], environment):
            known["mcp", server["name"]] = server["enabled"]
    asked = [(item.kind, item.id) for item in items]
    return {key: known[key] for key in asked if key in known}


def _list_skills(program: str, environment: Environment) -> list[dict[str, Any]]:
    """The server quits at the end of its input, so that is held open until it has answered."""
    client = {"name": "skillyard", "version": "1"}
    where = {"cwds": [environment.cwd], "forceReload": True}
    requests = [
        {"id": 1, "method": "initialize", "params": {"clientInfo": client}},
        {"id": _LIST_REQUEST, "method": "skills/list", "params": where},
    ]
    with subprocess.Popen(
        [program, "app-server"],
        cwd=environment.cwd,
        env=environment.variables,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as server:
        assert server.stdin and server.stdout
        timer = Timer(headless.ANSWER_SECONDS, stop, [server])
        timer.start()
        try:
            server.stdin.write("".join(f"{json.dumps(request)}\n" for request in requests).encode())
            server.stdin.flush()
            for line in server.stdout:
                for row in headless.json_lines(line.decode()):
                    if row.get("id") == _LIST_REQUEST:
                        return list(row["result"]["data"][0]["skills"])
        finally:
            timer.cancel()
            stop(server)
    raise SkillyardError("its app server gave no list")
