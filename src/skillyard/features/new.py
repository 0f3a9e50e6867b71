"""Starts a new skill or command."""

import json
import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from skillyard.core.changes.apply import apply
from skillyard.core.changes.change import Change
from skillyard.core.changes.preview import preview
from skillyard.core.host import Host
from skillyard.core.missing import MissingSkill
from skillyard.core.view import View
from skillyard.errors import Diagnostic, SkillyardError, UsageError
from skillyard.features.effects import HostEffect, effect_of
from skillyard.features.share.records import Options
from skillyard.features.switch.guards import guard
from skillyard.features.switch.ledger import Ledger
from skillyard.features.writing import as_seen_by, changing, hosts_to_protect
from skillyard.formats.differences import diff
from skillyard.formats.skill_names import NAME, as_yaml, tidy_name, wrong_form
from skillyard.hosts.folders import copy_folders
from skillyard.records.skills import SKILL_FILE
from skillyard.workspace import Workspace

_SKILL = """\
---
name: {name}
description: {description}
---

# {title}

## Trigger

Use this skill when the user asks for help with {words}. Leave other tasks alone.

## Workflow

1. Read the request and the project's own rules.
2. Replace this step with the method that you would teach a colleague.
3. Check the result with a command or a test, and keep the evidence.

## Boundaries

- Change only what the request covers.
- Say so when a check was not run.

## Output

Give the result first, then the evidence, then any open question.
"""


class Created(NamedTuple):
    """`discovered` says that the host finds it, and `effect` is then a skill's verdict."""

    id: str
    files: tuple[str, ...]
    diff: str
    changed: bool = False
    discovered: bool = False
    effect: str | None = None
    diagnostics: tuple[Diagnostic, ...] = ()
    hosts: tuple[HostEffect, ...] = ()


def new(
    workspace: Workspace,
    name: str,
    *,
    description: str | None = None,
    command: bool = False,
    globally: bool = False,
    ask: bool = False,
    dry_run: bool = False,
) -> Created:
    """Write a skill with a starter eval file, or a command, for each host in use.

    Nothing that exists is replaced.
    """
    if not re.fullmatch(NAME, name):
        message = wrong_form(name)
        raise SkillyardError(message, code="name_form", help=f"try `{tidy_name(name)}`")
    if command and ask:
        raise UsageError("--ask is for skills; a command runs only when you type it")
    if ask and "ask" not in workspace.host.editor(workspace.environment).effects:
        message = f"{workspace.host.title} cannot ask before a load"
        raise SkillyardError(message, code="unsupported", help="leave out --ask")

    def create(change: Change) -> Created:
        hosts = workspace.hosts(globally=globally)
        views = [as_seen_by(workspace, host) for host in hosts]
        if command:
            files = _command_files(views, name, description, globally, change.notes)
        else:
            files = _skill_files(views, name, description, globally)
        for path, text in files.items():
            change.write_text(path if globally else workspace.require_inside(path), text)
        ledger = Ledger(change)
        main, *_ = files
        if not command:
            _copy(workspace, ledger, hosts, main, globally)
        copies = [path for path in change.edits if path not in map(os.path.realpath, files)]
        if ask:
            guard(workspace, ledger, [main], globally=globally)
        previewed = preview(change, [*hosts, *hosts_to_protect(workspace)])
        diffs = "".join(diff(path, None, text) for path, text in files.items()) + ledger.diff()
        created = Created(name, (*files, *copies, *ledger.edited), diffs, changed=not dry_run)
        after = previewed.impacts[workspace.host.id].after
        if command:
            created = created._replace(discovered=_is_offered(name, after))
        elif name in after.local_registry.winners:
            effect = after.gate(workspace.agent).decide(name).effect
            created = created._replace(discovered=True, effect=effect)
        else:
            change.notes += MissingSkill(after, name).reasons()
        effects = [effect_of(previewed.impacts[host.id], change.notes) for host in hosts]
        if not dry_run:
            apply(previewed)
        return created._replace(diagnostics=tuple(change.notes), hosts=tuple(filter(None, effects)))

    return changing(workspace, create, globally=globally, dry_run=dry_run)


def _skill_files(
    views: Sequence[Workspace], name: str, description: str | None, globally: bool
) -> dict[str, str]:
    """In the one folder that all these hosts read, or else in the shared one."""
    environment = views[0].environment
    roots = {view.host.editor(environment).folder("skill", globally=globally) for view in views}
    folders = [os.path.join(root, name) for root in roots if root]
    for view in views:
        if taken := view.view.listing(view.agent).get(name):
            raise _taken(name, taken.location)
    for folder in folders:
        if os.path.lexists(folder):
            raise _taken(name, folder)
    shared = os.path.join(environment.skills_folder(globally), name)
    folder = folders[0] if len(folders) == 1 else shared
    words = name.replace("-", " ")
    description = description or f"Use when the user asks for help with {words}."
    queries = [
        {"query": f"Help me with {words}.", "should_trigger": True},
        {"query": "What does this repository do?", "should_trigger": False},
    ]
    return {
        os.path.join(folder, SKILL_FILE): _skill_text(name, description),
        os.path.join(folder, "evals", "eval_queries.json"): json.dumps(queries, indent=2) + "\n",
    }


def _copy(
    workspace: Workspace, ledger: Ledger, hosts: Sequence[Host], main: str, globally: bool
) -> None:
    """Give a copy to each host that does not read the folder in which the new skill is."""
    environment = workspace.environment
    root, name = os.path.split(os.path.dirname(main))
    for copies in copy_folders(environment, globally=globally):
        if copies.folder != root and any(host.id == copies.host for host in hosts):
            from skillyard.features.share.mirror import Mirror

            Mirror(workspace, ledger, copies, {}, Options(globally=globally)).sync([name])


def _command_files(
    views: Sequence[Workspace],
    name: str,
    description: str | None,
    globally: bool,
    notes: list[Diagnostic],
) -> dict[str, str]:
    """One for each of these hosts that has commands. The first must."""
    files = {}
    for view in views:
        try:
            files.update(_command_file(view, name, description, globally))
        except SkillyardError as error:
            if error.code != "unsupported" or not files:
                raise
            notes.append(Diagnostic(error.code, "warning", error.message))
    return files


def _command_file(
    workspace: Workspace, name: str, description: str | None, globally: bool
) -> dict[str, str]:
    view = workspace.view
    policy = view.setup.commands
    folder = workspace.host.editor(workspace.environment).folder("command", globally=globally)
    if folder is None:
        message = policy.absence or f"Skillyard cannot write a command for {workspace.host.title}"
        raise SkillyardError(
            message, code="unsupported", help="leave out --command to make a skill"
        )
    if name in policy.builtins:
        raise _taken(name, "the host itself")
    if taken := policy.find(name, view):
        raise _taken(name, taken.place.path or "the host itself")
    request = name.replace("-", " ").capitalize()
    file, text = policy.starter(name, description or request, request)
    path = os.path.join(folder, file)
    if os.path.lexists(path):
        raise _taken(name, path)
    return {path: text}


def _is_offered(name: str, view: View) -> bool:
    return name in view.commands and not view.commands[name].refusal


def _skill_text(name: str, description: str) -> str:
    words = name.replace("-", " ")
    return _SKILL.format(
        name=as_yaml(name),
        words=words,
        title=words.capitalize(),
        description=json.dumps(description, ensure_ascii=False),
    )


def _taken(name: str, holder: str | None) -> SkillyardError:
    message = f"the name `{name}` is taken by {holder}"
    return SkillyardError(message, code="name_taken", help="choose another")
