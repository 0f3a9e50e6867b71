"""Lints permission rules: those that match no skill, and those that never decide."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence

from skillyard.core.permissions import Ruleset, describe, is_about
from skillyard.core.view import View
from skillyard.errors import Diagnostic, Place, did_you_mean
from skillyard.formats import wildcard
from skillyard.formats.tree import shown
from skillyard.records.rules import Rule
from skillyard.records.skills import SKILL_FILE
from skillyard.system.paths import is_within

_MOST_SUGGESTIONS_FROM = 2000


def check_rules(view: View, is_wanted: Callable[[str], bool]) -> Iterator[Diagnostic]:
    agents = view.unchecked_setup.permissions.agents.values()
    written = dict.fromkeys(rule for agent in agents for rule in agent.rules if rule.path)
    if any(is_wanted(rule.path or "") for rule in written):
        contests = _Contests(view)
        yield from filter(None, map(contests.judge, written))
    for rule in dict.fromkeys(rule for agent in agents for rule in agent.replaced):
        if is_about(rule, "skill") and rule.effect != "allow":
            problem = f"this {rule.effect} is lost: a later config replaces its key"
            yield _warning("rule_overridden", rule, problem, "repeat it in that config")


class _Contests:
    """Tries every skill against every agent's rules, and notes how each rule fares."""

    def __init__(self, view: View) -> None:
        self._registry = view.registry
        builtins = view.unchecked_setup.catalog.builtins
        self._ids = [*view.registry.winners, *(builtin.id for builtin in builtins)]
        self._matched: set[Place] = set()
        self._effective: set[Place] = set()
        self._beaten_by: dict[Place, Rule] = {}
        subjects = {tuple(view.subjects_of(id)) for id in self._ids}
        subjects |= {tuple(view.subjects_of(f.id, f.location)) for f in view.registry.files}
        agents = view.unchecked_setup.permissions.agents.values()
        self._written = {
            (rule.pattern, rule.effect, rule.path)
            for agent in agents
            for rule in agent.rules
            if rule.action == "skill"
        }
        self._off_roots = [root for root in view.unchecked_setup.skills.roots if root.off]
        for rules in {tuple(rule for rule in agent.rules if rule.path) for agent in agents}:
            self._try(rules, subjects)

    def judge(self, rule: Rule) -> Diagnostic | None:
        if rule.action != "skill":
            if rule.action.lower() not in ("skill", "skills"):
                return None
            problem = f"`{shown(rule.action)}` is not an action, so this rule never matches"
            return _warning("rule_unmatched", rule, problem, "write `skill`")
        if rule.place not in self._matched and rule.pattern != "*":
            if self._has_twin(rule) or self._waits_for_plugin(rule):
                return None
            problem = f"`{shown(rule.pattern)}` matches no skill here"
            return _warning("rule_unmatched", rule, problem, self._advice(rule))
        if rule.place not in self._effective and rule.place in self._beaten_by:
            problem = (
                f"this rule never decides: {describe(self._beaten_by[rule.place])} always wins"
            )
            return _warning(
                "rule_overridden", rule, problem, "the last match wins, so put it later"
            )
        return None

    def _try(self, rules: Sequence[Rule], subjects: Iterable[Sequence[str]]) -> None:
        ruleset = Ruleset(rules, "skill")
        decisions = {ruleset.decide(*names) for names in subjects}
        self._matched.update(rule.place for decision in decisions for rule in decision.matched)
        # A pattern stands in for the skills that it may match one day.
        patterns = (rule.pattern for rule in rules if not wildcard.is_literal(rule.pattern))
        for decision in decisions.union(map(ruleset.decide, patterns)):
            if decision.rule is None:
                continue
            self._effective.update(r.place for r in decision.matched if r.effect == decision.effect)
            for rule in decision.overridden:
                self._beaten_by[rule.place] = decision.rule

    def _has_twin(self, rule: Rule) -> bool:
        """Hosts that share a config may know one skill by two ids, and then it has two rules."""
        return (self._id_meant_by(rule), rule.effect, rule.path) in self._written

    def _waits_for_plugin(self, rule: Rule) -> bool:
        """Whether the rule is for a skill of a plugin that is off, and so applies once it is on."""
        for root in self._off_roots:
            if root.owner is None:
                continue
            has_prefix = root.owner.prefix and rule.pattern.startswith(root.owner.prefix)
            if has_prefix or is_within(rule.pattern, root.path):
                return True
        return False

    def _id_meant_by(self, rule: Rule) -> str | None:
        for file in self._registry.winners.values():
            if rule.pattern in (file.name, os.path.basename(os.path.dirname(file.location))):
                return file.id
        return None

    def _advice(self, rule: Rule) -> str:
        if id := self._id_meant_by(rule):
            return f"rules match the id, which is `{id}`"
        if any(rule.pattern == file.home for file in self._registry.files):
            return f"name the {SKILL_FILE} in that folder"
        near = did_you_mean(shown(rule.pattern), self._ids[:_MOST_SUGGESTIONS_FROM])
        return near or "correct it, or delete it if the skill is gone"


def _warning(code: str, rule: Rule, problem: str, help: str) -> Diagnostic:
    return Diagnostic(code, "warning", problem, *rule.place, help)
