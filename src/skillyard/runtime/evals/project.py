"""A disposable copy of what the host reads in a project. It is no sandbox."""

import os
import shutil
from collections.abc import Iterator

from skillyard.core.eval_files import Case
from skillyard.core.skills.copies import skill_files
from skillyard.core.trust.reach import code_digests
from skillyard.core.view import View
from skillyard.errors import FileError, Place
from skillyard.records.skills import SKILL_FILE
from skillyard.system.paths import is_within
from skillyard.system.processes import run


def lay_out(view: View, id: str, case: Case, top: str) -> str:
    """Fill the folder `top` for one case of the skill `id`, and give the working folder in it."""
    environment = view.environment
    cwd = os.path.normpath(os.path.join(top, os.path.relpath(environment.cwd, environment.project)))
    os.makedirs(cwd)
    for source, relative in _copies(view, id):
        _copy(source, os.path.join(top, relative))
    folder = os.path.dirname(view.registry.winners[id].location)
    for name in case.files:
        source = os.path.join(folder, name)
        if not (
            os.path.isfile(source) and is_within(os.path.realpath(source), os.path.realpath(folder))
        ):
            raise FileError(
                "evals_invalid", f"`{name}` is not one of the skill's files", Place(*case.place)
            )
        # Prompts name such a file by its path in the skill, or by its bare name.
        for relative in {name, os.path.basename(name)}:
            _copy(source, os.path.join(cwd, relative))
    run([environment.program("git"), "init", "-q", top], top, environment.variables, seconds=30)
    return cwd


def _copy(source: str, target: str) -> None:
    os.makedirs(os.path.dirname(target), exist_ok=True)
    shutil.copy(source, target)


def _copies(view: View, id: str) -> Iterator[tuple[str, str]]:
    """The project's config, plugins and instructions, the skill, and each rival's SKILL.md."""
    environment, project = view.environment, view.environment.project
    code = (
        path
        for item in view.setup.extensions
        if os.path.isabs(item.name)
        for path in code_digests(item.name)
    )
    instructions = (file.source.location for file in view.instructions[0])
    for path in {*view.reader.stamps.present, *code, *instructions}:
        if environment.project_folder_of(path) and os.path.isfile(path):
            yield path, os.path.relpath(path, project)
    for file in view.registry.files:
        if not file.root.project_folder or (
            file.root.named_by and not is_within(file.location, project)
        ):
            continue  # The host finds these from anywhere.
        # The answers to the test stay behind.
        own = skill_files(file.location) if file.id == id else []
        answers = file.location.removesuffix(SKILL_FILE) + "evals"
        for path in (file.location, *(path for path in own if not is_within(path, answers))):
            inside = os.path.relpath(path, project if is_within(path, project) else file.root.path)
            yield (
                path,
                inside if is_within(path, project) else os.path.join(view.host.own_skills, inside),
            )
