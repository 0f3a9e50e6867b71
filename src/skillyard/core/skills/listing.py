"""Joins the registry with one agent's rules."""

from functools import cached_property

from skillyard.core.host import Builtin, Host, Setup
from skillyard.core.permissions import Gate
from skillyard.core.skills.registry import Registry, SkillFile
from skillyard.formats.collation import locale_key
from skillyard.records.skills import BUILT_IN, Skill
from skillyard.records.tokens import estimate_tokens


class Listing:
    """The registered skills as one agent sees them."""

    def __init__(self, host: Host, setup: Setup, registry: Registry, gate: Gate) -> None:
        self._host, self._registry, self._gate = host, registry, gate
        self._fit, self._lists_all = setup.fit, host.collisions == "listed"
        self._builtins = {
            builtin.id: builtin
            for builtin in (host.builtins if setup.builtins is None else setup.builtins)
            if builtin.id not in registry.winners and not registry.is_removed(builtin.id)
        }

    def all(self) -> list[Skill]:
        """Every skill, in the catalog's order."""
        files = self._registry.files if self._lists_all else self._registry.winners.values()
        skills = list(map(self._from_file, files))
        skills += map(self._from_builtin, self._builtins.values())
        skills.sort(key=lambda skill: locale_key(skill.id))
        return self._fit(skills) if self._fit else skills

    @cached_property
    def _fitted(self) -> dict[str, Skill]:
        return {skill.id: skill for skill in self.all()}

    def characters(self, skill: Skill) -> int:
        """The length of a skill's entry in the host's own catalog."""
        if skill.builtin or self._fit:
            return 4 * skill.tokens - 1
        return len(
            self._host.catalog_entry(skill.id, skill.name, skill.description or "", skill.location)
        )

    def get(self, id: str) -> Skill | None:
        if self._fit:  # A budget ties each entry to all the others.
            return self._fitted.get(id)
        if file := self._registry.winners.get(id):
            return self._from_file(file)
        return self._from_builtin(self._builtins[id]) if id in self._builtins else None

    def _from_file(self, file: SkillFile) -> Skill:
        id, name, description, hidden, location, root = file
        effect = self._gate.decide(id, file=location).effect
        listed = hidden is None and (effect != "deny" or self._gate.offers(id, location))
        entry = self._host.catalog_entry(id, name, description or "", location) if listed else ""
        rivals = self._registry.rivals.get(id)
        if rivals and self._lists_all:
            rivals = [other for other in (*rivals, self._registry.winners[id]) if other is not file]
        return Skill(
            id,
            name,
            description,
            location,
            root.scope,
            False,
            effect,
            listed,
            estimate_tokens(entry),
            tuple(rival.location for rival in rivals) if rivals else (),
            self._registry.copies(id) if rivals else None,
            hidden,
        )

    def _from_builtin(self, builtin: Builtin) -> Skill:
        id, summary, tokens = builtin
        effect, listed = self._gate.decide(id).effect, self._gate.offers(id)
        tokens = tokens if listed else 0
        return Skill(
            id, id, summary, BUILT_IN, "builtin", True, effect, listed, tokens, (), None, None
        )
