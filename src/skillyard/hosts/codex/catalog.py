"""Codex's catalog. Over its budget it shortens descriptions, and then drops whole entries."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from skillyard.core.skills.policy import Catalog
from skillyard.hosts.codex import builtins, layout
from skillyard.hosts.codex.budget import Line, budget_tokens, byte_size, fitted, tokens_in
from skillyard.hosts.codex.config import Config
from skillyard.hosts.codex.models import model_of
from skillyard.hosts.codex.permissions import Switches
from skillyard.hosts.codex.root_table import RootFinder, root_table
from skillyard.records.skills import BUILT_IN, Builtin, Root, Skill
from skillyard.records.tokens import BYTES_PER_TOKEN, estimate_tokens

# The text around the entries, without the rows of the table. The host adds to it as below.
_WITH_TABLE_CHARS = 339
_WITHOUT_TABLE_CHARS = 480
_TAGS_CHARS = len("<skills_instructions></skills_instructions>")
_DESCRIPTIONS_CHARS = 14
_HOW_TO_WITH_TABLE_CHARS = 2_533
_HOW_TO_WITHOUT_TABLE_CHARS = 3_033
_MOST_DESCRIPTION_CHARS = 1_024
_ELLIPSIS = "..."
_DROPPED = "the catalog is over its budget, and the host drops the entry"
_ON_REQUEST = "it is used only when it is asked for by name"

_NAMES_ONLY = "Codex sends each skill's name and path, and no description"


class _Layout(NamedTuple):
    """One way to write the catalog: with a table of roots, or with every path in full."""

    lines: list[Line]
    # The characters of its description that each line keeps, or None if it is dropped.
    kept: list[int | None]
    table: str = ""
    table_tokens: int = 0

    @property
    def loss(self) -> tuple[int, int, int]:
        """The host picks the layout with the most entries, most description and fewest tokens."""
        pairs = zip(self.lines, self.kept, strict=True)
        shown = [(line, kept) for line, kept in pairs if kept is not None]
        described = sum(kept for _, kept in shown)
        tokens = sum(estimate_tokens(line.text(kept)) for line, kept in shown)
        return -len(shown), -described, self.table_tokens + tokens


class CodexCatalog:
    """`frame_characters` is the text around the entries that `fit` was last given."""

    def __init__(self, config: Config, roots: Sequence[Root], switches: Switches) -> None:
        self.frame_characters = 0
        self._config = config
        self._roots = roots
        self._switches = switches
        features = config.settings.section("features")
        self._has_descriptions = features.get("omit_skill_descriptions") is False
        self._has_builtins = not (builtins.why_off(config) or config.catalog_off)

    @property
    def catalog(self) -> Catalog:
        ids = builtins.SKILLS if self._has_builtins else ()
        # Every size depends on the other entries, so `fit` and `Setup.frames` give them all.
        own = [Builtin(id, builtins.SUMMARY, 0) for id in ids]
        return Catalog(_no_entry, 0, own, self.fit, None if self._has_descriptions else _NAMES_ONLY)

    def fit(self, skills: list[Skill]) -> list[Skill]:
        skills = list(map(_unlisted_if_on_request, self._with_builtin_twins(skills)))
        listed = self._in_order([skill for skill in skills if skill.listed])
        if not listed:
            return skills
        best = min(self._layouts(listed), key=lambda candidate: candidate.loss)
        self.frame_characters = self._frame(best.table)
        sized = {}
        for (skill, _), line, kept in zip(listed, best.lines, best.kept, strict=True):
            sized[skill.id, skill.location] = self._sized(skill, line, kept)
        return [sized.get((skill.id, skill.location), skill) for skill in skills]

    def _with_builtin_twins(self, skills: list[Skill]) -> Iterator[Skill]:
        """A file with a built-in skill's id does not replace it. The host lists both."""
        waiting = set(builtins.SKILLS) if self._has_builtins else set()
        for skill in skills:
            if skill.id in waiting and not skill.builtin:
                waiting.remove(skill.id)
                yield self._builtin_twin(skill.id)
            yield skill

    def _builtin_twin(self, id: str) -> Skill:
        effect = self._switches.effect(id, BUILT_IN)
        return Skill(
            id=id,
            name=id,
            description=builtins.SUMMARY,
            location=BUILT_IN,
            scope="builtin",
            builtin=True,
            effect=effect,
            listed=effect != "deny",
            tokens=0,
            rivals=(),
            copies=None,
            hidden=None,
            characters=0,
            plugin=None,
        )

    def _in_order(self, skills: list[Skill]) -> list[tuple[Skill, Root]]:
        """Built-in skills, the machine's, the project's, then the user's with the plugins'."""
        finder = RootFinder(self._roots, self._config.home)
        first = (
            layout.built_in_skills(self._config.home),
            os.path.join(layout.system_folder(self._config.environment), "skills"),
        )

        def position(found: tuple[Skill, Root]) -> tuple[int, str, str]:
            skill, root = found
            if root.path in first:
                return first.index(root.path), skill.id, skill.location
            return len(first) + (0 if root.project_folder else 1), skill.id, skill.location

        return sorted(((skill, finder.find(self._file(skill))) for skill in skills), key=position)

    def _layouts(self, listed: list[tuple[Skill, Root]]) -> Iterator[_Layout]:
        found = [(self._file(skill), root) for skill, root in listed]
        table = root_table(found, self._roots, self._config.environment.files)
        skills = [skill for skill, _ in listed]
        room = budget_tokens(self._config.settings)
        yield self._layout(skills, table.paths, room)
        # The table costs what it adds to the host's wording, which is longer without it.
        shared = (_DESCRIPTIONS_CHARS if self._has_descriptions else 0) - _TAGS_CHARS
        with_table = tokens_in(shared + _WITH_TABLE_CHARS + byte_size(table.text))
        cost = max(with_table - tokens_in(shared + _WITHOUT_TABLE_CHARS), 0)
        if cost < room:
            short = self._layout(skills, table.short_paths, room - cost)
            yield short._replace(table=table.text, table_tokens=cost)

    def _layout(self, skills: list[Skill], paths: list[str], room: int) -> _Layout:
        pairs = zip(skills, paths, strict=True)
        lines = [Line(skill.id, self._description(skill), path) for skill, path in pairs]
        return _Layout(lines, fitted(lines, room))

    def _description(self, skill: Skill) -> str:
        if not self._has_descriptions:
            return ""
        if skill.builtin:
            return " " * builtins.SKILLS[skill.id].description_characters
        description = skill.description or ""
        if len(description) > _MOST_DESCRIPTION_CHARS:
            return description[: _MOST_DESCRIPTION_CHARS - len(_ELLIPSIS)] + _ELLIPSIS
        return description

    def _sized(self, skill: Skill, line: Line, kept: int | None) -> Skill:
        if kept is None:
            return skill._replace(listed=False, hidden=_DROPPED)
        cut = None
        whole = line.description if skill.builtin else skill.description or ""
        if self._has_descriptions and kept < len(whole):
            cut = f"its description is cut to {kept:,} characters"
        entry = line.text(kept)
        # These entries are so short that rounding each up would add several percent to their sum.
        tokens = round(byte_size(entry) / BYTES_PER_TOKEN)
        return skill._replace(tokens=tokens, characters=len(entry), cut=cut)

    def _frame(self, table: str) -> int:
        characters = _WITH_TABLE_CHARS + len(table) if table else _WITHOUT_TABLE_CHARS
        if self._has_descriptions:
            characters += _DESCRIPTIONS_CHARS
        if model_of(self._config.settings).explains_skills:
            characters += _HOW_TO_WITH_TABLE_CHARS if table else _HOW_TO_WITHOUT_TABLE_CHARS
        return characters

    def _file(self, skill: Skill) -> str:
        return builtins.location(skill.id, self._config) if skill.builtin else skill.location


def _no_entry(id: str, name: str, description: str, location: str) -> str:
    return ""


def _unlisted_if_on_request(skill: Skill) -> Skill:
    if skill.builtin and not builtins.SKILLS[skill.id].is_listed:
        return skill._replace(listed=False, hidden=_ON_REQUEST)
    return skill
