"""Chooses the edits for a set of skills. It writes nothing."""

from collections.abc import Mapping
from typing import NamedTuple

from skillyard.core.host import Host
from skillyard.core.permissions import STRICTNESS, describe
from skillyard.core.view import View
from skillyard.errors import (
    Diagnostic,
    FileError,
    NotFoundError,
    Place,
    SkillyardError,
    did_you_mean,
)
from skillyard.features.switch.ledger import Change, Ledger
from skillyard.features.switch.side_effects import is_exact, other_agents, side_effect
from skillyard.formats.differences import diff
from skillyard.formats.jsonc import JsonError
from skillyard.hosts import get_host
from skillyard.records.editing import Draft
from skillyard.records.rules import Decision, Effect, Rule
from skillyard.system.environment import Environment
from skillyard.system.files import DISK
from skillyard.system.overlay import Overlay
from skillyard.workspace import Workspace

Drafts = Mapping[str, Draft]


class Outcome(NamedTuple):
    """One skill's verdict for the agent before and after, and the rule that then decides."""

    id: str
    before: Effect
    effect: Effect
    rule: Rule | None
    host: str


class Plan:
    def __init__(self, workspace: Workspace, ledger: Ledger, project: bool) -> None:
        self.switch, self.is_for_project = workspace.host.editor(workspace.environment), project
        self.notes: list[Diagnostic] = []
        self.ids: list[str] = []
        self._host, self._environment = workspace.host, workspace.environment
        self._now, self._agent = workspace.view, workspace.agent
        self._now.agent(self._agent)
        self._now.require_every_rule()
        files = self.switch.config_files(project=project)
        self._original = {path: self._readable(ledger.draft(path)) for path in files}
        self._drafts: Drafts = self._original
        self._views: dict[object, View] = {}

    @property
    def changes(self) -> list[Change]:
        pairs = zip(self._original.values(), self._drafts.values(), strict=True)
        return [(old, new) for old, new in pairs if old.text != new.text]

    def diff(self) -> str:
        safe = self.switch.redacted
        return "".join(diff(new.path, safe(old), safe(new)) for old, new in self.changes)

    def outcomes(self) -> tuple[Outcome, ...]:
        after = ((id, self._decide(self._drafts, id)) for id in self.ids)
        gate = self._now.gate(self._agent)
        return tuple(
            Outcome(id, gate.decide(id).effect, d.effect, d.rule, self._host.id) for id, d in after
        )

    def disable(self, id: str, effect: Effect) -> None:
        if effect == "ask" and effect not in self.switch.effects:
            message = f"{self._host.title}'s switch is on or off, and cannot ask"
            raise SkillyardError(message, code="unsupported", help="leave out --effect ask")
        self._require_skill(id)
        self.ids.append(id)
        current = self._decide(self._drafts, id)
        if current.effect == effect and current.is_explicit:
            return
        # Our own earlier rule gives way, so that there is never more than one.
        bare = self._without_ours(id) or self._drafts
        beneath = self._decide(bare, id)
        if STRICTNESS[beneath.effect] > STRICTNESS[effect]:
            problem = f"`{id}` stays denied by {describe(beneath.rule)}; a deny is never softened"
            self.notes.append(Diagnostic("already_denied", "warning", problem))
            return
        before, self._drafts = self._evaluate(self._drafts), self._with_rule(bare, id, effect)
        self.notes += other_agents(before, self._evaluate(self._drafts), id, effect)

    def enable(self, id: str) -> None:
        self.ids.append(id)
        without = self._without_ours(id)
        self._drafts = without or self._drafts
        decision = self._decide(self._drafts, id)
        if without is None:
            self._require_nothing_to_enable(id, decision)
        if decision.effect != "allow":
            problem = f"`{id}` is still at {decision.effect}, by {describe(decision.rule)}"
            self.notes.append(Diagnostic("still_off", "warning", problem))

    def _with_rule(self, drafts: Drafts, id: str, effect: Effect) -> Drafts:
        refusals: list[SkillyardError] = []
        for draft in self.switch.additions(list(drafts.values()), id, effect):
            trial = {**drafts, draft.path: draft}
            decision = self._decide(trial, id)
            if decision.effect != effect:
                refusals.append(_overridden(id, decision))
                rule = decision.rule
                if rule and (rule.level != "shared" or rule.path not in drafts):
                    break  # Another's rule is meant to win. We do not look for a way round it.
            elif harm := self._side_effect(drafts, trial, id):
                message = f"no rule was added for `{id}`: {harm}"
                refusals.append(SkillyardError(message, code="side_effect", help="add it by hand"))
            else:
                return trial
        raise refusals[-1]

    def _side_effect(self, before: Drafts, after: Drafts, id: str) -> str | None:
        """A global file is also read outside this project, and by the host's other versions."""
        hosts = {self._host.id: self._host} | {id: get_host(id) for id in self.switch.other_readers}
        views = [
            (host, at)
            for host in hosts.values()
            for at in (self._environment, self._environment.neutral)
        ]
        for host, environment in views:
            old, new = (self._evaluate(drafts, host, environment) for drafts in (before, after))
            # Whether another version may be left unable to start is the switch's own choice.
            if (host is self._host or not new.reader.fatal) and (harm := side_effect(old, new, id)):
                return harm
        return None

    def _without_ours(self, id: str) -> Drafts | None:
        found = [
            item for draft in self._drafts.values() for item in self.switch.removals(draft, id)
        ]
        if len(found) > 1:
            raise _candidates(
                "ambiguous_rule", f"several rules for `{id}` may be ours", [p for p, _ in found]
            )
        return {**self._drafts, found[0][1].path: found[0][1]} if found else None

    def _require_nothing_to_enable(self, id: str, decision: Decision) -> None:
        rules = filter(None, (decision.rule, *decision.overridden))
        foreign = [
            r.place
            for r in rules
            if is_exact(r, id) and r.effect != "allow" and r.path in self._drafts
        ]
        if foreign and decision.effect != "allow":
            raise _candidates(
                "unverifiable_origin", f"Skillyard did not add the rule for `{id}`", foreign
            )
        if decision.effect == "deny":
            message = f"Skillyard has no rule for `{id}`; it is denied by {describe(decision.rule)}"
            help = (
                "edit that rule yourself; if `disable --project` added it, use `enable --project`"
            )
            raise SkillyardError(message, code="no_matching_rule", help=help)
        try:
            self._require_skill(id)
        except NotFoundError as error:
            self.notes.append(Diagnostic(error.code, "warning", error.message, help=error.help))

    def _require_skill(self, id: str) -> None:
        if not self._now.listing(self._agent).get(id):
            help = (
                did_you_mean(id, self._now.registry.winners) or f"`skillyard inspect {id}` says why"
            )
            raise NotFoundError(f"{self._host.title} loads no skill `{id}`", help=help)

    def _decide(self, drafts: Drafts, id: str) -> Decision:
        return self._evaluate(drafts).gate(self._agent).decide(id)

    def _evaluate(
        self, drafts: Drafts, host: Host | None = None, environment: Environment | None = None
    ) -> View:
        host, environment = host or self._host, environment or self._environment
        texts = {path: draft.text for path, draft in drafts.items()}
        key = (host.id, environment.cwd, *texts.values())
        if key not in self._views:
            self._views[key] = View(
                host,
                environment._replace(
                    files=Overlay(
                        DISK,
                        {
                            DISK.realpath(p): t if t is None else t.encode(errors="surrogateescape")
                            for p, t in texts.items()
                        },
                    )
                ),
            )
        return self._views[key]

    def _readable(self, draft: Draft) -> Draft:
        """The draft, unless it is a file that must not be edited."""
        if self.is_for_project and self._environment.leaves(self._environment.project, draft.path):
            problem = "this file lies outside the project"
            raise FileError("outside_project", problem, Place(draft.path), "edit it yourself")
        self._now.require_editable(draft.path)
        try:
            self.switch.removals(draft, "")
        except JsonError as error:
            problem = f"this file cannot be edited safely: as written, {error}"
            raise FileError(
                "not_editable", problem, Place(draft.path), "add the rule by hand"
            ) from None
        return draft


def _overridden(id: str, decision: Decision) -> SkillyardError:
    message = (
        f"nothing was written: `{id}` would stay at {decision.effect}, by {describe(decision.rule)}"
    )
    if not decision.is_explicit:
        message = f"nothing was written: the host's switch does not reach `{id}`"
        help = "the host may not trust this project's settings, or the skill may be a plugin's"
        return SkillyardError(message, code="overridden", help=help)
    place = decision.rule.place if decision.rule else Place()
    found = Diagnostic("overridden", "error", message, *place)
    help = "change that rule, or if it is the project's, add --project"
    return SkillyardError(message, code="overridden", help=help, diagnostics=[found])


def _candidates(code: str, problem: str, places: list[Place]) -> SkillyardError:
    found = [Diagnostic(code, "error", "a candidate", *place) for place in places]
    message = f"{problem}, so nothing was written: {', '.join(map(str, places))}"
    return SkillyardError(message, code=code, help="delete it yourself", diagnostics=found)
