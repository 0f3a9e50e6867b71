"""What the browser says about one item."""

from collections.abc import Iterator

from skillyard.core.permissions import describe
from skillyard.core.quoting import WITHHELD
from skillyard.errors import Diagnostic, Place
from skillyard.features.audit.auditing import run_audit
from skillyard.features.check.linting import check
from skillyard.features.cost.estimate import load_tokens
from skillyard.features.cost.use import Use
from skillyard.features.item_runs import own_description, runs_of
from skillyard.features.origins import cost_phrase
from skillyard.records.items import NOUNS, ItemInfo
from skillyard.records.skills import Skill
from skillyard.workspace import Workspace

_BODY_CHARS = 50_000


def reasons(workspace: Workspace, item: ItemInfo, use: Use) -> Iterator[str]:
    skill = workspace.view.listing(workspace.agent).at(item.id, item.location)
    if skill is None:
        return _item_reasons(workspace, item)
    (quotable,) = workspace.view.quotable([skill])
    return _skill_reasons(workspace, quotable, use)


def _item_reasons(workspace: Workspace, item: ItemInfo) -> Iterator[str]:
    found = workspace.inspect(item.id, item.kind)
    yield f"{own_description(found) or NOUNS[item.kind]}\n"
    yield f"State   {item.effect}: {item.note}" if item.note else f"State   {item.effect}"
    yield f"File    {Place(item.location, item.line)} ({item.scope})"
    for label, fact in {
        "Plugin": item.plugin,
        "Version": item.version,
        "Switch": item.enabled_by,
    }.items():
        if fact:
            yield f"{label:8}{fact}"
    yield f"Cost    {cost_phrase([item, *found.parts])}"
    for label, text in runs_of(item, found):
        yield f"{label:8}{text}"
    for part in found.parts:
        yield f"Brings  {part.kind} {part.id}"


def _skill_reasons(workspace: Workspace, skill: Skill, use: Use) -> Iterator[str]:
    decision = workspace.view.gate(workspace.agent).decide(skill.id, file=skill.location)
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


def body(workspace: Workspace, item: ItemInfo, use: Use) -> Iterator[str]:
    if workspace.view.quoting.withholds(item.location):
        yield WITHHELD
    elif workspace.view.listing(workspace.agent).at(item.id, item.location):
        yield workspace.view.skill_body(item.location).strip()[:_BODY_CHARS]
    elif _has_own_file(workspace, item):
        yield workspace.environment.files.text(item.location)[:_BODY_CHARS]
    else:
        yield "It has no text of its own. Its config may hold secrets, and is not shown."


def _has_own_file(workspace: Workspace, item: ItemInfo) -> bool:
    return item.location.endswith(".md") and workspace.environment.files.is_file(item.location)


def findings(workspace: Workspace, item: ItemInfo, use: Use) -> Iterator[str]:
    has_own_file = _has_own_file(workspace, item)
    target = item.location if has_own_file else item.id
    diagnostics: list[Diagnostic] = []
    if has_own_file or item.kind == "skill":
        diagnostics += check(workspace.as_host(workspace.host.id), target).diagnostics
    for audited in run_audit(workspace, target):
        diagnostics += audited.findings
    for found in diagnostics:
        yield f"{found.severity}[{found.code}] {found.place}\n  {found.message}\n"
    if not diagnostics:
        yield "No findings.\n"
    yield "An audit cannot prove that anything is safe."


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
