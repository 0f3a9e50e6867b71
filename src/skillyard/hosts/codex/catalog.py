"""Codex's catalog. Over its budget it shortens descriptions, and then drops whole entries."""

import os

from skillyard.core.host import Builtin
from skillyard.formats.tree import Map
from skillyard.records.skills import Skill
from skillyard.records.tokens import estimate_tokens

_BUILT_IN = ("imagegen", "openai-docs", "skill-creator", "skill-installer")
BUILTINS = [Builtin(id, "Built into Codex.", (25 + 2 * len(id) + 3) // 4) for id in _BUILT_IN]
_USUAL_TOKENS, _MOST_TOKENS = 5_440, 10_000
_MOST_CHARS = 1024
# Measured: the table of roots counts against the budget beyond about this much.
_FREE_TABLE_TOKENS = 33
_ROOT_END = f"{os.sep}skills{os.sep}"
_SCOPES = {"builtin": 0, "project": 1, "user": 2}
_DROPPED = "the catalog is over its budget, and the host drops the entry"


def entry(id: str, name: str, description: str, location: str) -> str:
    """As it is by default: without the description, and with the root shortened."""
    return f"- {id}: (file: r1/{location.rpartition(_ROOT_END)[2]})\n"


class Budget:
    def __init__(self, config: Map, home: str) -> None:
        self._describes = config.section("features").get("omit_skill_descriptions") is False
        named, window = (
            config.section("skills").get("max_context_tokens"),
            config.get("model_context_window"),
        )
        self._tokens = (
            min(named, _MOST_TOKENS) if named else window // 50 if window else _USUAL_TOKENS
        )
        self._system = os.path.join(home, ".system")

    def fit(self, skills: list[Skill]) -> list[Skill]:
        folders = {skill.location.rpartition(_ROOT_END)[0] for skill in skills if not skill.builtin}
        table = "".join(f"- `r0` = `{folder}/skills`\n" for folder in (self._system, *folders))
        room = self._tokens - max(estimate_tokens(table) - _FREE_TABLE_TOKENS, 0)
        listed = [skill for skill in skills if skill.listed]
        changed: dict[str, Skill] = {}
        if (spare := room - sum(skill.tokens for skill in listed)) < 0:
            for skill in sorted(listed, key=lambda s: (_SCOPES[s.scope], s.id, s.location)):
                if skill.tokens <= room:
                    room -= skill.tokens
                else:
                    changed[skill.location] = skill._replace(
                        listed=False, tokens=0, hidden=_DROPPED
                    )
        elif self._describes:
            changed = _described([skill for skill in listed if not skill.builtin], spare * 4)
        return [changed.get(skill.location, skill) for skill in skills] if changed else skills


def _described(skills: list[Skill], characters: int) -> dict[str, Skill]:
    """The spare characters are shared evenly, and a short description passes its rest on."""
    described = {}
    for done, skill in enumerate(sorted(skills, key=lambda s: len(s.description or ""))):
        text = (skill.description or "")[: min(characters // (len(skills) - done), _MOST_CHARS)]
        characters -= len(text)
        cut = (
            f"its description is cut to about {len(text):,} characters"
            if text != skill.description
            else None
        )
        described[skill.location] = skill._replace(
            tokens=skill.tokens + estimate_tokens(text), cut=cut
        )
    return described
