"""What each request carries, what each load adds, and what could be saved. All are estimates."""

import os
import shlex
from collections import Counter
from typing import NamedTuple

from skillyard.core import markup
from skillyard.core.inventory import Inventory
from skillyard.core.quoting import WITHHELD
from skillyard.core.skills.copies import skill_files
from skillyard.core.view import View
from skillyard.errors import Diagnostic, FileError
from skillyard.features.cost.likeness import near_duplicates
from skillyard.features.cost.use import Use, uses_of
from skillyard.features.search.offering import NOTE, unlisted_ids
from skillyard.records.instructions import Instruction
from skillyard.records.skills import Skill
from skillyard.records.tokens import BYTES_PER_TOKEN, estimate_tokens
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


class Saving(NamedTuple):
    """`reason` is `unused`, or `duplicate` of the skill `kept`."""

    reason: str
    ids: tuple[str, ...]
    tokens: int
    command: str
    kept: str | None = None


class Cost(NamedTuple):
    """`tokens` is the sum for every request. Skills come largest first."""

    tokens: int
    characters: int
    catalog_tokens: int
    instructions: tuple[Instruction, ...]
    skills: tuple[SkillCost, ...]
    savings: tuple[Saving, ...]
    diagnostics: tuple[Diagnostic, ...]


def cost(workspace: Workspace) -> Cost:
    view = workspace.view
    is_searching = workspace.host.connector(workspace.environment).is_searching()
    # Search takes the place of these skills' entries.
    searched = set(unlisted_ids(workspace)) if is_searching else set()
    notes = workspace.diagnostics()
    listed = [
        skill._replace(tokens=0) if skill.id in searched else skill
        for skill in workspace.skills()
        if skill.listed
    ]
    listed.sort(key=lambda skill: -skill.tokens)
    uses = uses_of(workspace, listed, notes)
    frame = view.setup.catalog.frame_characters if listed else 0
    if is_searching:
        frame += len(NOTE)
    tokens = Counter({"skill": frame // BYTES_PER_TOKEN})
    characters = frame
    for item, verdict in Inventory(view).loaded(workspace.agent):
        if not (item.kind == "skill" and item.id in searched):
            tokens[item.kind] += verdict.tokens or 0
            characters += verdict.characters
    return Cost(
        tokens=tokens.total(),
        characters=characters,
        catalog_tokens=tokens["skill"],
        instructions=tuple(workspace.instructions()),
        skills=tuple(_skill_cost(view, skill, uses[skill.id]) for skill in listed),
        savings=tuple(_savings(workspace.host.id, listed, uses)),
        diagnostics=tuple(notes),
    )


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


def _savings(host: str, listed: list[Skill], uses: dict[str, Use]) -> list[Saving]:
    skills = [skill for skill in listed if skill.tokens and not skill.builtin]
    tokens = {skill.id: skill.tokens for skill in skills}

    def saving(reason: str, ids: list[str], kept: str | None = None) -> Saving:
        return Saving(
            reason, tuple(ids), sum(tokens[id] for id in ids), _disabling(host, ids), kept
        )

    most_used_first = sorted(skills, key=lambda skill: -(uses[skill.id].uses or 0))
    described = [skill for skill in most_used_first if skill.description != WITHHELD]
    groups = near_duplicates({skill.id: skill.description or "" for skill in described})
    savings = [saving("duplicate", others, kept) for kept, *others in groups]
    savings.sort(key=lambda saving: -saving.tokens)
    if unused := [skill.id for skill in skills if uses[skill.id].uses == 0]:
        savings.insert(0, saving("unused", unused))
    return savings


def _disabling(host: str, ids: list[str]) -> str:
    words = ["skillyard", "disable", "--host", host]
    if any(id.startswith("-") for id in ids):
        words.append("--")
    return shlex.join([*words, *ids])
