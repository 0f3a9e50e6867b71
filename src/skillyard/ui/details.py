"""What the browser says about one skill."""

from collections.abc import Iterator

from skillyard.core.permissions import describe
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
    yield from (f"Beats   {describe(rule)}" for rule in decision.overridden)
    yield from [f"Hidden  {skill.hidden}"] * bool(skill.hidden)
    yield f"File    {skill.location} ({skill.scope})"
    yield from (f"Copy    {rival} ({skill.copies})" for rival in skill.rivals)
    loaded = load_tokens(workspace.host, skill)
    yield f"Cost    about {skill.tokens:,} tokens a request" + (
        f", {loaded:,} a load" if loaded else ""
    )
    last = f", last on {use.last_used[:10]}" if use.last_used else ""
    yield f"Loads   {'unknown' if use.uses is None else use.uses}{last}"


def body(workspace: Workspace, skill: Skill, use: Use) -> Iterator[str]:
    yield workspace.view.skill_body(skill.location).strip()[:_BODY_CHARS]


def findings(workspace: Workspace, skill: Skill, use: Use) -> Iterator[str]:
    audited = (found for item in run_audit(workspace, skill.location) for found in item.findings)
    for found in (*check(workspace, skill.location).diagnostics, *audited):
        yield f"{found.severity}[{found.code}] {found.place}\n  {found.message}\n"
    yield "An audit cannot prove that a skill is safe."
