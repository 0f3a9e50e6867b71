"""What each request carries, what each load adds, and what could be saved. All are estimates."""

import os
from typing import NamedTuple

from skillyard.core import markup
from skillyard.core.skills.copies import skill_files
from skillyard.core.view import View
from skillyard.errors import Diagnostic, FileError
from skillyard.features.cost.sample import Sample
from skillyard.features.cost.savings import Saving, Savings
from skillyard.features.cost.since import Since, cutoff
from skillyard.features.cost.use import Usage, Use
from skillyard.features.origins import Origin, origins
from skillyard.features.overview import Overview, overview
from skillyard.records.instructions import Instruction
from skillyard.records.items import ItemInfo, Kind
from skillyard.records.skills import Skill
from skillyard.records.tokens import estimate_tokens
from skillyard.workspace import Workspace

_FILES_SHOWN = 10


class SkillCost(NamedTuple):
    id: str
    builtin: bool
    tokens: int
    load_tokens: int | None
    uses: int | None
    last_used: str | None
    cut: str | None


class FirstRequest(NamedTuple):
    """The size of the real host's first request, with its own prompt and tools."""

    tokens: int
    characters: int


class Cost(NamedTuple):
    """`tokens` is the sum for every request. Skills come largest first.

    `sample` has the past conversations that were read, and `usage` what they did with each item.
    `measured` is None unless the host was started.
    """

    tokens: int
    characters: int
    complete: bool
    catalog_tokens: int
    items: tuple[ItemInfo, ...]
    origins: tuple[Origin, ...]
    frames: dict[Kind, int]
    instructions: tuple[Instruction, ...]
    skills: tuple[SkillCost, ...]
    sample: Sample
    usage: tuple[Use, ...]
    savings: tuple[Saving, ...]
    diagnostics: tuple[Diagnostic, ...]
    measured: FirstRequest | None = None


def cost(workspace: Workspace, *, since: Since = None, measure: bool = False) -> Cost:
    """`since` limits the history that is read: `30d`, `2w`, or a date.

    `measure` starts the real host against a stand-in model, to size hooks, servers and plugin
    code. It needs trust.
    """
    start = cutoff(since)
    whole, measured = _measured(workspace) if measure else (overview(workspace), None)
    sizes = {(item.id, item.location): item.tokens or 0 for item in whole.items}
    listed = [
        skill._replace(tokens=sizes[skill.id, skill.location])
        for skill in workspace.skills()
        if skill.listed
    ]
    listed.sort(key=lambda skill: -skill.tokens)
    usage = Usage(workspace, whole.items, start)
    uses = usage.uses()
    view = workspace.view
    return Cost(
        tokens=whole.tokens,
        characters=whole.characters,
        complete=whole.complete,
        catalog_tokens=sum(skill.tokens for skill in listed) + whole.frames.get("skill", 0),
        items=tuple(whole.items),
        origins=tuple(origins(whole.items)),
        frames=whole.frames,
        instructions=tuple(workspace.instructions()),
        skills=tuple(_skill_cost(view, skill, uses["skill", skill.id]) for skill in listed),
        sample=usage.sample,
        usage=tuple(uses.values()),
        savings=tuple(Savings(workspace, whole.items, usage.items, uses).all(listed)),
        diagnostics=(*whole.diagnostics, *usage.diagnostics),
        measured=measured,
    )


def _measured(workspace: Workspace) -> tuple[Overview, FirstRequest]:
    from skillyard.features.cost.measure import measure, require_trust

    # First, because trust lets the overview fetch the project's URLs.
    require_trust(workspace)
    result = measure(workspace, overview(workspace))
    return result.overview, FirstRequest(result.tokens, result.characters)


def load_tokens(view: View, skill: Skill) -> int | None:
    """What one load of a skill adds. None if we do not have its text."""
    if skill.builtin:
        return None
    try:
        body = view.skill_body(skill.location).strip()
    except FileError:
        return None
    if limit := view.setup.skills.body_limit:
        body = "\n".join(body[: limit.size].split("\n")[: limit.lines])
    files = skill_files(skill.location, view.environment.files)[:_FILES_SHOWN]
    frame = markup.skill_content(skill.id, "", os.path.dirname(skill.location), files)
    return estimate_tokens(frame + body)


def _skill_cost(view: View, skill: Skill, use: Use) -> SkillCost:
    loaded = load_tokens(view, skill)
    return SkillCost(
        skill.id, skill.builtin, skill.tokens, loaded, use.uses, use.last_used, skill.cut
    )
