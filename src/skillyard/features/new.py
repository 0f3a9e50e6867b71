"""Starts a new skill or command."""

import json
import os
import re
from typing import NamedTuple

from skillyard.core.changes.apply import apply
from skillyard.core.changes.change import Change
from skillyard.core.changes.preview import preview
from skillyard.core.missing import MissingSkill
from skillyard.core.view import View
from skillyard.errors import Diagnostic, SkillyardError, UsageError
from skillyard.features.switch.guards import guard
from skillyard.features.switch.ledger import Ledger
from skillyard.features.writing import changing, hosts_to_protect
from skillyard.formats.differences import diff
from skillyard.formats.skill_names import NAME, tidy_name
from skillyard.formats.yaml_scalars import typed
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
    """Write a skill with a starter eval file, or a command. Nothing that exists is replaced."""
    if not re.fullmatch(NAME, name):
        message = f"`{name}` is not 1 to 64 lower-case letters, digits and single hyphens"
        raise SkillyardError(message, code="name_form", help=f"try `{tidy_name(name)}`")
    if command and ask:
        raise UsageError("--ask is for skills; a command runs only when you type it")
    if ask and "ask" not in workspace.host.editor(workspace.environment).effects:
        message = f"{workspace.host.title} cannot ask before a load"
        raise SkillyardError(message, code="unsupported", help="leave out --ask")

    def create(change: Change) -> Created:
        make = _command_files if command else _skill_files
        files = make(workspace, name, description, globally)
        main, *_ = files
        if not globally:
            workspace.require_inside(main)
        for path, text in files.items():
            change.write_text(path, text)
        ledger = Ledger(change)
        if ask:
            guard(workspace, ledger, [main], globally=globally)
        previewed = preview(change, hosts_to_protect(workspace))
        diffs = "".join(diff(path, None, text) for path, text in files.items()) + ledger.diff()
        created = Created(name, (*files, *ledger.edited), diffs, changed=not dry_run)
        after = previewed.impacts[workspace.host.id].after
        if command:
            created = created._replace(discovered=_is_offered(name, after))
        elif name in after.local_registry.winners:
            effect = after.gate(workspace.agent).decide(name).effect
            created = created._replace(discovered=True, effect=effect)
        else:
            change.notes += MissingSkill(after, name).reasons()
        if not dry_run:
            apply(previewed)
        return created._replace(diagnostics=tuple(change.notes))

    return changing(workspace, create, globally=globally, dry_run=dry_run)


def _skill_files(
    workspace: Workspace, name: str, description: str | None, globally: bool
) -> dict[str, str]:
    editor = workspace.host.editor(workspace.environment)
    root = editor.folder("skill", globally=globally)
    assert root, "every host has a folder for skills"
    folder = os.path.join(root, name)
    if taken := workspace.view.listing(workspace.agent).get(name):
        raise _taken(name, taken.location)
    if os.path.lexists(folder):
        raise _taken(name, folder)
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


def _command_files(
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
        # Quoted where YAML would take it for a number, a date or a keyword.
        name=name if typed(name) == name else f'"{name}"',
        words=words,
        title=words.capitalize(),
        description=json.dumps(description, ensure_ascii=False),
    )


def _taken(name: str, holder: str | None) -> SkillyardError:
    message = f"the name `{name}` is taken by {holder}"
    return SkillyardError(message, code="name_taken", help="choose another")
