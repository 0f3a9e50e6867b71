"""The instructions that a host holds back until the model reads a certain file."""

import os
from collections.abc import Collection, Iterator, Mapping

from skillyard import limits
from skillyard.core.instructions import (
    Folders,
    InstructionFile,
    InstructionNotes,
    InstructionPolicy,
    Instructions,
    read_source,
)
from skillyard.errors import Diagnostic
from skillyard.records.instructions import Source, Trigger
from skillyard.system.environment import Environment
from skillyard.system.walk import CLUTTER, Walk

# Folders below the working folder, shallowest first, each with the names in it as they are written.
Nested = Mapping[str, Collection[str]]


def read_later(
    policy: InstructionPolicy,
    environment: Environment,
    standing: Instructions,
    folders: Folders | None = None,
) -> Instructions:
    """The files that arrive later. The notes cover the standing files too.

    Without the `folders` to look in, this walks the tree.
    """
    notes = InstructionNotes(environment)
    notes.found += standing.notes
    sent = [file.source for file in standing.files]
    locations = {source.location for source in sent}
    files = []
    if folders is None:
        is_looking = policy.later or policy.nested_names
        folders = folders_below(environment, notes) if is_looking else {}
    for source in _sources(policy, folders, environment, notes):
        if source.location in locations:
            continue
        locations.add(source.location)
        text = read_source(source, policy, environment, notes)
        if text is not None:
            files.append(InstructionFile(source, text, policy.entry(source, text)))
    return Instructions(files, notes.without([*sent, *(file.source for file in files)]))


def _sources(
    policy: InstructionPolicy, folders: Folders, environment: Environment, notes: InstructionNotes
) -> Iterator[Source]:
    if policy.later:
        yield from policy.later(folders, notes)
    else:
        for folder, names in folders.items():
            present = (name for name in policy.nested_names if name.lower() in names)
            paths = (os.path.join(folder, name) for name in present)
            if path := next(filter(environment.files.is_file, paths), None):
                yield Source(path, environment.project_folder_of(path), when=Trigger(folder))


def lower_cased(nested: Nested) -> Folders:
    return {folder: {name.lower() for name in names} for folder, names in nested.items()}


def folders_below(environment: Environment, notes: InstructionNotes) -> Folders:
    folders = {}
    walk = Walk(environment.cwd, environment.files, limit=limits.GLOB_FOLDERS)
    for folder, depth, names, subfolders in walk:
        if depth:
            folders[folder] = {name.lower() for name in (*names, *(e.name for e in subfolders))}
        # A link may lead to the whole disk.
        subfolders[:] = [e for e in subfolders if e.name not in CLUTTER and not e.is_symlink()]
    for problem in walk.problems:
        if not problem.code.startswith("link_"):
            message = f"{problem.message}; more instructions could arrive later"
            notes.add(Diagnostic("not_evaluated", "info", message, *problem.place))
    return folders
