"""All that one `disable` or `enable` does in one host, whatever the kinds of its items."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from skillyard.core.permissions import describe
from skillyard.errors import SkillyardError
from skillyard.features.switch.ledger import Ledger
from skillyard.features.switch.outcomes import ItemOutcome, Skipped
from skillyard.features.switch.planning import Outcome, Plan
from skillyard.features.switch.states import Key
from skillyard.features.switch.targets import Target
from skillyard.records.items import Kind
from skillyard.records.rules import Effect
from skillyard.workspace import Workspace

if TYPE_CHECKING:
    from skillyard.features.switch.item_planning import ItemPlan

# For these, a pattern passes over one skill and goes on with the rest.
_NOT_OURS_TO_SWITCH = ("id_is_pattern", "no_matching_rule", "unverifiable_origin")


class HostPlan:
    """`effect` is what the items are to have. `skills` and `others` are None if there are none."""

    def __init__(
        self, workspace: Workspace, ledger: Ledger, effect: Effect, *, project: bool
    ) -> None:
        self.workspace = workspace
        self.skills: Plan | None = None
        self.others: ItemPlan | None = None
        self.skipped: list[Skipped] = []
        self._ledger = ledger
        self._effect = effect
        self._is_for_project = project
        self._kinds: dict[str, Kind] = {}
        self._already_on: list[Target] = []

    @property
    def has_edits(self) -> bool:
        return bool(self.skills and self.skills.has_edits) or bool(
            self.others and self.others.moved
        )

    def switch(self, targets: Iterable[Target]) -> None:
        switchable = []
        for target in {Key(target.kind, target.id): target for target in targets}.values():
            if refusal := target.refusal_for(self._effect):
                self._skip(target, refusal)
            elif target.refusal:
                self._already_on.append(target)
            else:
                switchable.append(target)
        # These go first, since their edits are judged by all that moves.
        self._switch_others([target for target in switchable if not target.is_in_catalog])
        self._switch_skills([target for target in switchable if target.is_in_catalog])

    @cached_property
    def skill_outcomes(self) -> list[Outcome]:
        """To be read once the whole change is planned."""
        return list(self.skills.outcomes()) if self.skills else []

    def outcomes(self) -> Iterator[ItemOutcome]:
        if self.others:
            yield from self.others.outcomes
        for id, before, effect, rule, host in self.skill_outcomes:
            yield ItemOutcome(self._kinds[id], id, host, before, effect, f"by {describe(rule)}")
        for target in self._already_on:
            effect = target.item.offer.effect
            yield ItemOutcome(target.kind, target.id, self.workspace.host.id, effect, effect)

    def _switch_others(self, targets: list[Target]) -> None:
        if targets:
            from skillyard.features.switch.item_planning import ItemPlan

            self.others = ItemPlan(
                self.workspace,
                self._ledger,
                project=self._is_for_project,
                turns_on=self._effect == "allow",
            )
            self.others.switch([target.item for target in targets])

    def _switch_skills(self, targets: list[Target]) -> None:
        if not targets:
            return
        self.skills = Plan(self.workspace, self._ledger, project=self._is_for_project)
        if self._effect == "deny":
            self.skills.rules.deny_together(target.id for target in targets)
        for target in targets:
            self._kinds[target.id] = target.kind
            try:
                if self._effect == "allow":
                    self.skills.enable(target.id)
                else:
                    self.skills.disable(target.id, self._effect)
            except SkillyardError as error:
                if not (target.is_match and error.code in _NOT_OURS_TO_SWITCH):
                    raise
                self._skip(target, error)

    def _skip(self, target: Target, error: SkillyardError) -> None:
        host = self.workspace.host.id
        skipped = Skipped(target.kind, target.id, host, error.code, error.message, error.help)
        self.skipped.append(skipped)
