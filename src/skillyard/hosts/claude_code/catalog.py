"""Claude Code's catalog. Every name stays, and descriptions are granted whole while they fit."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from skillyard.core.skills.policy import Catalog
from skillyard.hosts.claude_code.config import Config
from skillyard.records.skills import Builtin, Root, Skill
from skillyard.records.tokens import BYTES_PER_TOKEN

# The characters of each entry, as measured.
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
# The one that survives `disableBundledSkills`.
_ALWAYS_THERE = "plugin-authoring"
_MAY_BE_CUT = ("init", "security-review")
_FRAME_CHARS = 65
_MOST_DESCRIPTION_CHARS = 1536
# The characters of the default model's window, and of a window of 200,000 tokens.
_WIDE_WINDOW = 3_000_000
_NARROW_WINDOW = 800_000
_OVER_BUDGET = "its description is left out: the catalog is over its budget"


def catalog(config: Config, roots: Sequence[Root], taken: Callable[[], int]) -> Catalog:
    """`taken` gives the characters of the entries that come from no skill or command file."""
    ids = [_ALWAYS_THERE] if config.settings.get("disableBundledSkills") else _BUILT_IN
    builtins = [
        Builtin(id, "Built into Claude Code.", _BUILT_IN[id] // BYTES_PER_TOKEN) for id in ids
    ]
    return Catalog(entry, _FRAME_CHARS, builtins, _Budget(config, roots, taken).fit)


def entry(id: str, name: str, description: str, location: str = "") -> str:
    return f"- {_label(id, name)}: {description.replace('<', '&lt;').replace('>', '&gt;')}\n"


def _bare_entry(skill: Skill) -> str:
    return f"- {_label(skill.id, skill.name)}\n"


def _label(id: str, name: str) -> str:
    return f"{id} ({name})" if name != id and re.fullmatch(r"[\w:-]+", name) else id


class _Budget:
    def __init__(self, config: Config, roots: Sequence[Root], taken: Callable[[], int]) -> None:
        self._taken = taken
        self._layout = config.layout
        self._overrides = config.settings.section("skillOverrides")
        self._cap = int(config.settings.get("skillListingMaxDescChars", _MOST_DESCRIPTION_CHARS))
        self._roots = roots
        self._characters = _budget_characters(config)

    def fit(self, skills: list[Skill]) -> list[Skill]:
        listed = [skill for skill in _by_folder(skills) if skill.listed]
        changed = {skill: cut for skill in listed if (cut := self._capped(skill))}
        for skill in self._left_bare(listed):
            changed[skill] = skill.shortened(_bare_entry(skill), _OVER_BUDGET)
        return [changed.get(skill, skill) for skill in skills] if changed else skills

    def _left_bare(self, listed: list[Skill]) -> Iterator[Skill]:
        """The skills whose descriptions find no room."""
        described = [skill for skill in listed if not self._is_name_only(skill)]
        bare = {skill.id: len(_bare_entry(skill)) for skill in listed}
        extras = {skill.id: self._size(skill) - bare[skill.id] for skill in described}
        # The last entry has no line end.
        room = self._characters + 1 - sum(bare[skill.id] for skill in listed)
        room -= self._taken()
        if sum(extras.values()) <= room:
            return
        for skill in sorted(described, key=self._turn):
            if extras[skill.id] <= room or _is_never_cut(skill):
                room -= extras[skill.id]
            else:
                yield skill

    def _is_name_only(self, skill: Skill) -> bool:
        return not skill.plugin and self._overrides.get(skill.id) == "name-only"

    def _is_too_long(self, skill: Skill) -> bool:
        return len(skill.description or "") > self._cap

    def _capped(self, skill: Skill) -> Skill | None:
        if self._is_name_only(skill):
            reason = f"its description is left out by {self._overrides.place(skill.id)}"
            return skill.shortened(_bare_entry(skill), reason)
        if self._is_too_long(skill):
            reason = f"its description is cut at {self._cap:,} characters"
            return skill.shortened(self._capped_entry(skill), reason)
        return None

    def _capped_entry(self, skill: Skill) -> str:
        return entry(skill.id, skill.name, (skill.description or "")[: self._cap], skill.location)

    def _size(self, skill: Skill) -> int:
        if skill.builtin:
            return _BUILT_IN[skill.id]
        return len(self._capped_entry(skill)) if self._is_too_long(skill) else skill.characters

    def _turn(self, skill: Skill) -> tuple[float, int]:
        """Most built-ins, then skills that have been used, then the catalog's order."""
        if skill.builtin:
            return float("-inf" if _is_never_cut(skill) else "inf"), 0
        usage = self._layout.usage.get(skill.id)
        location = skill.location + os.sep
        ranks = (rank for start, rank in self._ranks[skill.plugin] if location.startswith(start))
        return -usage.times if usage else 0, next(ranks, 0)

    @cached_property
    def _ranks(self) -> dict[str | None, list[tuple[str, int]]]:
        """Each path that is read, with its position in the catalog, by its plugin."""
        ranks = defaultdict(list)
        positions: dict[object, int] = {}
        for root in reversed(self._roots):
            plugin = root.owner.id if root.owner else None
            for path in [named.path for named in root.scan.named] or [root.path]:
                # Your commands and the project's are sorted together.
                group = root.kind if root.kind == "command" and not plugin else (plugin, path)
                ranks[plugin].append((path + os.sep, positions.setdefault(group, len(positions))))
        return ranks


def _by_folder(skills: list[Skill]) -> list[Skill]:
    """A plugin's files in one folder stay together, at the place of the first of them."""
    groups = defaultdict(list)
    for skill in skills:
        folder = skill.location.rpartition(os.sep)[0]
        groups[folder if skill.plugin else skill.id].append(skill)
    return [skill for group in groups.values() for skill in group]


def _is_never_cut(skill: Skill) -> bool:
    return skill.builtin and skill.id not in _MAY_BE_CUT


def _budget_characters(config: Config) -> int:
    variables = config.layout.environment.variables
    named = variables.get("SLASH_COMMAND_TOOL_CHAR_BUDGET", "")
    if named.isdecimal() and int(named):
        return int(named)
    model = variables.get("ANTHROPIC_MODEL") or config.settings.get("model", "")
    is_narrow = ("haiku" in model or "-4-" in model) and "[1m]" not in model
    window = _NARROW_WINDOW if is_narrow else _WIDE_WINDOW
    return int(config.settings.get("skillListingBudgetFraction", 0.01) * window)
