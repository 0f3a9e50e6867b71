"""Permissions for a host with one agent and a plain off switch."""

from collections.abc import Iterable

from skillyard.errors import Place
from skillyard.formats import wildcard
from skillyard.records.rules import Agent, Effect, Rule

AGENT = "default"
# These hosts' rules for tools are not mirrored, so Skillyard's own runner asks for all but reading.
_FREE_ACTIONS = ("skill", "skill_search", "skill_management", "read", "glob", "grep")
_USUAL = [*(Rule(action, "*", "allow") for action in _FREE_ACTIONS), Rule("read", "*.env*", "ask")]


def skill_rule(pattern: str, effect: Effect, place: Place) -> Rule:
    return Rule("skill", pattern, effect, *place, "shared")


def one_agent(switches: Iterable[Rule], last: Iterable[Rule] = ()) -> dict[str, Agent]:
    """A switch names one skill. These hosts have no patterns, so a `*` is part of the name."""
    named = (rule for rule in switches if rule.pattern != "*")
    exact = map(_without_wildcards, named)
    return {AGENT: Agent([*_USUAL, *exact, *last])}


def _without_wildcards(rule: Rule) -> Rule:
    if wildcard.is_literal(rule.pattern):
        return rule
    return rule._replace(pattern=wildcard.Verbatim(rule.pattern))
