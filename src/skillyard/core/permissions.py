"""The one place where rules become a verdict: the last rule that matches wins."""

from collections.abc import Callable, Iterable, Sequence

from skillyard.errors import DeniedError
from skillyard.formats import wildcard
from skillyard.formats.tree import shown
from skillyard.records.approval import ApprovalError, Approve, Request
from skillyard.records.rules import Decision, Effect, Rule

STRICTNESS: dict[Effect, int] = {"allow": 0, "ask": 1, "deny": 2}


class Ruleset:
    """The rules for one action, indexed so that exact names cost nothing as they pile up."""

    def __init__(self, rules: Iterable[Rule], action: str) -> None:
        self._rules = [rule for rule in rules if wildcard.matches(rule.action, action)]
        self._always = [n for n, rule in enumerate(self._rules) if rule.pattern == "*"]
        self._exact: dict[str, list[int]] = {}
        self._wild = []
        for index, rule in enumerate(self._rules):
            if wildcard.is_literal(rule.pattern):
                self._exact.setdefault(wildcard.normal(rule.pattern), []).append(index)
            elif rule.pattern != "*":
                self._wild.append((index, wildcard.matcher(rule.pattern)))
        self._usual = self._decision([])

    def decide(self, subject: str, *aliases: str) -> Decision:
        hits = self._hits(subject)
        if aliases:
            hits = list({*hits, *(hit for other in aliases for hit in self._hits(other))})
        return self._decision(hits) if hits else self._usual

    def uniform_effect(self) -> Effect | None:
        """The effect that every subject gets, if there is one."""
        effects = (
            {rule.effect for rule in self._rules[self._always[-1] :]} if self._always else set()
        )
        return effects.pop() if len(effects) == 1 else None

    def _hits(self, subject: str) -> list[int]:
        subject = wildcard.normal(subject)
        hits = self._exact.get(subject, [])
        return hits + [n for n, matches in self._wild if matches(subject)] if self._wild else hits

    def _decision(self, hits: list[int]) -> Decision:
        matched = [_printable(self._rules[index]) for index in sorted(self._always + hits)]
        if not matched:
            return Decision("ask", None)
        return Decision(matched[-1].effect, matched[-1], tuple(reversed(matched[:-1])))


class Gate:
    """An agent's rules for one action, and the policies that can overrule them."""

    def __init__(
        self,
        rules: Iterable[Rule],
        vetoes: Iterable[Rule],
        action: str,
        spell: Callable[[str, str | None], Sequence[str]] | None = None,
    ) -> None:
        """`spell` gives the subjects under which rules see a skill, or one file of it."""
        self._spell = spell
        self._rules = Ruleset(rules, action)
        vetoes = list(vetoes)
        self._vetoes = Ruleset(vetoes, "tool.use") if vetoes else None
        self._action = action

    def offers(self, subject: str, file: str | None = None) -> bool:
        """Whether the model is told of `subject`. A veto refuses it without hiding it."""
        return self.by_rules(subject, file).effect != "deny"

    def by_rules(self, subject: str, file: str | None = None) -> Decision:
        return (
            self._rules.decide(*self._spell(subject, file))
            if self._spell
            else self._rules.decide(subject)
        )

    @property
    def allows_everything(self) -> bool:
        return self._rules.uniform_effect() == "allow" and not self._vetoes

    @property
    def denies_everything(self) -> bool:
        return self._rules.uniform_effect() == "deny"

    def decide(self, subject: str, *aliases: str, file: str | None = None) -> Decision:
        subjects = self._spell(subject, file) if self._spell else (subject, *aliases)
        decision = self._rules.decide(*subjects)
        if self._vetoes and decision.effect != "deny":
            veto = self._vetoes.decide(f"{self._action}:{subject}")
            if veto.effect == "deny":
                beaten = filter(None, (decision.rule, *decision.overridden))
                return Decision("deny", veto.rule, (*veto.overridden, *beaten))
        return decision


def describe(rule: Rule | None) -> str:
    """The rule behind a verdict, as a phrase."""
    if rule is None:
        return "the host's answer when no rule matches"
    subject = rule.action if rule.pattern == "*" else f"{rule.action} {rule.pattern}"
    if rule.path is None:
        return f"the host's built-in rule `{subject}: {rule.effect}`"
    kind = {"policy": "policy", "agent": "agent's rule"}.get(rule.level, "rule")
    return f"the {kind} `{subject}: {rule.effect}` at {rule.path}:{rule.line}"


def _printable(rule: Rule) -> Rule:
    # Rules leave this module only inside a Decision, and a pattern may come from `{env:}`.
    return rule._replace(action=shown(rule.action), pattern=shown(rule.pattern))


def enforce(effect: Effect, request: Request, approve: Approve | None) -> None:
    """Return if the request may go ahead. An ask with nobody to answer it is refused."""
    what = f"{request.action} `{request.subject}`"
    if effect == "deny":
        raise DeniedError(f"{what} is denied by {request.reason}")
    if effect == "ask":
        if approve is None:
            raise ApprovalError(request)
        if not approve(request):
            raise DeniedError(f"{what} was not approved", code="not_approved")
