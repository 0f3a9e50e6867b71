"""Switches whole skills: each under every id that it has, in the config whose rule decides."""

from collections.abc import Iterator
from typing import NamedTuple

from skillyard.core.lockfile import read_lock
from skillyard.core.permissions import describe
from skillyard.errors import Diagnostic, NotFoundError, SkillyardError, did_you_mean
from skillyard.features.switch.item_rules import put_for_item, take_for_item
from skillyard.features.switch.ledger import Ledger
from skillyard.features.switch.rules import Rules, refusal_with_candidates
from skillyard.features.switch.side_effects import is_exact
from skillyard.records.rules import Decision, Effect, Rule
from skillyard.workspace import Workspace


class Outcome(NamedTuple):
    """One skill's verdict for the agent before and after, and the rule that then decides."""

    id: str
    before: Effect
    effect: Effect
    rule: Rule | None
    host: str


class Plan:
    """What `disable` or `enable` does in one host."""

    def __init__(self, workspace: Workspace, ledger: Ledger, *, project: bool) -> None:
        self.workspace = workspace
        self.ids: list[str] = []
        self.rules = Rules(ledger, workspace.host, workspace.agent, project=project)
        self.rules.require_editable()
        # Whether a project's own config was edited. Only a host started there can confirm that.
        self.edits_project = project
        self._notes = ledger.change.notes
        self._now = workspace.view

    @property
    def has_edits(self) -> bool:
        """Whether the change edits any file that this host reads its rules from."""
        return not set(self.rules.ledger.edited).isdisjoint(self._now.reader.paths)

    def outcomes(self) -> Iterator[Outcome]:
        gate = self._now.gate(self.workspace.agent)
        for id in self.ids:
            after = self.rules.decide(id)
            yield Outcome(id, gate.decide(id).effect, after.effect, after.rule, self._now.host.id)

    def disable(self, id: str, effect: Effect) -> None:
        if effect not in self.rules.editor.effects:
            message = f"{self._now.host.title}'s switch is on or off, and cannot ask"
            raise SkillyardError(message, code="unsupported", help="leave out --effect ask")
        self._require_skill(id)
        rules = self._guarding_project(id) or self.rules
        file = self._now.registry.winners.get(id)
        # Only our own deny can give way to an ask, and then that is what was asked for.
        rules.ledger.change.opening.add(id)
        put_for_item(rules, id, file.location if file else None, effect)
        self.ids.append(id)

    def enable(self, id: str) -> None:
        file = self._now.registry.winners.get(id)
        location = file.location if file else None
        was_ours = take_for_item(self.rules, id, location)
        if not was_ours and (project := self._guarding_project(id)):
            was_ours = take_for_item(project, id, location)
        decision = self.rules.decide(id)
        if not was_ours:
            self._require_nothing_to_enable(id, decision)
        self.ids.append(id)
        if decision.effect != "allow":
            problem = f"`{id}` is still at {decision.effect}, by {describe(decision.rule)}"
            self._notes.append(Diagnostic("still_off", "warning", problem))

    def _guarding_project(self, id: str) -> Rules | None:
        """The project's rules, if one of ours there guards this skill. No global rule beats it."""
        deciding = self.rules.decide(id).rule
        if not (deciding and deciding.path and self._now.reader.project_folder(deciding.place)):
            return None
        ledger = self.rules.ledger
        project = Rules(ledger, self.rules.host, self.rules.agent, project=True, for_guards=True)
        if deciding.path not in project.paths:
            return None
        if self._is_in_lock(id):
            project.adopt_guard(id)
        rule = project.own(id)
        if not rule or not (
            rule.effect == "ask" or "guard" in rule.facts or "beneath" in rule.facts
        ):
            return None
        project.require_editable()
        self.edits_project = True
        return project

    def _is_in_lock(self, id: str) -> bool:
        return id in read_lock(self.workspace.environment.lock_path(globally=False))

    def _require_nothing_to_enable(self, id: str, decision: Decision) -> None:
        by_rules = self.rules.view().gate(self.rules.agent).by_rules(id)
        foreign = [
            rule.place
            for rule in by_rules.matched
            if is_exact(rule, id) and rule.effect != "allow" and rule.path in self.rules.paths
        ]
        if foreign and decision.effect != "allow":
            problem = f"Skillyard did not add the rule for `{id}`"
            raise refusal_with_candidates("unverifiable_origin", problem, foreign)
        if decision.effect == "deny":
            message = f"Skillyard has no rule for `{id}`; it is denied by {describe(decision.rule)}"
            help = (
                "edit that rule yourself; if `disable --project` added it, use `enable --project`"
            )
            raise SkillyardError(message, code="no_matching_rule", help=help)
        try:
            self._require_skill(id)
        except NotFoundError as error:
            self._notes.append(Diagnostic(error.code, "warning", error.message, help=error.help))

    def _require_skill(self, id: str) -> None:
        if not self._now.listing(self.workspace.agent).get(id):
            near = did_you_mean(id, self._now.registry.winners)
            help = near or f"`skillyard inspect {id}` says why"
            raise NotFoundError(f"{self._now.host.title} loads no skill `{id}`", help=help)
