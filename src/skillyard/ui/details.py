"""What the browser says about one skill."""

from collections.abc import Iterator

from skillyard.core.permissions import describe
from skillyard.core.quoting import WITHHELD
from skillyard.features.audit.auditing import run_audit
from skillyard.features.check.linting import check
from skillyard.features.cost.estimate import load_tokens
from skillyard.features.cost.use import Use
from skillyard.records.skills import Skill
from skillyard.workspace import Workspace

_BODY_CHARS = 50_000


def reasons(workspace: Workspace, skill: Skill, use: Use) -> Iterator[str]:
    decision = workspace.view.gate(workspace.agent).decide(skill.id)
    yield f"{skill.description or 'No description.'}\n"
    yield f"State   {skill.effect}, by {describe(decision.rule)}"
    for rule in decision.overridden:
        yield f"Beats   {describe(rule)}"
    if skill.hidden:
        yield f"Hidden  {skill.hidden}"
    yield f"File    {skill.location} ({skill.scope})"
    for rival in skill.rivals:
        yield f"Copy    {rival} ({skill.copies})"
    yield f"Cost    {_cost(workspace, skill)}"
    yield f"Loads   {_loads(use)}"


def body(workspace: Workspace, skill: Skill, use: Use) -> Iterator[str]:
    if workspace.view.quoting.withholds(skill.location):
        yield WITHHELD
    else:
        yield workspace.view.skill_body(skill.location).strip()[:_BODY_CHARS]


def findings(workspace: Workspace, skill: Skill, use: Use) -> Iterator[str]:
    diagnostics = list(check(workspace, skill.location).diagnostics)
    for item in run_audit(workspace, skill.location):
        diagnostics += item.findings
    for found in diagnostics:
        yield f"{found.severity}[{found.code}] {found.place}\n  {found.message}\n"
    yield "An audit cannot prove that a skill is safe."


def _cost(workspace: Workspace, skill: Skill) -> str:
    text = f"about {skill.tokens:,} tokens a request"
    loaded = load_tokens(workspace.view, skill)
    if loaded:
        text += f", {loaded:,} a load"
    return text


def _loads(use: Use) -> str:
    text = "unknown" if use.uses is None else str(use.uses)
    if use.last_used:
        day, _, _ = use.last_used.partition("T")
        text += f", last on {day}"
    return text
