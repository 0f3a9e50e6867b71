"""The `skill_management` tool."""

import json
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

from skillyard import limits
from skillyard.core.permissions import enforce
from skillyard.errors import SkillyardError, UsageError
from skillyard.features.overview import overview
from skillyard.features.switch.switching import Switched, disable, enable
from skillyard.records.approval import ApprovalError, Request
from skillyard.records.envelope import envelope
from skillyard.records.items import NOUNS, ItemInfo
from skillyard.records.skills import Skill
from skillyard.runtime.tools.tool import Call, Tool, boolean, text
from skillyard.workspace import Workspace

_ITEM_FIELDS = ("kind", "id", "effect", "listed", "scope", "plugin", "tokens")


def _answer(call: Call) -> str:
    action = call.arguments["action"]
    head = {"action": action, "host": call.workspace.host.id, "agent": call.workspace.agent}
    try:
        if action != "list" and not call.arguments.get("id"):
            raise UsageError(f"`{action}` needs `id`", code="missing_param")
        fields = _ACTIONS[action](call)
    except ApprovalError:
        raise  # The caller may still ask the user, and call again.
    except SkillyardError as error:
        answer = json.dumps(envelope(head, error.diagnostics, error), ensure_ascii=False)
        raise SkillyardError(answer, code=error.code) from error
    diagnostics = fields.pop("diagnostics")
    return json.dumps(envelope(head | fields, diagnostics), ensure_ascii=False)


def _redacted(skill: Skill, workspace: Workspace) -> Skill:
    """Enough to manage a skill that the model may not load, and nothing that its file says."""
    is_outside = skill.id in workspace.view.registry.outside
    if skill.effect == "deny" or (is_outside and not workspace.trust.is_given()):
        return skill._replace(name=skill.id, description=None)
    return skill


def _list(call: Call) -> dict[str, Any]:
    workspace = call.workspace
    whole = overview(workspace)
    kind = call.arguments.get("kind")
    # What is allowed comes last, so that a cut list still shows what was turned off.
    skills = sorted(workspace.skills(), key=lambda skill: skill.effect == "allow")
    effects = Counter(str(skill.effect) for skill in skills)
    shown = skills[: limits.TOOL_ROWS] if kind in (None, "skill") else []
    others = [item for item in whole.items if _is_wanted(item, kind)]
    others.sort(key=lambda item: item.effect == "allow")
    return {
        "summary": {"total": len(skills), "shown": len(shown), **effects},
        "tokens": whole.tokens,
        "complete": whole.complete,
        "counts": dict(Counter(item.kind for item in whole.items)),
        "skills": [_row(_redacted(skill, workspace)) for skill in shown],
        "items": list(map(_item_row, others[: limits.TOOL_ROWS])),
        "diagnostics": whole.diagnostics[: limits.TOOL_ROWS],
    }


def _is_wanted(item: ItemInfo, kind: str | None) -> bool:
    """Skills have rows of their own, and the model knows what is built in."""
    return item.kind != "skill" and item.scope != "builtin" and kind in (None, item.kind)


def _item_row(item: ItemInfo) -> dict[str, Any]:
    return {name: getattr(item, name) for name in _ITEM_FIELDS}


def _row(skill: Skill) -> dict[str, Any]:
    description = skill.description
    if description:
        first_line, _, _ = description.strip().partition("\n")
        description = first_line[:200]
    return {
        "id": skill.id,
        "effect": skill.effect,
        "listed": skill.listed,
        "scope": skill.scope,
        "plugin": skill.plugin,
        "tokens": skill.tokens,
        "description": description,
    }


def _inspect(call: Call) -> dict[str, Any]:
    found = call.workspace.inspect(call.arguments["id"], call.arguments.get("kind"))
    if found.skill:
        skill = _redacted(found.skill, call.workspace)
        found = found._replace(skill=skill, description=skill.description)
    elif not found.loadable:
        found = found._replace(description=None)
    return found._asdict()


def _disable(call: Call) -> dict[str, Any]:
    effect = call.arguments.get("effect", "deny")
    return _switch(call, partial(disable, effect=effect))


def _enable(call: Call) -> dict[str, Any]:
    return _switch(call, enable)


def _switch(call: Call, switch: Callable[..., Switched]) -> dict[str, Any]:
    """Plan the change first, so that the user is asked only if something would be written."""
    action = call.arguments["action"]
    id = call.arguments["id"]
    kind = call.arguments.get("kind")
    result = switch(call.workspace, id, kind=kind, dry_run=True)
    if result.planned and not call.arguments.get("dryRun"):
        changes = dict.fromkeys(f"from {each.before} to {each.effect}" for each in result.items)
        reason = f"it changes the global config, {' and '.join(changes)}"
        if [each.id for each in result.items] != [id]:
            reason += f", for {', '.join(each.id for each in result.items)}"
        enforce("ask", Request("skill_management", f"{action} {id}", reason), call.approve)
        result = switch(call.workspace, id, kind=kind)
    return result._asdict()


_ACTIONS = {"list": _list, "inspect": _inspect, "disable": _disable, "enable": _enable}

MANAGEMENT = Tool(
    name="skill_management",
    description=(
        "See which skills, plugins, subagents, commands, hooks and MCP servers this agent has "
        "and why, or turn one off or on again. Turning off edits the user's global config, "
        "with their approval. No skill file is changed."
    ),
    properties={
        "action": text("What to do.", *_ACTIONS),
        "id": text("The item's id. Every action but `list` needs it."),
        "kind": text("Only items of this kind.", *NOUNS),
        "effect": text("For `disable`: `deny` hides the skill, `ask` asks first.", "deny", "ask"),
        "dryRun": boolean("Show the change, and write nothing."),
    },
    required=("action",),
    answer=_answer,
    is_read_only=False,
)
