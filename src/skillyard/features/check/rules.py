"""Lints permission rules: those that match no skill, and those that never decide."""

import os
from collections.abc import Iterator

from skillyard.core.permissions import Ruleset, describe
from skillyard.core.view import View
from skillyard.errors import Diagnostic, Place, did_you_mean
from skillyard.formats import wildcard
from skillyard.formats.tree import shown
from skillyard.records.rules import Rule


def check_rules(view: View) -> Iterator[Diagnostic]:
    agents = view.unchecked_setup.agents.values()
    written = {rule: None for agent in agents for rule in agent.rules if rule.path}
    ids = [*view.registry.winners, *(builtin.id for builtin in view.host.builtins)]
    matched, winners, beaten_by = _contests(view, ids) if written else (set(), set(), {})
    for rule in written:
        is_for_skills = rule.action.removesuffix(" *") == "skill"
        if rule.action.lower() in ("skill", "skills") and not is_for_skills:
            problem = f"`{shown(rule.action)}` is not an action, so this rule never matches"
            yield Diagnostic("rule_unmatched", "warning", problem, *rule.place, "write `skill`")
        elif is_for_skills and rule.place not in matched and rule.pattern != "*":
            problem = f"`{shown(rule.pattern)}` matches no skill here"
            yield Diagnostic(
                "rule_unmatched", "warning", problem, *rule.place, _advice(view, rule, ids)
            )
        elif is_for_skills and rule.place not in winners and rule.place in beaten_by:
            problem = f"this rule never decides: {describe(beaten_by[rule.place])} always wins"
            yield Diagnostic(
                "rule_overridden",
                "warning",
                problem,
                *rule.place,
                "the last match wins, so put it later",
            )
    for rule in {rule: None for agent in agents for rule in agent.replaced}:
        if wildcard.matches(rule.action, "skill") and rule.effect != "allow":
            problem = f"this {rule.effect} is lost: a later config replaces its key"
            yield Diagnostic(
                "rule_overridden", "warning", problem, *rule.place, "repeat it in that config"
            )


def _contests(view: View, ids: list[str]) -> tuple[set[Place], set[Place], dict[Place, Rule]]:
    """The rules that match a skill, those that get their way, and what beats the others."""
    matched, winners = set(), set()
    beaten_by: dict[Place, Rule] = {}
    lists = {
        tuple(r for r in agent.rules if r.path) for agent in view.unchecked_setup.agents.values()
    }
    spell, files = view.unchecked_setup.aliases, view.registry.files
    spelled = [*([id] for id in ids), *(spell(f.id, f.location) for f in files if spell)]
    for rules in lists:
        ruleset = Ruleset(rules, "skill")
        # A pattern stands in for the skills that it may match one day.
        patterns = (rule.pattern for rule in rules if not wildcard.is_literal(rule.pattern))
        installed = {ruleset.decide(*subjects) for subjects in spelled}
        matched |= {rule.place for d in installed if d.rule for rule in (d.rule, *d.overridden)}
        for effect, winner, overridden in {*installed, *map(ruleset.decide, patterns)}:
            if winner:
                winners |= {rule.place for rule in (winner, *overridden) if rule.effect == effect}
                beaten_by |= dict.fromkeys((rule.place for rule in overridden), winner)
    return matched, winners, beaten_by


def _advice(view: View, rule: Rule, ids: list[str]) -> str:
    for file in view.registry.winners.values():
        if rule.pattern in (file.name, os.path.basename(os.path.dirname(file.location))):
            return f"rules match the id, which is `{file.id}`"
    return (
        did_you_mean(shown(rule.pattern), ids[:2000])
        or "correct it, or delete it if the skill is gone"
    )
