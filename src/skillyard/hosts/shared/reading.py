"""What the hosts with one agent and a plain off switch have in common."""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from skillyard import limits
from skillyard.errors import FileError, Place
from skillyard.formats import wildcard
from skillyard.records.rules import Agent, Effect, Rule
from skillyard.system.files import read_bytes

AGENT = "default"
RESTART_NOTE = "start a new conversation for this to take effect"
# No skill has this id, so the note on the MCP server cannot clash with one on a rule.
SERVER_NOTE = "/server"
# Their rules for tools are not mirrored, so Skillyard's own runner asks for all but reading.
_FREE = ("skill", "skill_search", "skill_management", "read", "glob", "grep")
_USUAL = [*(Rule(action, "*", "allow") for action in _FREE), Rule("read", "*.env*", "ask")]


def one_agent(switches: Iterable[tuple[str, Effect, Place]]) -> dict[str, Agent]:
    """Each switch names one skill. These hosts have no patterns, so one with `*` names none."""
    exact = (switch for switch in switches if wildcard.is_literal(switch[0]))
    rules = (Rule("skill", subject, effect, *place, "shared") for subject, effect, place in exact)
    return {AGENT: Agent([*_USUAL, *rules])}


def read_own_json(path: str, limit: int = limits.FILE_BYTES) -> dict[str, Any]:
    """A JSON object that the host wrote. Empty if it is absent or broken."""
    try:
        value = json.loads(read_bytes(path, limit))
    except (FileError, ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def plugin_name(folder: str, manifests: Iterable[str], note: Callable[[str], object]) -> str | None:
    for path in (os.path.join(folder, name, "plugin.json") for name in manifests):
        if note(path) and isinstance(name := read_own_json(path).get("name"), str):
            return name or os.path.basename(folder)
    return None


def outside_code(text: str) -> str:
    return re.sub(r"(?s)(`++).*?\1", " ", text)


def json_rows(path: str, *signs: bytes) -> Iterator[dict[str, Any]]:
    """The rows of a JSON-lines file that hold one of these signs. The rest are never parsed."""
    with open(path, "rb") as file:
        for line in (line for line in file if any(sign in line for sign in signs)):
            try:
                yield dict(json.loads(line))
            except (ValueError, TypeError):
                continue  # The host may be writing it now.
