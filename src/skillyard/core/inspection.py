"""Explains one id: where it comes from and what decides, or why it is not loaded."""

from collections.abc import Sequence

from skillyard.core.census import Census, catalog_row
from skillyard.core.item_inspection import ItemSearch
from skillyard.core.missing import MissingSkill
from skillyard.core.permissions import Ruleset
from skillyard.core.provenance import with_sources
from skillyard.core.view import View
from skillyard.errors import Diagnostic, NotFoundError, did_you_mean
from skillyard.records.inspection import AgentVerdict, Copy, Inspection
from skillyard.records.items import NOUNS, Kind
from skillyard.records.skills import Skill


def inspect(view: View, agent: str, id: str, kinds: Sequence[Kind] = ()) -> Inspection:
    """Without `kinds`, a skill goes before any other item of its id."""
    census = Census(view, agent)
    search = ItemSearch(view, census, id, kinds)
    skill = view.listing(agent).get(id)
    file = view.registry.winners.get(id)
    kind = file.root.kind if file else "skill"
    if skill and (kind in kinds or not kinds):
        found = _loaded(view, agent, skill)
        return found._replace(
            kind=kind,
            items=(catalog_row(skill, kind),),
            diagnostics=(*found.diagnostics, *_namesakes(search, skill)),
        )
    return search.inspection() or _missing(view, agent, id, kinds, search)


def _namesakes(search: ItemSearch, skill: Skill) -> list[Diagnostic]:
    notes = []
    for item, _ in search.found():
        if item.place.path != skill.location:
            problem = f"`{skill.id}` also names this {NOUNS[item.kind]}"
            help = f"add --kind {item.kind} to inspect that"
            notes.append(Diagnostic("ambiguous_id", "info", problem, *item.place, help))
    return notes


def _loaded(view: View, agent: str, skill: Skill) -> Inspection:
    registry = view.registry
    decision = view.gate(agent).decide(skill.id)
    replaced = Ruleset(view.agent(agent).replaced, "skill").decide(skill.id)
    file = registry.winners.get(skill.id)
    copies = (
        Copy(rival.location, rival.root.scope, registry.is_identical(rival))
        for rival in reversed(registry.rivals(skill.id))
    )
    about_it = [found for found in registry.diagnostics if _is_about(found, skill)]
    if skill.builtin:
        # A file of this name was probably meant to replace it.
        about_it += view.quoting.findings(MissingSkill(view, skill.id).reasons())
    (quotable,) = with_sources(view.quotable([skill]), view)
    return Inspection(
        id=skill.id,
        skill=quotable,
        root=file.root.path if file else None,
        named_by=file.root.named_by if file else None,
        loadable=decision.effect != "deny" and not _is_refused_to_model(view, skill.id),
        explicit=decision.is_explicit,
        rule=decision.rule,
        overridden=(*decision.overridden, *replaced.matched),
        agents=tuple(_verdict(view, name, skill) for name in view.agents),
        copies=tuple(copies),
        description=quotable.description,
        diagnostics=(*dict.fromkeys(about_it), *view.config_diagnostics),
    )


def _is_refused_to_model(view: View, id: str) -> bool:
    """A model may still get a listed copy where the host refuses it the winner."""
    registry = view.registry
    if id not in registry.winners:
        return False
    listed = registry.collisions[id].listed if id in registry.collisions else ()
    return all(map(view.setup.skills.refuses_to_model, (registry.winners[id], *listed)))


def _is_about(found: Diagnostic, skill: Skill) -> bool:
    last_names = (found.path or "").replace("\\", "/").split("/")[-2:]
    return found.path == skill.location or skill.id in last_names


def _verdict(view: View, agent: str, skill: Skill) -> AgentVerdict:
    gate = view.gate(agent)
    decision = gate.decide(skill.id)
    listed = skill.hidden is None and gate.offers(skill.id)
    return AgentVerdict(agent, decision.effect, listed, decision.is_explicit, decision.rule)


def _missing(
    view: View, agent: str, id: str, kinds: Sequence[Kind], search: ItemSearch
) -> Inspection:
    reasons = search.reasons()
    if not kinds or "skill" in kinds or "command" in kinds:
        # A file that is known as an item of another kind was not meant as a skill.
        about_skills = [r for r in MissingSkill(view, id).reasons() if not search.has_file(r.path)]
        explained = {reason.path for reason in about_skills}
        reasons = about_skills + [reason for reason in reasons if reason.path not in explained]
    if reasons:
        diagnostics = [*view.quoting.findings(reasons), *view.config_diagnostics]
        return Inspection(id, diagnostics=tuple(dict.fromkeys(diagnostics)))
    known = [*(skill.id for skill in view.listing(agent).all()), *search.ids]
    problems = view.registry.diagnostics
    unfetched = [found for found in problems if found.code.startswith(("url_", "untrusted"))]
    what = " or ".join(NOUNS[kind] for kind in kinds) or "skill or other item"
    raise NotFoundError(
        f"there is no {what} `{id}`, in the host's folders or near them",
        help=did_you_mean(id, known) or "`skillyard list --kind all` shows the ids",
        diagnostics=[*view.config_diagnostics, *unfetched],
    )
