"""The one place where rules become a verdict: the last rule that matches wins."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import product
from typing import TYPE_CHECKING, NamedTuple

from skillyard.errors import DeniedError
from skillyard.formats import wildcard
from skillyard.formats.tree import shown
from skillyard.records.rules import Agent, Decision, Effect, Rule

if TYPE_CHECKING:
    from skillyard.records.approval import Approve, Request

STRICTNESS: dict[Effect, int] = {"allow": 0, "ask": 1, "deny": 2}
# From an action and its subject to the decision of the rules that can overrule an agent's own.
Veto = Callable[[str, str], Decision]


class Permissions(NamedTuple):
    """A host's agents, and how it applies their rules."""

    agents: Mapping[str, Agent]
    default_agent: str
    # From a skill's id and location to the subjects that rules see, if not simply the id.
    aliases: Callable[[str, str], Sequence[str]] | None = None
    # A deny from here refuses the action, but does not take a skill out of the catalog.
    veto: Veto | None = None
    # The shell's name in rules.
    shell_action: str = "bash"
    # What to tell a user whose new rule would not reach its skill, if the host has its own reasons.
    reach_help: str | None = None
    # Whether `aliases` knows a file only once the host's skill policy has admitted it.
    aliases_need_scan: bool = False


class Ruleset:
    """The rules for one action, indexed so that exact names cost nothing as they pile up."""

    def __init__(self, rules: Iterable[Rule], action: str) -> None:
        self._rules = [rule for rule in rules if is_about(rule, action)]
        self._always: list[int] = []
        self._exact: dict[str, list[int]] = {}
        self._caseless: dict[str, list[int]] = {}
        self._patterns: list[tuple[int, Callable[[str], object]]] = []
        for index, rule in enumerate(self._rules):
            if rule.pattern == "*":
                self._always.append(index)
            elif wildcard.is_literal(rule.pattern) and rule.ignores_case:
                self._caseless.setdefault(wildcard.normal(rule.pattern).lower(), []).append(index)
            elif wildcard.is_literal(rule.pattern):
                self._exact.setdefault(wildcard.normal(rule.pattern), []).append(index)
            else:
                self._patterns.append((index, wildcard.matcher(rule.pattern, rule.ignores_case)))
        self._usual = self._decision([])

    def decide(self, subject: str, *aliases: str) -> Decision:
        hits = self._hits(subject)
        for alias in aliases:
            hits = list({*hits, *self._hits(alias)})
        return self._decision(hits) if hits else self._usual

    def uniform_effect(self) -> Effect | None:
        """The effect that every subject gets, if there is one."""
        if not self._always:
            return None
        effects = {rule.effect for rule in self._rules[self._always[-1] :]}
        return effects.pop() if len(effects) == 1 else None

    def _hits(self, subject: str) -> list[int]:
        subject = wildcard.normal(subject)
        hits = self._exact.get(subject, [])
        if self._caseless:
            hits = hits + self._caseless.get(subject.lower(), [])
        if not self._patterns:
            return hits
        return hits + [index for index, matches in self._patterns if matches(subject)]

    def _decision(self, hits: list[int]) -> Decision:
        matched = [_printable(self._rules[index]) for index in sorted(self._always + hits)]
        if not matched:
            return Decision("ask", None)
        winner, *overridden = reversed(matched)
        return Decision(winner.effect, winner, tuple(overridden))


class Gate:
    """An agent's rules for one action, and the veto that can overrule them."""

    def __init__(
        self,
        rules: Iterable[Rule],
        action: str,
        veto: Veto | None = None,
        subjects_of: Callable[[str, str | None], Sequence[str]] | None = None,
    ) -> None:
        """`subjects_of` gives the subjects under which rules see a skill, or one file of it."""
        self._rules = Ruleset(rules, action)
        self._action = action
        self._veto = veto
        self._subjects_of = subjects_of

    @property
    def allows_everything(self) -> bool:
        return self._rules.uniform_effect() == "allow" and not self._veto

    @property
    def denies_everything(self) -> bool:
        return self._rules.uniform_effect() == "deny"

    def offers(self, subject: str, file: str | None = None) -> bool:
        """Whether the model is told of `subject`. A veto refuses it without hiding it."""
        return self.by_rules(subject, file=file).effect != "deny"

    def by_rules(self, subject: str, *aliases: str, file: str | None = None) -> Decision:
        if self._subjects_of:
            return self._rules.decide(*self._subjects_of(subject, file))
        return self._rules.decide(subject, *aliases)

    def decide(self, subject: str, *aliases: str, file: str | None = None) -> Decision:
        decision = self.by_rules(subject, *aliases, file=file)
        if not self._veto or decision.effect == "deny":
            return decision
        veto = self._veto(self._action, subject)
        if veto.effect != "deny":
            return decision
        return Decision("deny", veto.rule, (*veto.overridden, *decision.matched))


def is_about(rule: Rule, action: str) -> bool:
    if rule.ignores_case:
        return wildcard.matches(rule.action.lower(), action.lower())
    return wildcard.matches(rule.action, action)


def describe(rule: Rule | None) -> str:
    """The rule behind a verdict, as a phrase."""
    if rule is None:
        return "the host's answer when no rule matches"
    subject = rule.action if rule.pattern == "*" else f"{rule.action} {rule.pattern}"
    if rule.path is None:
        return f"the host's built-in rule `{subject}: {rule.effect}`"
    kind = {"policy": "policy", "agent": "agent's rule"}.get(rule.level, "rule")
    return f"the {kind} `{subject}: {rule.effect}` at {rule.path}:{rule.line}"


def softened(before: Sequence[Rule], after: Sequence[Rule]) -> Rule | None:
    """A rule that someone wrote, and that holds something back less under `after`."""
    known = {rule.unplaced for rule in before}
    new = [rule for rule in after if rule.unplaced not in known]
    for old, rule in product((rule for rule in before if rule.level != "builtin"), new):
        if STRICTNESS[rule.effect] >= STRICTNESS[old.effect]:
            continue
        action = wildcard.common_text(old.action, rule.action)
        subject = wildcard.common_text(old.pattern, rule.pattern)
        if action is not None and subject is not None:
            was = Ruleset(before, action).decide(subject)
            now = Ruleset(after, action).decide(subject)
            if was.is_explicit and STRICTNESS[now.effect] < STRICTNESS[was.effect]:
                return was.rule
    return None


def overruling(rules: Sequence[Rule], rule: Rule) -> Rule | None:
    """A milder rule that decides in this one's place, even for what only this one is about."""
    action = wildcard.common_text(rule.action, "*") or ""
    decision = Ruleset(rules, action).decide(wildcard.common_text(rule.pattern, "*") or "")
    return decision.rule if STRICTNESS[decision.effect] < STRICTNESS[rule.effect] else None


def enforce(effect: Effect, request: "Request", approve: "Approve | None") -> None:
    """Return if the request may go ahead. An ask with nobody to answer it is refused."""
    what = f"{request.action} `{request.subject}`"
    if effect == "deny":
        raise DeniedError(f"{what} is denied by {request.reason}")
    if effect == "ask":
        if approve is None:
            from skillyard.records.approval import ApprovalError

            raise ApprovalError(request)
        if not approve(request):
            raise DeniedError(f"{what} was not approved", code="not_approved")


def _printable(rule: Rule) -> Rule:
    # Rules leave this module only inside a Decision, and a pattern may come from `{env:}`.
    return rule._replace(action=shown(rule.action), pattern=shown(rule.pattern))
