"""Starts a new skill or command."""

import json
import os
import re
from contextlib import suppress
from typing import NamedTuple

from skillyard.errors import Diagnostic, SkillyardError, UsageError
from skillyard.features.switch.switching import disable
from skillyard.formats.differences import diff
from skillyard.formats.skill_names import NAME, tidy_name
from skillyard.formats.yaml_scalars import typed
from skillyard.records.skills import SKILL_FILE
from skillyard.system.paths import ancestors
from skillyard.system.writing import swap_text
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
_COMMAND = """\
---
description: {description}
---

{title}: $ARGUMENTS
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
        raise SkillyardError(
            f"{workspace.host.title} cannot ask before a load",
            code="unsupported",
            help="leave out --ask",
        )
    files = (_command_files if command else _skill_files)(workspace, name, description, globally)
    if not globally:
        workspace.require_inside(next(iter(files)))
    created = Created(
        name, tuple(files), "".join(diff(path, None, text) for path, text in files.items())
    )
    return created if dry_run else _write(workspace, created, files, is_command=command, ask=ask)


def _write(
    workspace: Workspace, created: Created, files: dict[str, str], *, is_command: bool, ask: bool
) -> Created:
    id, written = created.id, []
    folders = {
        f for path in files for f in ancestors(os.path.dirname(path)) if not os.path.exists(f)
    }
    try:
        for path, text in files.items():
            swap_text(path, None, text)
            written.append(path)
        workspace.refresh()
        gated = disable(workspace, id, effect="ask") if ask else None
    except BaseException:
        for path in [*written, *sorted(folders, reverse=True)]:
            with suppress(OSError):
                (os.rmdir if path in folders else os.unlink)(path)
        raise
    if is_command:
        return created._replace(changed=True, discovered=id in workspace.view.commands)
    skill, notes = (
        workspace.view.listing(workspace.agent).get(id),
        gated.diagnostics if gated else (),
    )
    if gated:
        created = created._replace(
            files=created.files + gated.files, diff=created.diff + gated.diff
        )
    notes += () if skill else workspace.inspect(id).diagnostics
    return created._replace(
        changed=True,
        discovered=bool(skill),
        effect=skill.effect if skill else None,
        diagnostics=notes,
    )


def _fill(template: str, name: str, description: str) -> str:
    words = name.replace("-", " ")
    # Quoted where YAML would take it for a number, a date or a keyword.
    spelled = name if typed(name) == name else f'"{name}"'
    return template.format(
        name=spelled,
        words=words,
        title=words.capitalize(),
        description=json.dumps(description, ensure_ascii=False),
    )


def _skill_files(
    workspace: Workspace, name: str, description: str | None, globally: bool
) -> dict[str, str]:
    environment, words = workspace.environment, name.replace("-", " ")
    folder = os.path.join(environment.skills_folder(globally), name)
    taken = workspace.view.listing(workspace.agent).get(name)
    _require_free(name, taken.location if taken else folder if os.path.lexists(folder) else None)
    queries = [
        {"query": f"Help me with {words}.", "should_trigger": True},
        {"query": "What does this repository do?", "should_trigger": False},
    ]
    return {
        os.path.join(folder, SKILL_FILE): _fill(
            _SKILL, name, description or f"Use when the user asks for help with {words}."
        ),
        os.path.join(folder, "evals", "eval_queries.json"): json.dumps(queries, indent=2) + "\n",
    }


def _command_files(
    workspace: Workspace, name: str, description: str | None, globally: bool
) -> dict[str, str]:
    setup = workspace.view
    style = setup.command_style
    folder = workspace.host.editor(workspace.environment).folder("command", globally=globally)
    assert folder
    path = os.path.join(folder, f"{name}.md")
    _require_free(name, "the host itself" if name in style.builtins else None)
    _require_free(
        name,
        setup.commands[name].place.path
        if name in setup.commands
        else path
        if os.path.lexists(path)
        else None,
    )
    return {path: _fill(_COMMAND, name, description or name.replace("-", " ").capitalize())}


def _require_free(name: str, holder: str | None) -> None:
    if holder:
        raise SkillyardError(
            f"the name `{name}` is taken by {holder}", code="name_taken", help="choose another"
        )
