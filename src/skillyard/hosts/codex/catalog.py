"""Codex's catalog. Over its budget it shortens descriptions, and then drops whole entries."""

import os

from skillyard.core.skills.policy import Catalog
from skillyard.hosts.codex.config import Config
from skillyard.records.skills import Builtin, Skill
from skillyard.records.tokens import BYTES_PER_TOKEN, estimate_tokens

_BUILT_IN = ("imagegen", "openai-docs", "skill-creator", "skill-installer")
_FRAME_CHARS = 440
_USUAL_TOKENS = 5_440
_MOST_TOKENS = 10_000
_WINDOW_PARTS = 50
_MOST_DESCRIPTION_CHARS = 1024
# Measured: the table of roots counts against the budget beyond about this much.
_FREE_TABLE_TOKENS = 33
_ROOT_END = f"{os.sep}skills{os.sep}"
_SCOPE_ORDER = ("builtin", "project", "user")
_DROPPED = "the catalog is over its budget, and the host drops the entry"


def catalog(config: Config) -> Catalog:
    is_bundled = config.settings.section("skills").section("bundled").get("enabled") is not False
    builtins = list(map(_builtin, _BUILT_IN)) if is_bundled and not config.catalog_off else []
    return Catalog(_entry, _FRAME_CHARS, builtins, _Budget(config).fit)


def _builtin(id: str) -> Builtin:
    return Builtin(id, "Built into Codex.", estimate_tokens(f"- {id}: (file: r0/{id}/SKILL.md)\n"))


def _entry(id: str, name: str, description: str, location: str) -> str:
    """As it is by default: without the description, and with the root shortened."""
    return f"- {id}: (file: r1/{location.rpartition(_ROOT_END)[2]})\n"


class _Budget:
    def __init__(self, config: Config) -> None:
        features = config.settings.section("features")
        self._has_descriptions = features.get("omit_skill_descriptions") is False
        self._tokens = _budget_tokens(config)
        self._builtin_folder = os.path.join(config.home, ".system")

    def fit(self, skills: list[Skill]) -> list[Skill]:
        room = self._tokens - self._table_tokens(skills)
        listed = [skill for skill in skills if skill.listed]
        spare = room - sum(skill.tokens for skill in listed)
        if spare < 0:
            changed = _dropped(listed, room)
        elif self._has_descriptions:
            own = [skill for skill in listed if not skill.builtin]
            changed = _described(own, spare * BYTES_PER_TOKEN)
        else:
            return skills
        return [changed.get(skill.location, skill) for skill in skills]

    def _table_tokens(self, skills: list[Skill]) -> int:
        folders = {skill.location.rpartition(_ROOT_END)[0] for skill in skills if not skill.builtin}
        rows = (f"- `r0` = `{folder}/skills`\n" for folder in (self._builtin_folder, *folders))
        return max(estimate_tokens("".join(rows)) - _FREE_TABLE_TOKENS, 0)


def _budget_tokens(config: Config) -> int:
    if named := config.settings.section("skills").get("max_context_tokens"):
        return int(min(named, _MOST_TOKENS))
    if window := config.settings.get("model_context_window"):
        return int(window // _WINDOW_PARTS)
    return _USUAL_TOKENS


def _dropped(listed: list[Skill], room: int) -> dict[str, Skill]:
    dropped = {}
    for skill in sorted(listed, key=lambda s: (_SCOPE_ORDER.index(s.scope), s.id, s.location)):
        if skill.tokens <= room:
            room -= skill.tokens
        else:
            dropped[skill.location] = skill._replace(
                listed=False, tokens=0, characters=0, hidden=_DROPPED
            )
    return dropped


def _described(skills: list[Skill], characters: int) -> dict[str, Skill]:
    """The spare characters are shared evenly, and a short description passes its rest on."""
    described = {}
    for done, skill in enumerate(sorted(skills, key=lambda skill: len(skill.description or ""))):
        share = characters // (len(skills) - done)
        text = (skill.description or "")[: min(share, _MOST_DESCRIPTION_CHARS)]
        characters -= len(text)
        cut = None
        if text != skill.description:
            cut = f"its description is cut to about {len(text):,} characters"
        tokens = skill.tokens + estimate_tokens(text)
        described[skill.location] = skill._replace(
            tokens=tokens, characters=skill.characters + len(text), cut=cut
        )
    return described
