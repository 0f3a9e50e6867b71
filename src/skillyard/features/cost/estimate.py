"""What each request carries, what each load adds, and what could be saved. All are estimates."""

import os
import shlex
from typing import NamedTuple

from skillyard.core import markup
from skillyard.core.host import Host
from skillyard.core.skills.copies import skill_files
from skillyard.errors import Diagnostic, FileError
from skillyard.features.cost.likeness import near_duplicates
from skillyard.features.cost.use import uses_of
from skillyard.features.search.offering import NOTE, unlisted_ids
from skillyard.hosts import switch_of
from skillyard.records.prompts import Instruction
from skillyard.records.skills import Skill
from skillyard.records.tokens import estimate_tokens
from skillyard.system.files import read_bytes
from skillyard.system.writing import read_exactly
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
    host, view = workspace.host, workspace.view
    listed, is_searching = [s for s in workspace.skills() if s.listed], _is_searching(workspace)
    if is_searching:
        unlisted = set(unlisted_ids(workspace))
        listed = [s._replace(tokens=0) if s.id in unlisted else s for s in listed]
    listed.sort(key=lambda skill: -skill.tokens)
    carried = [skill for skill in listed if skill.tokens]
    files, notes = view.instructions[0], workspace.diagnostics()
    uses = uses_of(workspace, listed, notes)
    costs = [
        SkillCost(s.id, s.builtin, s.tokens, load_tokens(host, s), *uses[s.id], s.cut)
        for s in listed
    ]
    frame = host.catalog_frame * bool(listed) + len(NOTE) * is_searching
    entries = sum(map(view.listing(workspace.agent).characters, carried))
    catalog = frame // 4 + sum(skill.tokens for skill in carried)
    instructions = tuple(file.record for file in files)
    savings = _savings(host, [s for s in carried if not s.builtin], {c.id: c for c in costs})
    return Cost(
        catalog + sum(file.tokens for file in instructions),
        frame + entries + sum(len(file.block) + 1 for file in files),
        catalog,
        instructions,
        tuple(costs),
        tuple(savings),
        tuple(notes),
    )


def _is_searching(workspace: Workspace) -> bool:
    """Whether `connect --search` is in place."""
    path = switch_of(workspace.host).connection_file(workspace.environment)
    return bool(workspace.host.plugin_style) and '"is_searching": true' in (
        read_exactly(path) or ""
    )


def load_tokens(host: Host, skill: Skill) -> int | None:
    try:
        body = None if skill.builtin else host.read_body(read_bytes(skill.location)).strip()
    except FileError:
        return None
    if body is None:
        return None
    if host.body_limit:
        body = "\n".join(body[: host.body_limit[1]].split("\n")[: host.body_limit[0]])
    files = skill_files(skill.location)[:_FILES_SHOWN]
    frame = markup.skill_content(skill.id, "", os.path.dirname(skill.location), files)
    return estimate_tokens(frame + body)


def _savings(host: Host, skills: list[Skill], costs: dict[str, SkillCost]) -> list[Saving]:
    def saving(reason: str, ids: list[str], kept: str | None = None) -> Saving:
        guard = ["--"] * any(id.startswith("-") for id in ids)
        command = shlex.join(["skillyard", "disable", "--host", host.id, *guard, *ids])
        return Saving(reason, tuple(ids), sum(costs[id].tokens for id in ids), command, kept)

    unused = [skill.id for skill in skills if costs[skill.id].uses == 0]
    favourites = sorted(skills, key=lambda skill: -(costs[skill.id].uses or 0))
    groups = near_duplicates({skill.id: skill.description or "" for skill in favourites})
    twins = (saving("duplicate", others, kept) for kept, *others in groups)
    return [saving("unused", unused)] * bool(unused) + sorted(twins, key=lambda s: -s.tokens)
