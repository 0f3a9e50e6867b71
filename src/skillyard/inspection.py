"""Explains one skill id: where it comes from and which rule decides, or why it is not loaded."""

from skillyard.errors import NotFoundError, did_you_mean
from skillyard.permissions import Ruleset
from skillyard.records import AgentVerdict, Copy, Inspection, Skill
from skillyard.skills.missing import explain_missing
from skillyard.snapshot import Snapshot


def inspect(snapshot: Snapshot, agent: str, id: str) -> Inspection:
    skill = snapshot.listing(agent).get(id)
    return _loaded(snapshot, agent, skill) if skill else _missing(snapshot, agent, id)


def _loaded(snapshot: Snapshot, agent: str, skill: Skill) -> Inspection:
    registry, decision = snapshot.registry, snapshot.gate(agent).decide(skill.id)
    replaced = Ruleset(snapshot.agent(agent).replaced, "skill").decide(skill.id)
    file = registry.winners.get(skill.id)
    rivals = reversed(registry.rivals.get(skill.id, []))
    about_it = (
        found
        for found in registry.diagnostics
        if found.path == skill.location
        or skill.id in (found.path or "").replace("\\", "/").split("/")[-2:]
    )
    return Inspection(
        id=skill.id,
        skill=skill,
        root=file.root.path if file else None,
        named_by=file.root.named_by if file else None,
        loadable=decision.effect != "deny",
        explicit=decision.is_explicit,
        rule=decision.rule,
        overridden=(*decision.overridden, *filter(None, (replaced.rule, *replaced.overridden))),
        agents=tuple(_verdict(snapshot, name, skill) for name in snapshot.setup.agents),
        copies=tuple(Copy(r.location, r.root.scope, registry.is_identical(r)) for r in rivals),
        diagnostics=(*about_it, *snapshot.reader.diagnostics),
    )


def _verdict(snapshot: Snapshot, agent: str, skill: Skill) -> AgentVerdict:
    gate = snapshot.gate(agent)
    decision = gate.decide(skill.id)
    listed = skill.hidden is None and gate.offers(skill.id)
    return AgentVerdict(agent, decision.effect, listed, decision.is_explicit, decision.rule)


def _missing(snapshot: Snapshot, agent: str, id: str) -> Inspection:
    setup, registry = snapshot.setup, snapshot.registry
    reasons = explain_missing(id, snapshot.host, setup, registry, snapshot.environment)
    if not reasons:
        known = (skill.id for skill in snapshot.listing(agent).all())
        unread = [
            found for found in registry.diagnostics if found.code.startswith(("url_", "untrusted"))
        ]
        raise NotFoundError(
            f"there is no skill `{id}`, in the host's folders or near them",
            help=did_you_mean(id, known) or "`skillyard list` shows the ids",
            diagnostics=[*snapshot.reader.diagnostics, *unread],
        )
    found = (*reasons, *snapshot.reader.diagnostics)
    return Inspection(id, None, None, None, False, False, None, (), (), (), found)
