"""The instruction files that OpenCode v2 picks."""

import os
from functools import partial

from skillyard.core.instructions import InstructionNotes, entry_sources
from skillyard.formats.urls import is_url
from skillyard.hosts.opencode.instructions import note_misplaced
from skillyard.hosts.opencode_v2.layout import Layout
from skillyard.records.instructions import Source
from skillyard.system.environment import Environment
from skillyard.system.globs import glob_files
from skillyard.system.paths import ancestors, is_within

_NAME = "AGENTS.md"


def pick(layout: Layout, entries: list[Source], notes: InstructionNotes) -> list[Source]:
    environment = layout.environment
    files = environment.files
    walk = _walk(environment)
    standing = [Source(os.path.join(layout.global_folder, _NAME), None)]
    own = [Source(os.path.join(f, _NAME), environment.project_folder_at(f)) for f in walk]
    if layout.project_off:
        notes.pass_over((source.location for source in own), layout.project_off)
    else:
        standing += own
    sources = [source for source in standing if files.is_file(source.location)]
    sources += entry_sources(entries, partial(_search, layout), environment, notes)
    picked = [_resolved(source, environment) for source in sources]
    _note_v1_fallbacks(environment, walk, picked, notes)
    note_misplaced(environment, picked, notes)
    return picked


def _walk(environment: Environment) -> list[str]:
    """Below the home folder, the search goes up to it, past the git root."""
    if is_within(environment.cwd, environment.real_home):
        return ancestors(environment.cwd, environment.real_home)
    return ancestors(environment.cwd, environment.worktree or environment.cwd)


def _resolved(source: Source, environment: Environment) -> Source:
    if is_url(source.location):
        return source
    return source._replace(location=environment.files.realpath(source.location))


def _note_v1_fallbacks(
    environment: Environment, walk: list[str], picked: list[Source], notes: InstructionNotes
) -> None:
    paths = [os.path.join(folder, name) for folder in walk for name in ("CLAUDE.md", "CONTEXT.md")]
    paths.append(os.path.join(environment.home, ".claude", "CLAUDE.md"))
    sent = {source.location for source in picked}
    unsent = (path for path in paths if environment.files.realpath(path) not in sent)
    notes.pass_over(unsent, f"v2 reads only {_NAME}", "list it under `instructions`")


def _search(layout: Layout, entry: str) -> list[str]:
    environment = layout.environment
    files = environment.files
    if entry.startswith("~/") or os.path.isabs(entry):
        path = environment.resolve(entry)
        folder, name = os.path.split(path)
        return glob_files(name if files.is_folder(folder) else path, folder, files, dot=True)
    walk = ancestors(environment.cwd, environment.worktree or environment.cwd)
    bases = [layout.global_folder] if layout.project_off else walk
    return sorted(path for base in bases for path in glob_files(entry, base, files, dot=True))
