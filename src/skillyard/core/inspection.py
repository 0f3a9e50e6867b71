"""Explains one skill id: where it comes from and which rule decides, or why it is not loaded."""

from skillyard.core.missing import MissingSkill
from skillyard.core.permissions import Ruleset
from skillyard.core.view import View
from skillyard.errors import Diagnostic, NotFoundError, did_you_mean
from skillyard.records.skills import AgentVerdict, Copy, Inspection, Skill


def inspect(view: View, agent: str, id: str) -> Inspection:
    skill = view.listing(agent).get(id)
    return _loaded(view, agent, skill) if skill else _missing(view, agent, id)


def _loaded(view: View, agent: str, skill: Skill) -> Inspection:
    registry = view.registry
    decision = view.gate(agent).decide(skill.id)
    replaced = Ruleset(view.agent(agent).replaced, "skill").decide(skill.id)
    file = registry.winners.get(skill.id)
    copies = (
        Copy(rival.location, rival.root.scope, registry.is_identical(rival))
        for rival in reversed(registry.rivals(skill.id))
    )
    about_it = (found for found in registry.diagnostics if _is_about(found, skill))
    (quotable,) = view.quotable([skill])
    return Inspection(
        id=skill.id,
        skill=quotable,
        root=file.root.path if file else None,
        named_by=file.root.named_by if file else None,
        loadable=decision.effect != "deny",
        explicit=decision.is_explicit,
        rule=decision.rule,
        overridden=(*decision.overridden, *replaced.matched),
        agents=tuple(_verdict(view, name, skill) for name in view.agents),
        copies=tuple(copies),
        diagnostics=(*about_it, *view.config_diagnostics),
    )


def _is_about(found: Diagnostic, skill: Skill) -> bool:
    last_names = (found.path or "").replace("\\", "/").split("/")[-2:]
    return found.path == skill.location or skill.id in last_names


def _verdict(view: View, agent: str, skill: Skill) -> AgentVerdict:
    gate = view.gate(agent)
    decision = gate.decide(skill.id)
    listed = skill.hidden is None and gate.offers(skill.id)
    return AgentVerdict(agent, decision.effect, listed, decision.is_explicit, decision.rule)


def _missing(view: View, agent: str, id: str) -> Inspection:
    reasons = view.quoting.findings(MissingSkill(view, id).reasons())
    if not reasons:
        known = (skill.id for skill in view.listing(agent).all())
        problems = view.registry.diagnostics
        unfetched = [found for found in problems if found.code.startswith(("url_", "untrusted"))]
        raise NotFoundError(
            f"there is no skill `{id}`, in the host's folders or near them",
            help=did_you_mean(id, known) or "`skillyard list` shows the ids",
            diagnostics=[*view.config_diagnostics, *unfetched],
        )
    return Inspection(
        id=id,
        skill=None,
        root=None,
        named_by=None,
        loadable=False,
        explicit=False,
        rule=None,
        overridden=(),
        agents=(),
        copies=(),
        diagnostics=(*reasons, *view.config_diagnostics),
    )
