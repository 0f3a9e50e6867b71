"""Claude Code's catalog. Every name stays, and descriptions are granted whole while they fit."""

import os
import re
from collections.abc import Sequence

from skillyard.core.host import Builtin, Root
from skillyard.formats.tree import Map
from skillyard.hosts.claude_code.config import Layout
from skillyard.records.skills import Skill

# The characters of each entry, as measured. Only the last survives `disableBundledSkills`.
_BUILT_IN = {
    "dataviz": 1448,
    "update-config": 708,
    "keybindings-help": 249,
    "code-review": 1076,
    "simplify": 189,
    "fewer-permission-prompts": 192,
    "loop": 345,
    "claude-api": 1187,
    "workflow-authoring": 253,
    "run": 369,
    "init": 68,
    "security-review": 91,
    "plugin-authoring": 276,
}
_MAY_BE_CUT = ("init", "security-review")
BUILTINS = [Builtin(id, "Built into Claude Code.", size // 4) for id, size in _BUILT_IN.items()]
_MOST_CHARS = 1536
# A window's characters, for the default model and for those with 200,000 tokens.
_WIDE, _NARROW = 3_000_000, 800_000
_OVER_BUDGET = "its description is left out: the catalog is over its budget"


def entry(id: str, name: str, description: str, location: str) -> str:
    alias = f" ({name})" if name != id and re.fullmatch(r"[\w:-]+", name) else ""
    return f"- {id}{alias}: {description.replace('<', '&lt;').replace('>', '&gt;')}\n"


class Budget:
    def __init__(self, layout: Layout, settings: Map, roots: Sequence[Root]) -> None:
        self._layout, self._overrides = layout, settings.section("skillOverrides")
        self._cap = int(settings.get("skillListingMaxDescChars", _MOST_CHARS))
        self._ranks = {root.path: rank for rank, root in enumerate(reversed(roots))}
        variables = layout.environment.variables
        model = variables.get("ANTHROPIC_MODEL") or settings.get("model", "")
        is_narrow = ("haiku" in model or "-4-" in model) and "[1m]" not in model
        share = settings.get("skillListingBudgetFraction", 0.01) * (_NARROW if is_narrow else _WIDE)
        named = variables.get("SLASH_COMMAND_TOOL_CHAR_BUDGET", "")
        self._characters = int(named) if named.isdecimal() and int(named) else int(share)

    def fit(self, skills: list[Skill]) -> list[Skill]:
        listed = [skill for skill in skills if skill.listed]
        changed = {skill.id: cut for skill in listed if (cut := self._capped(skill))}
        extras = {s.id: self._size(s) - len(s.id) - 3 for s in listed if not self._is_bare(s)}
        room = self._characters + 1 - sum(len(skill.id) + 3 for skill in listed)
        if sum(extras.values()) > room:
            for skill in sorted((s for s in listed if s.id in extras), key=self._turn):
                if extras[skill.id] <= room or (skill.builtin and skill.id not in _MAY_BE_CUT):
                    room -= extras[skill.id]
                else:
                    changed[skill.id] = skill.shortened(f"- {skill.id}\n", _OVER_BUDGET)
        return [changed.get(skill.id, skill) for skill in skills] if changed else skills

    def _is_bare(self, skill: Skill) -> bool:
        return self._overrides.get(skill.id) == "name-only"

    def _capped(self, skill: Skill) -> Skill | None:
        if self._overrides and self._is_bare(skill):
            reason = f"its description is left out by {self._overrides.place(skill.id)}"
            return skill.shortened(f"- {skill.id}\n", reason)
        if len(skill.description or "") > self._cap:
            text = entry(skill.id, skill.name, (skill.description or "")[: self._cap], "")
            return skill.shortened(text, f"its description is cut at {self._cap:,} characters")
        return None

    def _size(self, skill: Skill) -> int:
        if skill.builtin:
            return _BUILT_IN[skill.id]
        return len(entry(skill.id, skill.name, (skill.description or "")[: self._cap], ""))

    def _turn(self, skill: Skill) -> tuple[int, int]:
        """Most built-ins, then skills that have been used, then the catalog's order."""
        if skill.builtin:
            return (1 if skill.id in _MAY_BE_CUT else -(2**62)), 0
        uses = self._layout.state.get("skillUsage", {}).get(skill.id)
        rank = self._ranks.get(skill.location.rsplit(os.sep, 2)[0], len(self._ranks))
        return -uses.get("usageCount", 0) if uses else 0, rank
