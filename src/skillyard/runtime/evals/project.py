"""A disposable copy of what the host reads in a project. It is no sandbox."""

import os
import shutil
from collections.abc import Iterator

from skillyard.core.code import loaded_files
from skillyard.core.eval_files import Case
from skillyard.core.inventory import Inventory
from skillyard.core.skills.copies import skill_files
from skillyard.core.view import View
from skillyard.errors import FileError
from skillyard.system.paths import is_within
from skillyard.system.processes import run

_GIT_SECONDS = 30


def lay_out(view: View, id: str, case: Case, top: str, *, with_skill: bool = True) -> str:
    """Fill the folder `top` for one case of the skill `id`, and give the working folder in it."""
    environment = view.environment
    cwd = os.path.normpath(os.path.join(top, os.path.relpath(environment.cwd, environment.project)))
    os.makedirs(cwd)
    left_out = [file.home for file in view.registry.files if file.id == id and not with_skill]
    # Another skill may lie inside this one's folder.
    rivals = {file.location for file in view.registry.files if file.id != id}
    for source, relative in (*_set_up_files(view), *_skill_files(view, id)):
        if source in rivals or not any(is_within(source, home) for home in left_out):
            _copy(source, os.path.join(top, relative))
    _copy_inputs(case, os.path.dirname(view.registry.winners[id].location), cwd)
    git = environment.program("git")
    run([git, "init", "-q", top], top, environment.variables, seconds=_GIT_SECONDS)
    return cwd


def _copy_inputs(case: Case, skill_folder: str, cwd: str) -> None:
    for name in case.files:
        source = os.path.join(skill_folder, name)
        is_inside = is_within(os.path.realpath(source), os.path.realpath(skill_folder))
        if not (is_inside and os.path.isfile(source)):
            raise FileError(
                "evals_invalid", f"`{name}` is not one of the skill's files", case.place
            )
        # Prompts name such a file by its path in the skill, or by its bare name.
        for relative in {name, os.path.basename(name)}:
            _copy(source, os.path.join(cwd, relative))


def _copy(source: str, target: str) -> None:
    os.makedirs(os.path.dirname(target), exist_ok=True)
    shutil.copy(source, target)


def _set_up_files(view: View) -> Iterator[tuple[str, str]]:
    """The project's config, plugins and instructions, each with its path in the project."""
    environment = view.environment
    paths = set(view.reader.stamps.present)
    paths.update(file.source.location for file in view.instructions.files)
    for plugin in Inventory(view).items("plugin"):
        for start in plugin.files:
            paths.update(loaded_files(start, environment))
    for path in paths:
        if environment.project_folder_of(path) and os.path.isfile(path):
            yield path, os.path.relpath(path, environment.project)


def _skill_files(view: View, id: str) -> Iterator[tuple[str, str]]:
    """The skill, and the SKILL.md of each that competes with it in the catalog."""
    project = view.environment.project
    own_folder = view.host.editor(view.environment).folder("skill", globally=False) or project
    for file in view.registry.files:
        is_inside = is_within(file.location, project)
        if not file.root.project_folder or (file.root.named_by and not is_inside):
            continue  # The host finds these from anywhere.
        paths = [file.location]
        if file.id == id:
            # The answers to the test stay behind.
            answers = os.path.join(file.home, "evals")
            paths += [path for path in skill_files(file.location) if not is_within(path, answers)]
        for path in paths:
            # A skill from a folder above the project goes where the host looks inside it.
            place = path if is_inside else own_folder + path.removeprefix(file.root.path)
            yield path, os.path.relpath(place, project)
