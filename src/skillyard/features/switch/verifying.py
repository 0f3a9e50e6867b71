"""Checks that a written change took effect: in the files, and then in the real host."""

import os
from contextlib import closing

from skillyard.core.permissions import Ruleset
from skillyard.core.view import View
from skillyard.errors import Diagnostic, SkillyardError
from skillyard.features.switch.planning import Plan
from skillyard.hosts.installed import program_of
from skillyard.records.running import Question
from skillyard.workspace import Workspace

_SKIP = "--no-verify checks the files alone"


def verify_plan(plan: Plan, workspace: Workspace, *, ask_host: bool) -> bool:
    """Whether the real host confirmed it. Raises if the files or the host disagree."""
    host, environment = workspace.host, workspace.environment
    written = View(host, environment)
    for outcome in plan.outcomes():
        if written.gate(workspace.agent).decide(outcome.id).effect != outcome.effect:
            message = f"read back, the files do not give `{outcome.id}` the effect {outcome.effect}"
            raise SkillyardError(message, code="verification_failed")
    if plan.switch.restart_note:
        plan.notes.append(Diagnostic("restart", "info", plan.switch.restart_note))
    program = program_of(host.id, environment) if ask_host else None
    is_trusted = bool(program) and workspace.trust.is_given()
    if program and (is_trusted or not plan.is_for_project):
        # A host started in a project runs that project's code.
        view = written if is_trusted else View(host, environment.neutral)
        files = [written.local_registry.winners.get(id) for id in plan.ids]
        # A skill that is hidden anyway looks the same to us, on or off.
        names = {
            id: file.name if file else id
            for id, file in zip(plan.ids, files, strict=True)
            if "ask" in plan.switch.effects or not (file and file.hidden)
        }
        _ask_host(plan, Question(program, workspace.agent, view.reader.paths, names), view)
        return True
    reason = "the project is not trusted" if program else f"{host.title} is not on PATH"
    checked = "only the files were checked" + (f": {reason}" if ask_host else "")
    plan.notes.append(Diagnostic("host_not_asked", "info", checked))
    return False


def _ask_host(plan: Plan, question: Question, view: View) -> None:
    if question.agent not in view.agents:
        question = question._replace(agent=view.default_agent)
    ours = {id: view.gate(question.agent).by_rules(id).effect for id in question.skills}
    if "ask" not in plan.switch.effects:
        ours = {id: "deny" if effect == "deny" else "allow" for id, effect in ours.items()}
    os.makedirs(view.environment.cwd, exist_ok=True)
    behind = plan.ids
    try:
        answers = view.host.runner(view.environment).read_back(question)
        with closing(answers):
            for theirs in (Ruleset(rules, "skill") for rules in answers):
                behind = [id for id, effect in ours.items() if theirs.decide(id).effect != effect]
                if not behind:
                    return
    except (SkillyardError, OSError, KeyError, TypeError) as error:
        message = f"{view.host.title} could not be asked: {error}"
        raise SkillyardError(message, code="verification_failed", help=_SKIP) from None
    message = f"{view.host.title} did not pick up the change to `{'`, `'.join(behind)}`"
    help = f"a plugin or a remote config may overrule it; {_SKIP}"
    raise SkillyardError(message, code="verification_failed", help=help)
