"""Adds and removes our rules in one host's global or project config, as part of a change."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from copy import copy
from typing import Any, NamedTuple

from skillyard.core.host import Host
from skillyard.core.permissions import STRICTNESS, describe
from skillyard.core.view import View
from skillyard.errors import Diagnostic, FileError, Place, SkillyardError
from skillyard.features.switch.ledger import Ledger
from skillyard.features.switch.side_effects import is_exact, other_agents, side_effect
from skillyard.features.switch.trials import Trial, TrialViews
from skillyard.formats import wildcard
from skillyard.hosts import get_host
from skillyard.records.editing import Draft
from skillyard.records.rules import Decision, Effect


class OwnRule(NamedTuple):
    place: Place
    effect: Effect
    # The file without it.
    without: Draft
    # What the ledger says of it: `item`, `guard` and `beneath`. See docs/switching.md.
    facts: Mapping[str, Any]


class Rules:
    """With `for_guards`, a project's rules go in the files that colleagues get. Global ones are
    then judged outside the project, so that its rules cannot stand in for them.
    """

    def __init__(
        self,
        ledger: Ledger,
        host: Host,
        agent: str | None,
        *,
        project: bool,
        for_guards: bool = False,
    ) -> None:
        self.host = host
        self.ledger = ledger
        self.is_for_project = project
        self._change = ledger.change
        self.editor = host.editor(self._change.environment)
        if project and for_guards:
            self.paths = self.editor.team_files()
        else:
            self.paths = self.editor.config_files(project=project)
        self._is_neutral = for_guards and not project
        self._readers = [host, *map(get_host, self.editor.other_readers)]
        self._views = TrialViews(ledger)
        self._agent = None if self._is_neutral else agent
        # Before any view reads them, so that the change notices if another writer gets in between.
        for path in self.paths:
            with suppress(FileError):
                self._change.read(path)

    @property
    def agent(self) -> str:
        return self._agent or self.view().default_agent

    def view(
        self, trial: Mapping[str, Draft] = {}, host: Host | None = None, *, is_neutral: bool = False
    ) -> View:
        """A host's view once the change so far is made, and then the trial."""
        host = host or self.host
        is_neutral = is_neutral or self._is_neutral
        return self._views.get(host, trial, is_neutral=is_neutral)

    def read_by(self, host: Host) -> "Rules":
        """The same files and spelling, judged as another of their readers sees them."""
        other = copy(self)
        other.host = host
        other._agent = None
        return other

    def decide(self, id: str, trial: Mapping[str, Draft] = {}) -> Decision:
        return self.view(trial).gate(self.agent).decide(id)

    def require_editable(self) -> None:
        environment = self._change.environment
        view = self.view()
        view.agent(self.agent)
        view.require_every_rule()
        for path in self.paths:
            if self.is_for_project and environment.leaves(environment.project, path):
                problem = "this file lies outside the project"
                raise FileError("outside_project", problem, Place(path), "edit it yourself")
            view.require_editable(path)

    def own(self, id: str) -> OwnRule | None:
        found = [
            self._own_rule(draft, id, place, without)
            for draft in self._drafts()
            for place, without in self.editor.removals(draft, id)
        ]
        if len(found) > 1:
            problem = f"several rules for `{id}` may be ours"
            raise refusal_with_candidates("ambiguous_rule", problem, [rule.place for rule in found])
        return found[0] if found else None

    def adopt_guard(self, id: str) -> None:
        """Note a rule that is written just like a guard as one, for a colleague without our note.

        Not every config has a key of ours, or room for a comment, by which to know the rule.
        """
        effect = self.editor.effects[0]
        if self.own(id) or not wildcard.is_literal(id):
            return
        if effect == "ask" and self.decide(id).effect != "ask":
            return
        for draft in self._drafts():
            for example in self.editor.additions([draft], id, effect):
                keys = example.note["rules"][id]["keys"]
                noted = draft.with_facts(id, {"keys": keys, "guard": True})
                if self.editor.removals(noted, id):
                    self._write({draft.path: noted})
                    return

    def noted(self) -> Iterator[tuple[str, Mapping[str, Any]]]:
        """Each id that the ledger has a rule for in these files, with its facts."""
        for draft in self._drafts():
            yield from draft.note.get("rules", {}).items()

    def put(self, id: str, effect: Effect, facts: Mapping[str, Any] = {}) -> bool:
        """Give `id` this effect by one exact rule. Says whether that took an edit."""
        current = self.decide(id)
        is_here = current.rule is not None and current.rule.path in self.paths
        # A guard is for colleagues too, so the same rule in the user's own config will not do.
        if current.effect == effect and current.is_explicit and (is_here or "guard" not in facts):
            return False
        # Our own earlier rule gives way, so that there is never more than one.
        earlier = self.own(id)
        bare = {earlier.without.path: earlier.without} if earlier else {}
        beneath = self.decide(id, bare)
        if STRICTNESS[beneath.effect] > STRICTNESS[effect]:
            problem = f"`{id}` stays denied by {describe(beneath.rule)}; a deny is never softened"
            self._change.notes.append(Diagnostic("already_denied", "warning", problem))
            return False
        if earlier:
            facts = {**_carried_over(earlier.facts), **facts}
            if earlier.effect == "ask":
                facts = {**facts, "beneath": "ask"}
        trial = self._with_rule(bare, id, effect, facts)
        self._change.notes += other_agents(self.view(), self.view(trial), id, effect)
        self._write(trial)
        return True

    def deny_together(self, ids: Iterable[str]) -> None:
        """Deny those of many skills that no rule names yet, and judge that once.

        Judging each in turn takes time with the square of their number. If the usual form does not
        do for all of them, nothing is written, and `put` finds each one's form or its refusal.
        """
        texts = "".join(draft.text or "" for draft in self._drafts()).lower()
        fresh = [id for id in ids if id.lower() not in texts and self._is_untouched(id)]
        if len(fresh) < 2:
            return
        trial: dict[str, Draft] = {}
        for id in fresh:
            draft = next(self.editor.additions(self._drafts(trial), id, "deny"))
            trial[draft.path] = draft.with_facts(id, {})
        are_denied = all(self.decide(id, trial).effect == "deny" for id in fresh)
        if are_denied and not self._side_effect({}, trial, fresh):
            for id in fresh:
                self._change.notes += other_agents(self.view(), self.view(trial), id, "deny")
            self._write(trial)

    def _is_untouched(self, id: str) -> bool:
        decision = self.decide(id)
        is_plain = wildcard.is_literal(id) and id.isascii() and id.isprintable()
        return (
            is_plain
            and decision.effect == "allow"
            and not any(is_exact(r, id) for r in decision.matched)
        )

    def put_unjudged(self, id: str, effect: Effect, facts: Mapping[str, Any]) -> None:
        """For a config that the host does not read yet, so that no effect can be seen."""
        if not self.own(id):
            draft = next(self.editor.additions(self._drafts(), id, effect))
            self._write({draft.path: draft.with_facts(id, facts)})

    def take(self, id: str) -> bool:
        """Remove our rule, and put back any `ask` that it replaced. Says if there was one."""
        rule = self.own(id)
        if rule is None:
            return False
        self._change.opening.add(id)
        self._write({rule.without.path: rule.without})
        if self.replaced_an_ask(rule):
            self._put_ask_back(id, rule)
        return True

    def replaced_an_ask(self, rule: OwnRule) -> bool:
        if rule.effect != "deny" or "ask" not in self.editor.effects:
            return False
        # A guard that a colleague turned into a deny has no `beneath` in our note.
        return "beneath" in rule.facts or "guard" in rule.facts

    def _put_ask_back(self, id: str, rule: OwnRule) -> None:
        def effect_with(trial: Trial) -> Effect:
            # A global rule is for every project, whatever this one's rules say.
            view = self.view(trial, is_neutral=not self.is_for_project)
            return view.gate(view.default_agent).decide(id).effect

        if effect_with({}) == "deny":
            return
        ways = list(self.editor.additions(self._drafts(), id, "ask"))
        draft = next((way for way in ways if effect_with({way.path: way}) == "ask"), ways[0])
        self._write({draft.path: draft.with_facts(id, _carried_over(rule.facts))})

    def _own_rule(self, draft: Draft, id: str, place: Place, without: Draft) -> OwnRule:
        matched = self.view().gate(self.agent).by_rules(id).matched
        here = (
            r for r in matched if r.path == draft.path and r.level != "agent" and is_exact(r, id)
        )
        # The host may not be reading this file, and then the stricter effect is the safe guess.
        effect: Effect = next((rule.effect for rule in here), "deny")
        facts = draft.note.get("rules", {}).get(id, {})
        if not facts and self.is_for_project and effect == "ask":
            facts = {"guard": True}  # A colleague has the rule without our note.
        return OwnRule(place, effect, without, facts)

    def _drafts(self, trial: Mapping[str, Draft] = {}) -> list[Draft]:
        return [trial.get(path) or self.ledger.draft(path) for path in self.paths]

    def _write(self, trial: Trial) -> None:
        self._views.write(trial, self.editor.redacted)

    def _with_rule(self, base: Trial, id: str, effect: Effect, facts: Mapping[str, Any]) -> Trial:
        refusals = []
        for draft in self.editor.additions(self._drafts(base), id, effect):
            trial = {**base, draft.path: draft.with_facts(id, facts)}
            decision = self.decide(id, trial)
            if decision.effect != effect:
                refusals.append(_overridden(id, decision, self.view().setup.permissions.reach_help))
                rule = decision.rule
                if rule and (rule.level != "shared" or rule.path not in self.paths):
                    break  # Another's rule is meant to win. We do not look for a way round it.
            elif harm := self._side_effect(base, trial, [id]):
                message = f"no rule was added for `{id}`: {harm}"
                refusals.append(SkillyardError(message, code="side_effect", help="add it by hand"))
            else:
                return trial
        raise refusals[-1]

    def _side_effect(self, base: Trial, trial: Trial, ids: Sequence[str]) -> str | None:
        """A global file is also read outside this project, and by the host's other versions."""
        for host in self._readers:
            for is_neutral in (False, True):
                before = self.view(base, host, is_neutral=is_neutral)
                after = self.view(trial, host, is_neutral=is_neutral)
                if harm := side_effect(before, after, ids):
                    return harm
        return None


def refusal_with_candidates(code: str, problem: str, places: list[Place]) -> SkillyardError:
    found = [Diagnostic(code, "error", "a candidate", *place) for place in places]
    message = f"{problem}, so nothing was written: {', '.join(map(str, places))}"
    return SkillyardError(message, code=code, help="delete it yourself", diagnostics=found)


def _carried_over(facts: Mapping[str, Any]) -> dict[str, Any]:
    """What stays true of a skill's rule when its effect changes."""
    return {key: facts[key] for key in ("item", "guard") if key in facts}


def _overridden(id: str, decision: Decision, reach_help: str | None) -> SkillyardError:
    if decision.rule is None or not decision.is_explicit:
        message = f"nothing was written: the host's switch does not reach `{id}`"
        help = "the host may not trust this project's settings, or the skill may be a plugin's"
        return SkillyardError(message, code="overridden", help=reach_help or help)
    rule = describe(decision.rule)
    message = f"nothing was written: `{id}` would stay at {decision.effect}, by {rule}"
    found = Diagnostic("overridden", "error", message, *decision.rule.place)
    help = "change that rule, or if it is the project's, add --project"
    return SkillyardError(message, code="overridden", help=help, diagnostics=[found])
