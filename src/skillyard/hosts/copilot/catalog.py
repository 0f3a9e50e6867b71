"""Copilot CLI's catalog: whole entries while they fit its budget, then names, then a count."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

from skillyard.core.skills.policy import Catalog
from skillyard.hosts.copilot.frontmatter import js_length
from skillyard.hosts.copilot.roots import Origin
from skillyard.hosts.copilot.skills import BUILT_IN_CHARS, CopilotSkills
from skillyard.records.items import ItemInfo
from skillyard.records.skills import Builtin, Root, Skill
from skillyard.records.tokens import BYTES_PER_TOKEN, estimate_tokens
from skillyard.system.environment import Environment

_USUAL_BUDGET = 15_000
# For the one line that names the rest.
_NAMES_BUDGET = 5_000
_NAMES_HEADING = "Additional skills available (invoke by name): "
_SEPARATOR = ", "
_UNNAMED = "the catalog is full: the model is not told even its name, though it can load it"
_FRAME = "<skill>\n<available_skills>\n</available_skills>\n</skill>\n"
_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&apos;"})
_SHOWN_ORIGINS = {"inherited": "project", "personal-copilot": "user", "personal-agents": "user"}
_BUILT_IN = tuple(
    Builtin(id, "Built into Copilot CLI.", size // BYTES_PER_TOKEN)
    for id, size in BUILT_IN_CHARS.items()
)


def catalog(skills: CopilotSkills, environment: Environment) -> Catalog:
    named = environment.variables.get("SKILL_CHAR_BUDGET", "")
    budget = int(named) if named.isascii() and named.isdigit() and len(named) < 16 else 0
    return Catalog(_no_entry, len(_FRAME), _BUILT_IN, _Budget(skills, budget or _USUAL_BUDGET).fit)


def overflow_characters(rows: Sequence[ItemInfo]) -> int:
    """The text around the names of the skills that have no description."""
    in_catalog = [row for row in rows if row.note and row.kind in ("skill", "command")]
    if not any(row.listed for row in in_catalog):
        return 0
    unnamed = sum(row.note == _UNNAMED for row in in_catalog)
    ending = f"... and {unnamed} more\n" if unnamed else "\n"
    return len(_NAMES_HEADING + ending) - len(_SEPARATOR)


def _no_entry(id: str, name: str, description: str, location: str) -> str:
    """In a large library most skills get none, so the budget makes those that there are."""
    return ""


class _Budget:
    def __init__(self, policy: CopilotSkills, characters: int) -> None:
        self._policy = policy
        self._characters = characters

    def fit(self, skills: list[Skill]) -> list[Skill]:
        shown = {skill.id: skill for skill in self._shown(skills)}
        return [shown.get(skill.id) or _unnamed(skill) for skill in skills]

    def _shown(self, skills: list[Skill]) -> Iterator[Skill]:
        """The first entry that is too long ends the descriptions, though a later one might fit."""
        reason = f"its description is left out: the catalog is past {self._characters:,} characters"
        room = self._characters
        room_for_names = _NAMES_BUDGET - len(_NAMES_HEADING) + len(_SEPARATOR)
        for skill, origin in self._in_order(skills):
            if room >= 0:
                whole, size = _described(skill, origin)
                room -= size
                if room >= 0:
                    yield whole
                    continue
            name = skill.id + _SEPARATOR
            room_for_names -= len(name)
            if room_for_names < 0:
                return
            yield skill.shortened(name, reason)

    def _in_order(self, skills: list[Skill]) -> Iterator[tuple[Skill, Origin]]:
        """By root, strongest first. Neighbouring roots of one origin are sorted together."""
        by_root: dict[Root | None, list[Skill]] = defaultdict(list)
        for skill in skills:
            by_root[self._policy.roots_by_file.get(skill.location)].append(skill)
        origins = self._policy.origins
        parts: list[tuple[Origin, list[Skill]]] = [
            *((origins[root], by_root[root]) for root in origins if root.kind == "skill"),
            ("builtin", by_root[None]),
            *((origins[root], by_root[root]) for root in origins if root.kind == "command"),
        ]
        filled = (part for part in parts if part[1])
        for origin, neighbours in groupby(filled, key=lambda part: part[0]):
            # A skill that is left out still keeps the roots on either side of it apart.
            together = [skill for _, members in neighbours for skill in members if skill.listed]
            for skill in sorted(together, key=lambda skill: skill.id):
                yield skill, origin


def _described(skill: Skill, origin: Origin) -> tuple[Skill, int]:
    """The skill with the size of its whole entry, and what that takes from the budget."""
    if skill.builtin:
        size = BUILT_IN_CHARS[skill.id]
        return skill._replace(characters=size), size
    entry = (
        f"<skill>\n  <name>{skill.id}</name>\n"
        f"  <description>{(skill.description or '').translate(_ESCAPES)}</description>\n"
        f"  <location>{_SHOWN_ORIGINS.get(origin, origin)}</location>\n</skill>\n"
    )
    return skill._replace(tokens=estimate_tokens(entry), characters=len(entry)), js_length(entry)


def _unnamed(skill: Skill) -> Skill:
    if not skill.listed:
        return skill
    # By position, because `_replace` would add a tenth to a large listing.
    id, name, description, location, scope, builtin, effect, *_ = skill
    listed = False
    tokens = characters = 0
    return Skill(
        id,
        name,
        description,
        location,
        scope,
        builtin,
        effect,
        listed,
        tokens,
        skill.rivals,
        skill.copies,
        _UNNAMED,
        characters,
        skill.plugin,
    )
