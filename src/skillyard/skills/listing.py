"""Joins the registry with one agent's rules."""

from skillyard.formats.collation import locale_key
from skillyard.host import BUILT_IN, Builtin, Host
from skillyard.permissions import Gate
from skillyard.records import Skill, estimate_tokens
from skillyard.skills.registry import Registry, SkillFile


class Listing:
    """The registered skills as one agent sees them."""

    def __init__(self, host: Host, registry: Registry, gate: Gate) -> None:
        self._host, self._registry, self._gate = host, registry, gate
        self._builtins = {
            builtin.id: builtin
            for builtin in host.builtins
            if builtin.id not in registry.winners and not registry.is_removed(builtin.id)
        }

    def all(self) -> list[Skill]:
        """Every skill, in the catalog's order."""
        skills = list(map(self._from_file, self._registry.winners.values()))
        skills += map(self._from_builtin, self._builtins.values())
        return sorted(skills, key=lambda skill: locale_key(skill.id))

    def entries(self) -> dict[str, str]:
        """The host's own text for each listed skill that is a file."""
        skills = (skill for skill in self.all() if skill.listed and not skill.builtin)
        entry = self._host.catalog_entry
        return {s.id: entry(s.id, s.name, s.description or "", s.location) for s in skills}

    def get(self, id: str) -> Skill | None:
        if file := self._registry.winners.get(id):
            return self._from_file(file)
        return self._from_builtin(self._builtins[id]) if id in self._builtins else None

    def _from_file(self, file: SkillFile) -> Skill:
        id, name, description, hidden, location, root = file
        effect = self._gate.decide(id).effect
        listed = hidden is None and (effect != "deny" or self._gate.offers(id))
        entry = self._host.catalog_entry(id, name, description or "", location) if listed else ""
        rivals = self._registry.rivals.get(id)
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
