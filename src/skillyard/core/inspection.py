"""Explains one skill id: where it comes from and which rule decides, or why it is not loaded."""

from skillyard.core.permissions import Ruleset
from skillyard.core.skills.missing import explain_missing
from skillyard.core.view import View
from skillyard.errors import NotFoundError, did_you_mean
from skillyard.records.skills import AgentVerdict, Copy, Inspection, Skill


def inspect(view: View, agent: str, id: str) -> Inspection:
    skill = view.listing(agent).get(id)
    return _loaded(view, agent, skill) if skill else _missing(view, agent, id)


def _loaded(view: View, agent: str, skill: Skill) -> Inspection:
    registry, decision = view.registry, view.gate(agent).decide(skill.id)
    replaced = Ruleset(view.agent(agent).replaced, "skill").decide(skill.id)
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
        agents=tuple(_verdict(view, name, skill) for name in view.setup.agents),
        copies=tuple(Copy(r.location, r.root.scope, registry.is_identical(r)) for r in rivals),
        diagnostics=(*about_it, *view.reader.diagnostics),
    )


def _verdict(view: View, agent: str, skill: Skill) -> AgentVerdict:
    gate = view.gate(agent)
    decision = gate.decide(skill.id)
    listed = skill.hidden is None and gate.offers(skill.id)
    return AgentVerdict(agent, decision.effect, listed, decision.is_explicit, decision.rule)


def _missing(view: View, agent: str, id: str) -> Inspection:
    setup, registry = view.setup, view.registry
    reasons = explain_missing(id, view.host, setup, registry, view.environment)
    if not reasons:
        known = (skill.id for skill in view.listing(agent).all())
        unread = [
            found for found in registry.diagnostics if found.code.startswith(("url_", "untrusted"))
        ]
        raise NotFoundError(
            f"there is no skill `{id}`, in the host's folders or near them",
            help=did_you_mean(id, known) or "`skillyard list` shows the ids",
            diagnostics=[*view.reader.diagnostics, *unread],
        )
    found = (*reasons, *view.reader.diagnostics)
    return Inspection(id, None, None, None, False, False, None, (), (), (), found)
