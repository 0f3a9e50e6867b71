"""The verdicts that a change moves, for every agent, each with the rule behind it."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from skillyard.core.permissions import STRICTNESS, describe
from skillyard.features.diff.holdings import Held, Holdings
from skillyard.features.diff.results import Verdict
from skillyard.formats import wildcard
from skillyard.formats.command_secrets import redacted
from skillyard.formats.tree import shown
from skillyard.records.rules import Decision, Effect, Rule
from skillyard.records.skills import Builtin, SkillFile


class _Move(NamedTuple):
    before: Effect
    after: Effect
    cause: str | None


class Verdicts:
    def __init__(self, old: Holdings, new: Holdings) -> None:
        self._old = old
        self._new = new

    def of(self, old: Held, new: Held) -> tuple[Verdict, ...]:
        is_moved = old.row.effect != new.row.effect or old.row.location != new.row.location
        agents = self._agents if is_moved else self._with_new_rules
        moves = ((agent, self._move(old, new, agent)) for agent in agents)
        return self._grouped(new.row.id, moves)

    def of_tools(self) -> Iterator[Verdict]:
        """For what each written rule is about, apart from skills, which are items."""
        subjects: dict[tuple[str, str], list[str]] = {}
        for agent in self._with_new_rules:
            rules = (*self._rules(self._old, self._was(agent)), *self._rules(self._new, agent))
            written = ((r.action, r.pattern) for r in rules if r.path and r.action != "skill")
            for subject in dict.fromkeys(written):
                subjects.setdefault(subject, []).append(agent)
        for (action, pattern), agents in subjects.items():
            moves = ((agent, self._tool_move(action, pattern, agent)) for agent in agents)
            words = shown(action) if pattern == "*" else f"{shown(action)} {shown(pattern)}"
            yield from self._grouped(redacted(words), moves)

    @cached_property
    def _agents(self) -> list[str]:
        """Without those that the host keeps for its own chores, such as writing titles."""
        agents = self._new.view.agents.items()
        usable = (name for name, agent in agents if agent.place.path or not agent.hidden)
        return list(dict.fromkeys([self._new.agent, *usable]))

    @cached_property
    def _with_new_rules(self) -> list[str]:
        def said(holdings: Holdings, agent: str) -> list[Rule]:
            return [rule.unplaced for rule in self._rules(holdings, agent)]

        return [a for a in self._agents if said(self._old, self._was(a)) != said(self._new, a)]

    def _was(self, agent: str) -> str:
        """A new agent is held against the one that did the work before."""
        is_known = agent in self._old.view.agents and agent != self._new.agent
        return agent if is_known else self._old.agent

    def _rules(self, holdings: Holdings, agent: str) -> Iterable[Rule]:
        return holdings.view.agents[agent].rules

    def _move(self, old: Held, new: Held, agent: str) -> _Move | None:
        if isinstance(new.item.record, SkillFile | Builtin):
            was = self._old.view.gate(self._was(agent)).decide(old.row.id, file=old.row.location)
            now = self._new.view.gate(agent).decide(new.row.id, file=new.row.location)
            return self._between(was, now, agent)
        before = self._old.view.setup.offer(old.item, self._was(agent))
        after = self._new.view.setup.offer(new.item, agent)
        # A subagent's own rules cannot say whom it may call: they follow from its being one.
        if before.effect == after.effect or (self._is_new(agent) and agent != self._new.agent):
            return None
        cause = str(after.cause) if after.cause and after.effect != "allow" else None
        if cause is None and before.cause:
            cause = f"before, {before.cause}"
        return _Move(before.effect, after.effect, cause)

    def _tool_move(self, action: str, pattern: str, agent: str) -> _Move | None:
        # A text that the pattern matches, and that a narrower rule is unlikely to.
        tool = wildcard.common_text(action, "*") or ""
        subject = wildcard.common_text(pattern, "*") or ""
        was = self._old.view.gate(self._was(agent), tool).decide(subject)
        now = self._new.view.gate(agent, tool).decide(subject)
        return self._between(was, now, agent)

    def _between(self, was: Decision, now: Decision, agent: str) -> _Move | None:
        if was.effect == now.effect:
            return None
        is_freed = was.is_explicit and STRICTNESS[now.effect] < STRICTNESS[was.effect]
        if self._is_new(agent) and agent != self._new.agent and not is_freed:
            return None
        return _Move(was.effect, now.effect, _cause(was, now))

    def _is_new(self, agent: str) -> bool:
        return agent not in self._old.view.agents

    def _grouped(
        self, subject: str, moves: Iterable[tuple[str, _Move | None]]
    ) -> tuple[Verdict, ...]:
        agents: dict[_Move, list[str]] = {}
        for agent, move in moves:
            if move:
                agents.setdefault(move, []).append(agent)
        return tuple(Verdict(subject, tuple(names), *move) for move, names in agents.items())


def _cause(was: Decision, now: Decision) -> str:
    old_winner = was.rule and was.rule.unplaced
    beaten = next((rule for rule in now.overridden if rule.unplaced == old_winner), None)
    was_there = now.rule and now.rule.unplaced in {rule.unplaced for rule in was.overridden}
    if now.rule and now.rule.path and beaten and beaten.path and was_there:
        if _line(now.rule) == _line(beaten):
            return f"{_described(now.rule)} now comes after {_described(beaten)}"
        return f"{_line(now.rule)} now comes after {_line(beaten)}"
    if was.is_explicit and beaten is None and (was_there or not now.is_explicit):
        return f"{_described(was.rule)} no longer applies"
    return f"{_described(now.rule)} decides"


def _line(rule: Rule) -> str:
    return f"{rule.path}:{rule.line}"


def _described(rule: Rule | None) -> str:
    """A rule for the shell may spell out a command with its token."""
    return describe(rule and rule._replace(pattern=redacted(rule.pattern)))
