"""Asks the real host whether a written change took effect."""

import os
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import closing
from typing import TYPE_CHECKING, TypeVar

from skillyard.core.changes.change import Change
from skillyard.core.permissions import Ruleset
from skillyard.core.view import View
from skillyard.errors import Diagnostic, SkillyardError
from skillyard.features.switch.host_plan import HostPlan
from skillyard.features.switch.planning import Plan
from skillyard.features.switch.states import Key, is_on, read_items
from skillyard.hosts.installed import program_of
from skillyard.records.items import Item
from skillyard.records.rules import Effect, Rule
from skillyard.records.running import Question, States
from skillyard.workspace import Workspace

if TYPE_CHECKING:
    from skillyard.features.switch.item_planning import ItemPlan

Answer = TypeVar("Answer")
_SKIP = "--no-verify checks the files alone"


def verify_plan(plan: HostPlan, change: Change, *, ask_host: bool) -> bool:
    """Whether the real host confirmed all of it. Raises if the files or the host disagree."""
    workspace = plan.workspace
    written = View(workspace.host, workspace.environment)
    skills = plan.skills if plan.skills and plan.skills.has_edits else None
    others = plan.others if plan.others and plan.others.moved else None
    if skills:
        _require_in_files(skills, written)
    if others:
        _require_items_in_files(others, written)
    if restart_note := workspace.host.editor(workspace.environment).restart_note:
        change.notes.append(Diagnostic("restart", "info", restart_note))
    program = program_of(workspace.host.id, workspace.environment) if ask_host else None
    if program:
        asker = _Asker(workspace, written, program)
        gaps = [asker.about_skills(skills) if skills else None]
        gaps.append(asker.about_items(others) if others else None)
        reasons = [f": {gap}" for gap in gaps if gap]
    else:
        reasons = [f": {workspace.host.title} is not on PATH" if ask_host else ""]
    for reason in reasons:
        checked = f"only the files were checked{reason}"
        change.notes.append(Diagnostic("host_not_asked", "info", checked))
    return not reasons


class _Asker:
    """Its methods raise if the host disagrees, and say why if it was not asked about all."""

    def __init__(self, workspace: Workspace, written: View, program: str) -> None:
        self._written = written
        self._program = program
        self._title = workspace.host.title
        self._is_trusted = workspace.trust.is_given()
        # A host started in a project runs that project's code.
        self._view = written
        if not self._is_trusted:
            self._view = View(workspace.host, workspace.environment.neutral)
        is_known = workspace.agent in self._view.agents
        self._agent = workspace.agent if is_known else self._view.default_agent
        self._runner = workspace.host.runner(self._view.environment)

    def about_skills(self, plan: Plan) -> str | None:
        if plan.edits_project and not self._is_trusted:
            return self._untrusted
        names = _names(plan, self._written)
        ours = {id: self._expected(plan, id) for id in names}

        def behind(rules: Sequence[Rule]) -> list[str]:
            theirs = Ruleset(rules, "skill")
            return [id for id, effect in ours.items() if theirs.decide(id).effect != effect]

        if names:
            self._wait_for(self._runner.read_back(self._question(names)), behind, list(names))
        return self._unasked([id for id in plan.ids if id not in names])

    def about_items(self, plan: "ItemPlan") -> str | None:
        items = self._askable(plan)
        answered: set[str] = set()

        def behind(states: States) -> list[str]:
            answered.update(id for _, id in states)
            return [id for (_, id), is_on in states.items() if is_on != plan.turns_on]

        if items:
            answers = self._runner.read_switches(self._question({}), items)
            self._wait_for(answers, behind, [item.id for item in items])
        if len(items) < len(plan.moved) and not self._is_trusted:
            return self._untrusted
        return self._unasked([key.id for key in plan.moved if key.id not in answered])

    def _askable(self, plan: "ItemPlan") -> list[Item]:
        """The items that have the effect where the host is started, and by this change."""
        items = read_items(self._view, self._agent)
        done = {Key(each.kind, each.id) for each in plan.outcomes if plan.has_effect(each)}
        return [
            items[key]
            for key in plan.moved
            if key in done and key in items
            if self._is_trusted or plan.shows_elsewhere(key, items[key])
        ]

    @property
    def _untrusted(self) -> str:
        return f"the project is not trusted, so {self._title} was not started in it"

    def _unasked(self, ids: Sequence[str]) -> str | None:
        return f"{self._title} cannot be asked about `{'`, `'.join(ids)}`" if ids else None

    def _question(self, names: Mapping[str, str]) -> Question:
        return Question(self._program, self._agent, self._view.reader.paths, names)

    def _expected(self, plan: Plan, id: str) -> Effect:
        effect = self._view.gate(self._agent).by_rules(id).effect
        return "allow" if effect == "ask" and not _can_ask(plan) else effect

    def _wait_for(
        self, answers: Generator[Answer], behind: Callable[[Answer], list[str]], ids: list[str]
    ) -> None:
        """`behind` gives the ids that an answer has wrong. A host that is loading answers again."""
        os.makedirs(self._view.environment.cwd, exist_ok=True)
        with closing(answers):
            for answer in self._readable(answers):
                ids = behind(answer)
                if not ids:
                    return
        message = f"{self._title} did not pick up the change to `{'`, `'.join(ids)}`"
        help = f"a plugin or a remote config may overrule it; {_SKIP}"
        raise SkillyardError(message, code="verification_failed", help=help)

    def _readable(self, answers: Generator[Answer]) -> Generator[Answer]:
        """A host may answer in any shape. A fault in judging its answer is our own bug."""
        try:
            yield from answers
        except (SkillyardError, OSError, KeyError, TypeError) as error:
            message = f"{self._title} could not be asked: {error}"
            raise SkillyardError(message, code="verification_failed", help=_SKIP) from None


def _require_items_in_files(plan: "ItemPlan", written: View) -> None:
    items = read_items(written, plan.workspace.agent)
    for outcome in plan.outcomes:
        key = Key(outcome.kind, outcome.id)
        if is_on(items.get(key)) != (outcome.effect != "deny"):
            message = f"read back, the files do not give {key} the effect {outcome.effect}"
            raise SkillyardError(message, code="verification_failed")


def _require_in_files(plan: Plan, written: View) -> None:
    gate = written.gate(plan.workspace.agent)
    for outcome in plan.outcomes():
        if gate.decide(outcome.id).effect != outcome.effect:
            message = f"read back, the files do not give `{outcome.id}` the effect {outcome.effect}"
            raise SkillyardError(message, code="verification_failed")


def _names(plan: Plan, written: View) -> dict[str, str]:
    """The name of each skill that the host can be asked about."""
    names = {}
    for id in plan.ids:
        file = written.local_registry.winners.get(id)
        # A host that is only on or off shows its list, in which a hidden skill looks switched off.
        if _can_ask(plan) or not (file and file.hidden):
            names[id] = file.name if file else id
    return names


def _can_ask(plan: Plan) -> bool:
    return "ask" in plan.rules.editor.effects
