"""The `skill_management` tool."""

import json
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

from skillyard import limits
from skillyard.core.permissions import enforce
from skillyard.errors import SkillyardError, UsageError
from skillyard.features.switch.switching import Switched, disable, enable
from skillyard.records.approval import ApprovalError, Request
from skillyard.records.envelope import envelope
from skillyard.records.skills import Skill
from skillyard.runtime.tools.tool import Call, Tool, text
from skillyard.workspace import Workspace


def _answer(call: Call) -> str:
    action = call.arguments["action"]
    head = {"action": action, "host": call.workspace.host.id, "agent": call.workspace.agent}
    try:
        if action != "list" and not call.arguments.get("id"):
            raise UsageError(f"`{action}` needs `id`", code="missing_param")
        fields = _ACTIONS[action](call)
    except ApprovalError:
        raise
    except SkillyardError as error:
        answer = json.dumps(envelope(head, error.diagnostics, error), ensure_ascii=False)
        raise SkillyardError(answer, code=error.code) from error
    diagnostics = fields.pop("diagnostics")
    return json.dumps(envelope(head | fields, diagnostics), ensure_ascii=False)


def _discreet(skill: Skill, workspace: Workspace) -> Skill:
    """Enough to manage a skill that the model may not load, and nothing that its file says."""
    is_outside = skill.id in workspace.view.registry.outside
    if skill.effect == "deny" or (is_outside and not workspace.trust.is_given()):
        return skill._replace(name=skill.id, description=None)
    return skill


def _list(call: Call) -> dict[str, Any]:
    skills = sorted(call.workspace.skills(), key=lambda skill: skill.effect == "allow")
    shown = (_discreet(skill, call.workspace) for skill in skills[: limits.TOOL_ROWS])
    rows = [
        {key: getattr(skill, key) for key in ("id", "effect", "listed", "scope", "tokens")}
        | {"description": skill.description and skill.description.strip().partition("\n")[0][:200]}
        for skill in shown
    ]
    summary = {"total": len(skills), "shown": len(rows), **Counter(str(s.effect) for s in skills)}
    diagnostics = call.workspace.diagnostics()[: limits.TOOL_ROWS]
    return {"summary": summary, "skills": rows, "diagnostics": diagnostics}


def _inspect(call: Call) -> dict[str, Any]:
    found = call.workspace.inspect(call.arguments["id"])
    return found._replace(skill=found.skill and _discreet(found.skill, call.workspace))._asdict()


def _write(switch: Callable[..., Switched], call: Call) -> dict[str, Any]:
    action, id = call.arguments["action"], call.arguments["id"]
    result = switch(call.workspace, id, dry_run=True)
    if result.planned and not call.arguments.get("dryRun"):
        [outcome] = result.skills
        reason = f"it changes the global config, from {outcome.before} to {outcome.effect}"
        enforce("ask", Request("skill_management", f"{action} {id}", reason), call.approve)
        result = switch(call.workspace, id)
    return result._asdict()


_ACTIONS: dict[str, Callable[[Call], dict[str, Any]]] = {
    "list": _list,
    "inspect": _inspect,
    "disable": lambda call: _write(
        partial(disable, effect=call.arguments.get("effect", "deny")), call
    ),
    "enable": partial(_write, enable),
}

MANAGEMENT = Tool(
    "skill_management",
    "See which skills this agent has and why, or turn one off or on again. Turning off adds one "
    "permission rule to the user's global config, with their approval. No skill file is changed.",
    {
        "action": text("What to do.", *_ACTIONS),
        "id": text("The skill's id. Every action but `list` needs it."),
        "effect": text("For `disable`: `deny` hides the skill, `ask` asks first.", "deny", "ask"),
        "dryRun": {"type": "boolean", "description": "Show the change, and write nothing."},
    },
    ("action",),
    _answer,
    is_read_only=False,
)
