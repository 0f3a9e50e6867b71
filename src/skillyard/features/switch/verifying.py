"""Asks the real host whether a written change took effect."""

import os
from contextlib import closing

from skillyard.core.permissions import Ruleset
from skillyard.core.view import View
from skillyard.errors import Diagnostic, SkillyardError
from skillyard.features.switch.planning import Plan
from skillyard.hosts.installed import program_of
from skillyard.records.rules import Effect
from skillyard.records.running import Question

_SKIP = "--no-verify checks the files alone"


def verify_plan(plan: Plan, *, ask_host: bool) -> bool:
    """Whether the real host confirmed it. Raises if the files or the host disagree."""
    workspace = plan.workspace
    written = View(workspace.host, workspace.environment)
    notes = plan.rules.ledger.change.notes
    _require_in_files(plan, written)
    if restart_note := plan.rules.editor.restart_note:
        notes.append(Diagnostic("restart", "info", restart_note))
    program = program_of(workspace.host.id, workspace.environment) if ask_host else None
    is_trusted = bool(program) and workspace.trust.is_given()
    if program and (is_trusted or not plan.edits_project):
        # A host started in a project runs that project's code.
        view = written if is_trusted else View(workspace.host, workspace.environment.neutral)
        agent = workspace.agent if workspace.agent in view.agents else view.default_agent
        _ask_host(plan, Question(program, agent, view.reader.paths, _names(plan, written)), view)
        return True
    checked = "only the files were checked"
    if program:
        checked += ": the project is not trusted"
    elif ask_host:
        checked += f": {workspace.host.title} is not on PATH"
    notes.append(Diagnostic("host_not_asked", "info", checked))
    return False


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


def _ask_host(plan: Plan, question: Question, view: View) -> None:
    def expected(id: str) -> Effect:
        effect = view.gate(question.agent).by_rules(id).effect
        return "allow" if effect == "ask" and not _can_ask(plan) else effect

    ours = {id: expected(id) for id in question.skills}
    os.makedirs(view.environment.cwd, exist_ok=True)
    behind = plan.ids
    try:
        with closing(view.host.runner(view.environment).read_back(question)) as answers:
            for rules in answers:
                theirs = Ruleset(rules, "skill")
                behind = [id for id, effect in ours.items() if theirs.decide(id).effect != effect]
                if not behind:
                    return
    except (SkillyardError, OSError, KeyError, TypeError) as error:
        message = f"{view.host.title} could not be asked: {error}"
        raise SkillyardError(message, code="verification_failed", help=_SKIP) from None
    message = f"{view.host.title} did not pick up the change to `{'`, `'.join(behind)}`"
    help = f"a plugin or a remote config may overrule it; {_SKIP}"
    raise SkillyardError(message, code="verification_failed", help=help)
