"""What a new rule would do besides its job, to any agent, tool or skill, installed or not."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

from skillyard.core.permissions import STRICTNESS, describe, is_about
from skillyard.core.view import View
from skillyard.errors import Diagnostic
from skillyard.records.rules import Rule


def side_effect(before: View, after: View, ids: Iterable[str]) -> str | None:
    """Apart from the exact rules for these skills, every rule must keep its order."""
    if before.reader.fatal:
        return None
    if after.reader.fatal:
        return f"it would keep {after.host.title} from starting"
    own = {spelling for id in ids for spelling in (id, id.lower())}
    # A host's rules may name a skill otherwise, such as by its file.
    own.update(subject for id in ids for subject in after.subjects_of(id))
    for name in before.agents.keys() & after.agents.keys():
        old = before.agents[name].rules
        new = after.agents[name].rules
        for action in sorted({"skill", *(rule.action for rule in old)}):
            if moved := _first_moved(_others(old, action, own), _others(new, action, own)):
                return f"in {after.host.title} it would displace {describe(moved)}"
    return None


def other_agents(before: View, after: View, id: str, wanted: str) -> Iterator[Diagnostic]:
    """Warnings about agents that a new rule loosens, or does not reach."""
    loosened = []
    for agent in after.agents:
        old = before.gate(agent).decide(id)
        new = after.gate(agent).decide(id)
        had_own_rule = old.rule and old.is_explicit and old.rule.pattern == id
        if STRICTNESS[new.effect] < STRICTNESS[old.effect] and not had_own_rule:
            loosened.append(agent)
        elif new.effect not in (wanted, "deny") and new.rule:
            problem = f"the agent {agent} still has `{id}` at {new.effect}, by {describe(new.rule)}"
            yield Diagnostic("agent_differs", "warning", problem, *new.rule.place)
    if loosened:
        problem = f"this loosens `{id}` from deny to ask for {', '.join(loosened)}"
        help = "`skillyard disable` denies it to all"
        yield Diagnostic("agent_loosened", "warning", problem, help=help)


def is_exact(rule: Rule, id: str) -> bool:
    return rule.action == "skill" and rule.pattern in (id, id.lower())


def _others(rules: Sequence[Rule], action: str, own: set[str]) -> list[Rule]:
    others = (rule for rule in rules if rule.action != "skill" or rule.pattern not in own)
    return [rule for rule in others if is_about(rule, action)]


def _first_moved(old: list[Rule], new: list[Rule]) -> Rule | None:
    for was, now in zip_longest(old, new):
        if not (was and now and was.pattern == now.pattern and was.effect == now.effect):
            moved: Rule = was or now
            return moved
    return None
