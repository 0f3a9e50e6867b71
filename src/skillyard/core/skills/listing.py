"""Joins the registry with one agent's rules and the host's catalog."""

from functools import cached_property

from skillyard.core.permissions import Gate
from skillyard.core.skills.policy import Catalog, SkillPolicy
from skillyard.core.skills.registry import Registry
from skillyard.formats.collation import locale_key
from skillyard.records.skills import BUILT_IN, Builtin, Skill, SkillFile
from skillyard.records.tokens import BYTES_PER_TOKEN, estimate_tokens


class Listing:
    """The registered skills as one agent sees them."""

    def __init__(
        self, policy: SkillPolicy, catalog: Catalog, registry: Registry, gate: Gate
    ) -> None:
        self._policy = policy
        self._catalog = catalog
        self._registry = registry
        self._gate = gate
        self._builtins = {
            builtin.id: builtin for builtin in builtins_left(policy, catalog, registry)
        }

    def all(self) -> list[Skill]:
        """Every skill, in the catalog's order."""
        return list(self._all)

    def get(self, id: str) -> Skill | None:
        """The skill that answers to an id."""
        file = self._registry.winners.get(id)
        if self._catalog.fit:  # A budget ties each entry to all the others.
            return self.at(id, file.location if file else BUILT_IN)
        if file:
            return self._from_file(file)
        return self._from_builtin(self._builtins[id]) if id in self._builtins else None

    def at(self, id: str, location: str) -> Skill | None:
        """One copy of a skill. None if another copy shadows it."""
        return self._by_copy.get((id, location))

    @cached_property
    def _all(self) -> list[Skill]:
        registry = self._registry
        listed_rivals = [
            file
            for id, collision in registry.collisions.items()
            for file in collision.listed
            if file != registry.winners[id]
        ]
        skills = list(map(self._from_file, [*listed_rivals, *registry.winners.values()]))
        skills += map(self._from_builtin, self._builtins.values())
        skills.sort(key=lambda skill: locale_key(skill.id))
        return self._catalog.fit(skills) if self._catalog.fit else skills

    @cached_property
    def _by_copy(self) -> dict[tuple[str, str], Skill]:
        return {(skill.id, skill.location): skill for skill in self._all}

    def _from_file(self, file: SkillFile) -> Skill:
        id, name, description, hidden, location, root = file
        effect = self._gate.decide(id, file=location).effect
        listed = hidden is None and (effect != "deny" or self._gate.offers(id, location))
        entry = self._catalog.entry(id, name, description or "", location) if listed else ""
        rivals: tuple[str, ...] = ()
        copies = None
        if collision := self._registry.collisions.get(id):
            rivals = tuple(other.location for other in collision.files if other is not file)
            copies = self._registry.copies(id)
        # By position, because keywords would add a tenth to a large listing.
        builtin = False
        scope = root.scope
        return Skill(
            id,
            name,
            description,
            location,
            scope,
            builtin,
            effect,
            listed,
            estimate_tokens(entry),
            rivals,
            copies,
            hidden,
            len(entry),
            self._policy.plugin_of(file),
        )

    def _from_builtin(self, builtin: Builtin) -> Skill:
        listed = self._gate.offers(builtin.id)
        return Skill(
            id=builtin.id,
            name=builtin.id,
            description=builtin.summary,
            location=BUILT_IN,
            scope="builtin",
            builtin=True,
            effect=self._gate.decide(builtin.id).effect,
            listed=listed,
            tokens=builtin.tokens if listed else 0,
            rivals=(),
            copies=None,
            hidden=None,
            characters=BYTES_PER_TOKEN * builtin.tokens if listed else 0,
            plugin=None,
        )


def builtins_left(policy: SkillPolicy, catalog: Catalog, registry: Registry) -> list[Builtin]:
    """The built-in skills that no file replaces and no rule removes."""
    return [
        builtin
        for builtin in catalog.builtins
        if builtin.id not in registry.winners and not policy.removed_by(builtin.id)
    ]
