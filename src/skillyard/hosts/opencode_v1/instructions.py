"""The instruction files that OpenCode v1 picks."""

import os
from functools import partial

from skillyard.core.instructions import InstructionNotes, entry_sources
from skillyard.formats.urls import is_url
from skillyard.hosts.opencode.instructions import note_misplaced
from skillyard.hosts.opencode_v1.layout import INSTRUCTION_NAMES, Layout
from skillyard.records.instructions import Source
from skillyard.system.globs import glob_files


def pick(layout: Layout, entries: list[Source], notes: InstructionNotes) -> list[Source]:
    found = entry_sources(entries, partial(_search, layout), layout.environment, notes)
    files_before_urls = sorted(found, key=lambda source: is_url(source.location))
    sources = [*_global_file(layout, notes), *_project_files(layout, notes), *files_before_urls]
    note_misplaced(layout.environment, sources, notes)
    return sources


def _global_folders(layout: Layout) -> list[str]:
    """The strongest first."""
    return [layout.extra_folder] if layout.extra_folder else list(reversed(layout.global_folders))


def _global_file(layout: Layout, notes: InstructionNotes) -> list[Source]:
    paths = [os.path.join(folder, "AGENTS.md") for folder in _global_folders(layout)]
    claude = os.path.join(layout.environment.home, ".claude", "CLAUDE.md")
    if layout.claude_prompt_off:
        notes.pass_over([claude], layout.claude_prompt_off)
    else:
        paths.append(claude)
    existing = list(filter(layout.environment.files.exists, paths))
    if not existing:
        return []
    first, *others = existing
    notes.pass_over(others, f"the host takes one global file, and {first} comes first")
    return [Source(first, None)]


def _project_files(layout: Layout, notes: InstructionNotes) -> list[Source]:
    """Every copy on the walk of the first name that exists."""
    environment = layout.environment
    chosen: list[str] = []
    for name in INSTRUCTION_NAMES:
        paths = [os.path.join(folder, name) for folder in environment.walk]
        off = layout.project_off or (layout.claude_prompt_off if name == "CLAUDE.md" else None)
        if off:
            notes.pass_over(paths, off)
        elif chosen:
            notes.pass_over(
                paths, f"{chosen[0]} hides every {name}", "list it under `instructions`"
            )
        else:
            chosen = list(filter(environment.files.exists, paths))
    if not layout.dialect.stacks_instructions:
        notes.pass_over(chosen[1:], "the host takes only the nearest project file")
        del chosen[1:]
    return [Source(path, environment.project_folder_at(os.path.dirname(path))) for path in chosen]


def _search(layout: Layout, entry: str) -> list[str]:
    environment = layout.environment
    if entry.startswith("~/") or os.path.isabs(entry):
        folder, pattern = os.path.split(environment.resolve(entry))
        return glob_files(pattern, folder, environment.files, dot=False)
    bases = _global_folders(layout) if layout.project_off else environment.walk
    return [path for base in bases for path in glob_files(entry, base, environment.files, dot=True)]
