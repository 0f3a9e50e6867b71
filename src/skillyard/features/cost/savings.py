"""What could be switched off: skills that nobody uses, and those that repeat another."""

import shlex
from typing import NamedTuple

from skillyard.core.quoting import WITHHELD
from skillyard.features.cost.likeness import near_duplicates
from skillyard.features.cost.use import Use
from skillyard.records.skills import Skill


class Saving(NamedTuple):
    """`reason` is `unused`, or `duplicate` of the skill `kept`."""

    reason: str
    ids: tuple[str, ...]
    tokens: int
    command: str
    kept: str | None = None


def savings(host: str, listed: list[Skill], uses: dict[str, Use]) -> list[Saving]:
    skills = [skill for skill in listed if skill.tokens and not skill.builtin]
    tokens = {skill.id: skill.tokens for skill in skills}

    def saving(reason: str, ids: list[str], kept: str | None = None) -> Saving:
        return Saving(
            reason, tuple(ids), sum(tokens[id] for id in ids), _disabling(host, ids), kept
        )

    most_used_first = sorted(skills, key=lambda skill: -(uses[skill.id].uses or 0))
    described = [skill for skill in most_used_first if skill.description != WITHHELD]
    groups = near_duplicates({skill.id: skill.description or "" for skill in described})
    found = [saving("duplicate", others, kept) for kept, *others in groups]
    found.sort(key=lambda saving: -saving.tokens)
    if unused := [skill.id for skill in skills if uses[skill.id].uses == 0]:
        found.insert(0, saving("unused", unused))
    return found


def _disabling(host: str, ids: list[str]) -> str:
    words = ["skillyard", "disable", "--host", host]
    if any(id.startswith("-") for id in ids):
        words.append("--")
    return shlex.join([*words, *ids])
