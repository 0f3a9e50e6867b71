"""Past use, from Claude Code's transcripts and from the counters that outlive them."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from glob import glob
from typing import Any

from skillyard.hosts.claude_code.layout import Layout
from skillyard.hosts.shared.lenient_json import as_object, json_object
from skillyard.hosts.shared.logs import Log, read_logs, seconds, text
from skillyard.records.history import Conversation, History, Load, UsedKind
from skillyard.system.environment import Environment

_TOOL_PREFIX = "mcp__"
_TYPED = r"<command-name>/?([^<]+)</command-name>"
# A row without one of these is not parsed, once the model has replied.
_SIGNS = re.compile(rb'"(?:Skill"|subagent_type"|mcp__|ReadMcpResourceTool")')
_TYPED_SIGN = b"<command-name>"
# For each type of attachment, the kind of which it tells the model, and the field with the names.
_LISTINGS: dict[str, tuple[UsedKind, str]] = {
    "skill_listing": ("skill", "names"),
    "agent_listing_delta": ("agent", "addedTypes"),
    "deferred_tools_delta": ("mcp", "addedNames"),
}
# A counter is raised a moment after its row is written.
_SLACK_SECONDS = 60


def read_history(environment: Environment, since: float) -> History:
    layout = Layout(environment)
    folder = os.path.join(layout.user_folder, "projects")
    names = [*glob("*/*.jsonl", root_dir=folder), *_subagents_transcripts(folder)]
    history = read_logs((os.path.join(folder, name) for name in names), since, _read_transcript)
    history.loads.extend(list(_beyond_transcripts(layout, history, since)))
    for id, usage in layout.counters("pluginUsage").items():
        if usage.times:
            history.loads.append(Load("plugin", id, None, usage.last_used_seconds))
    return history


def _subagents_transcripts(folder: str) -> list[str]:
    return glob("*/*/subagents/**/*.jsonl", root_dir=folder, recursive=True)


def _read_transcript(path: str) -> Log:
    conversation = None
    has_reply = False
    offered: dict[UsedKind, frozenset[str]] = {}
    loads: dict[str, Load] = {}
    with open(path, "rb") as file:
        for line in file:
            if has_reply and not (_SIGNS.search(line) or _TYPED_SIGN in line):
                continue
            row = json_object(line)
            loads.update(_loads_in(row))
            if has_reply:
                continue
            offered.update(_offered_in(as_object(row.get("attachment"))))
            has_reply = row.get("type") == "assistant" and not row.get("isApiErrorMessage")
            if has_reply and not row.get("isSidechain"):
                conversation = Conversation(text(row["cwd"]), seconds(row["timestamp"]), offered)
    return conversation, loads


def _offered_in(attachment: dict[str, Any]) -> Iterator[tuple[UsedKind, frozenset[str]]]:
    kind, field = _LISTINGS.get(attachment.get("type", ""), (None, ""))
    if kind and field in attachment:
        yield kind, _shared_set(tuple(attachment[field]))


@lru_cache(maxsize=256)
def _shared_set(names: tuple[str, ...]) -> frozenset[str]:
    """Thousands of conversations list the same names."""
    return frozenset(name.removeprefix(_TOOL_PREFIX) for name in names)


def _loads_in(row: dict[str, Any]) -> Iterator[tuple[str, Load]]:
    if row.get("type") not in ("assistant", "user"):
        return
    content = row["message"]["content"]
    blocks = [{"text": content}] if isinstance(content, str) else content
    for block in blocks:
        if used := _called(block) if row["type"] == "assistant" else _typed(block):
            kind, name = used
            load = Load(kind, name, text(row["cwd"]), seconds(row["timestamp"]))
            yield block.get("id", name), load


def _called(block: dict[str, Any]) -> tuple[UsedKind, str] | None:
    if block.get("type") != "tool_use":
        return None
    tool = block["name"]
    arguments = as_object(block.get("input"))
    if tool.startswith(_TOOL_PREFIX):
        return "mcp", tool.removeprefix(_TOOL_PREFIX)
    if tool == "ReadMcpResourceTool":
        return "mcp", str(arguments.get("server"))
    if tool == "Skill":
        return "skill", str(arguments.get("skill")).strip().removeprefix("/")
    if "subagent_type" in arguments:
        return "agent", str(arguments["subagent_type"])
    return None


def _typed(block: dict[str, Any]) -> tuple[UsedKind, str] | None:
    words = block.get("text", "")
    typed = re.search(_TYPED, words) if words.startswith("<command-") else None
    if typed is None:
        return None
    kind: UsedKind = "mcp" if typed[1].startswith(_TOOL_PREFIX) else "skill"
    return kind, typed[1].removeprefix(_TOOL_PREFIX)


def _beyond_transcripts(layout: Layout, history: History, since: float) -> Iterator[Load]:
    """The loads that only a counter knows of. It has no folder, and only the last one's date."""
    counters = layout.counters("skillUsage")
    logged: dict[str, list[float]] = defaultdict(list)
    for load in history.loads:
        if load.kind == "skill":
            logged[load.name].append(load.time)
    # The host deletes the oldest transcripts first.
    starts = (conversation.start for conversation in history.conversations)
    earlier = since - 1 if since else min(starts, default=float("inf"))
    for id, (times, last) in counters.items():
        known = logged[id]
        if (bare := id.rpartition(":")[2]) not in counters:
            known = known + logged[bare]  # The model may leave a plugin's name out.
        missing = times - len(known)
        if times and last > max(known, default=0) + _SLACK_SECONDS:
            yield Load("skill", id, None, last)
            missing -= 1
        if missing > 0:
            yield Load("skill", id, None, min(last, earlier), missing)
