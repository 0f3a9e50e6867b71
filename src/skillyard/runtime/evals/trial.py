"""Runs one case once, through the built-in runner or the real host."""

import os
from typing import Literal, NamedTuple

from skillyard import limits
from skillyard.core.eval_files import Case
from skillyard.errors import SkillyardError
from skillyard.hosts.installed import program_of
from skillyard.records.approval import Request
from skillyard.records.running import HostRun
from skillyard.records.transcript import LOOKING, Event, Transcript
from skillyard.runtime.agent.endpoints import HOST_MAY_WORK
from skillyard.runtime.evals.leaving_out import hide, switch_off
from skillyard.runtime.evals.project import lay_out
from skillyard.runtime.evals.verdicts import Verdict, grade, run_check
from skillyard.workspace import Workspace

# A trigger test is over once the model has had its chances, whatever it was refused.
_HARMLESS_IN_TRIGGER_TESTS = ("step_limit", "approval_required")


class Options(NamedTuple):
    runner: Literal["builtin", "host"]
    model: str | None
    runs: int
    jobs: int
    grade: bool
    timeout: float


class Trial(NamedTuple):
    """`triggered` says that the model chose the skill, and `loaded` that it then got it."""

    triggered: bool = False
    loaded: bool = False
    skill_calls: tuple[str, ...] = ()
    files_read: tuple[str, ...] = ()
    commands: tuple[str, ...] = ()
    verdicts: tuple[Verdict, ...] = ()
    error: str | None = None


def try_case(
    real: Workspace, id: str, case: Case, options: Options, folder: str, *, with_skill: bool = True
) -> Trial:
    try:
        cwd = lay_out(real.view, id, case, os.path.join(folder, "project"), with_skill=with_skill)
        environment = real.environment
        workspace = Workspace(
            cwd,
            host=real.host.id,
            agent=real.agent,
            env=environment.variables,
            trust=True,
            approve=real.approve,
            offline=environment.is_offline,
        )
        if with_skill:
            transcript = _run(workspace, case, options)
        else:
            transcript = _run_without(workspace, id, case, options, folder)
        if not with_skill and id in transcript.skills:
            return Trial(loaded=True, error="the model found the skill all the same")
        return _judged(workspace, id, case, options, transcript)
    except (SkillyardError, OSError) as error:
        return Trial(error=str(error))


def _run(workspace: Workspace, case: Case, options: Options) -> Transcript:
    if options.runner == "host":
        return _by_host(workspace, case, options, [])
    return _by_builtin(workspace, case, options)


def _run_without(
    workspace: Workspace, id: str, case: Case, options: Options, folder: str
) -> Transcript:
    if options.runner == "host":
        host_options = switch_off(workspace, id, os.path.join(folder, "state"))
        return _by_host(workspace, case, options, host_options)
    hide(workspace, id)
    return _by_builtin(workspace, case, options)


def _judged(
    workspace: Workspace, id: str, case: Case, options: Options, transcript: Transcript
) -> Trial:
    calls = [
        str(event.arguments.get("name")) for event in transcript.events if event.tool == "skill"
    ]
    trial = Trial(
        triggered=id in calls,
        loaded=id in transcript.skills,
        skill_calls=tuple(calls),
        files_read=tuple(transcript.files_read),
        commands=tuple(transcript.commands),
    )
    if error := transcript.error:
        is_trigger = case.should_trigger is not None
        if not (is_trigger and error.code in _HARMLESS_IN_TRIGGER_TESTS):
            return trial._replace(error=_explained(error, options))
    verdicts = [run_check(check, transcript, workspace.environment) for check in case.checks]
    for text in case.expectations:
        if options.grade:
            verdicts.append(grade(text, case.prompt, transcript, workspace, options.model))
        else:
            verdicts.append(Verdict(text, None, "add --grade to have a model judge it", "nobody"))
    return trial._replace(verdicts=tuple(verdicts))


def _explained(error: SkillyardError, options: Options) -> str:
    sentences = [str(error), error.help]
    if options.runner == "builtin" and error.code in HOST_MAY_WORK:
        sentences.append("or add --runner host, which uses the host's own providers and logins")
    return "; ".join(filter(None, sentences))


def _has_chosen(event: Event) -> bool:
    return event.type == "tool" and event.tool not in LOOKING


def _by_builtin(workspace: Workspace, case: Case, options: Options) -> Transcript:
    from skillyard.runtime.agent.runner import Watcher, run

    if case.should_trigger is None:
        return run(
            workspace, case.prompt, model=options.model, timeout=options.timeout, as_text=True
        )
    workspace.approve = lambda request: request.action == "skill"
    return run(
        workspace,
        case.prompt,
        model=options.model,
        timeout=options.timeout,
        max_steps=limits.TRIGGER_STEPS,
        watcher=Watcher(event=_has_chosen),
        read_only=True,
        as_text=True,
    )


def _by_host(
    workspace: Workspace, case: Case, options: Options, host_options: list[str]
) -> Transcript:
    host = workspace.host
    program = program_of(host.id, workspace.environment)
    if not program:
        raise SkillyardError(f"{host.title} is not on PATH", code="host_missing")
    is_trigger = case.should_trigger is not None
    # A headless host cannot pass a question on, so it is put once, beforehand.
    question = Request("host", case.name, f"{host.title} would approve whatever this case asks for")
    host_run = HostRun(
        program,
        case.prompt,
        workspace.agent,
        options.model,
        seconds=options.timeout,
        is_read_only=is_trigger,
        approves=not is_trigger and bool(workspace.approve and workspace.approve(question)),
        rules=workspace.view.agent(workspace.agent).rules,
        options=host_options,
    )
    transcript = host.runner(workspace.environment).drive(host_run)
    return transcript._replace(events=tuple(_with_id(e, workspace) for e in transcript.events))


def _with_id(event: Event, workspace: Workspace) -> Event:
    """A host that loads a skill by reading its file tells the path, and not the plugin's prefix."""
    location = event.arguments.get("location")
    if event.tool != "skill" or not location:
        return event
    environment = workspace.environment
    real = environment.files.realpath(environment.resolve(location))
    for file in workspace.view.registry.files:
        if environment.files.realpath(file.location) == real:
            return event._replace(arguments={**event.arguments, "name": file.id})
    return event
