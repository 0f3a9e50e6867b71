"""What an edit would do, worked out from its text before anything is written."""

from collections.abc import Iterator, Sequence

from skillyard.core.permissions import STRICTNESS, describe
from skillyard.core.view import View
from skillyard.errors import Diagnostic
from skillyard.formats import wildcard
from skillyard.records.rules import Rule


def side_effect(before: View, after: View, id: str) -> str | None:
    """What else the edit would change, for any agent, tool or skill, installed or not."""
    if before.reader.fatal:
        return None
    if after.reader.fatal:
        return f"it would keep {after.host.title} from starting"
    for name, agent in before.agents.items():
        later = after.agents.get(name)
        actions = {"skill", *(rule.action for rule in agent.rules)}
        for action in sorted(actions) if later else ():
            old, new = (_others(a.rules, action, id) for a in (agent, later or agent))
            if [rule[1:3] for rule in old] != [rule[1:3] for rule in new]:
                moved = next(
                    (a for a, b in zip(old, new, strict=False) if a[1:3] != b[1:3]), old[-1]
                )
                return f"in {after.host.title} it would displace {describe(moved)}"
    return None


def other_agents(before: View, after: View, id: str, wanted: str) -> Iterator[Diagnostic]:
    """Warnings about agents that a new rule loosens, or does not reach."""
    loosened = []
    for agent in after.agents:
        old, new = before.gate(agent).decide(id), after.gate(agent).decide(id)
        if STRICTNESS[new.effect] < STRICTNESS[old.effect] and not (
            old.is_explicit and old.rule and old.rule.pattern == id
        ):
            loosened.append(agent)
        elif new.effect not in (wanted, "deny") and new.rule:
            problem = f"the agent {agent} still has `{id}` at {new.effect}, by {describe(new.rule)}"
            yield Diagnostic("agent_differs", "warning", problem, *new.rule.place)
    if loosened:
        problem = f"this loosens `{id}` from deny to ask for {', '.join(loosened)}"
        yield Diagnostic(
            "agent_loosened", "warning", problem, help="`skillyard disable` denies it to all"
        )


def _others(rules: Sequence[Rule], action: str, id: str) -> list[Rule]:
    """The rules that bear on an action, apart from the exact ones for the skill `id`."""
    bearing = (rule for rule in rules if wildcard.matches(rule.action, action))
    return [rule for rule in bearing if not is_exact(rule, id)]


def is_exact(rule: Rule, id: str) -> bool:
    return rule.pattern in (id, id.lower()) and rule.action.removesuffix(" *") == "skill"
