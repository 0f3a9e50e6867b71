"""The instruction files that OpenCode v1 picks."""

import os
from functools import partial

from skillyard.core.host import Source
from skillyard.core.instructions import entry_sources, passed_over
from skillyard.errors import Diagnostic
from skillyard.formats.urls import is_url
from skillyard.hosts.opencode.common import misplaced_instructions
from skillyard.hosts.opencode_v1.layout import INSTRUCTION_NAMES, Layout
from skillyard.system.globs import glob_files


def pick(layout: Layout, entries: list[Source], notes: list[Diagnostic]) -> list[Source]:
    found = entry_sources(entries, partial(_search, layout), layout.environment, notes)
    listed = sorted(found, key=lambda source: is_url(source.location))
    sources = [*_global_file(layout, notes), *_project_files(layout, notes), *listed]
    notes += misplaced_instructions(layout.environment, sources)
    return sources


def _global_folders(layout: Layout) -> list[str]:
    return [layout.extra_folder] if layout.extra_folder else layout.global_folders[::-1]


def _global_file(layout: Layout, notes: list[Diagnostic]) -> list[Source]:
    paths = [os.path.join(folder, "AGENTS.md") for folder in _global_folders(layout)]
    claude = os.path.join(layout.environment.home, ".claude", "CLAUDE.md")
    if layout.claude_prompt_off:
        notes += passed_over([claude], layout.claude_prompt_off)
    else:
        paths.append(claude)
    first, *others = [path for path in paths if os.path.exists(path)] or [""]
    notes += passed_over(others, f"the host takes one global file, and {first} comes first")
    return [Source(first, None)] if first else []


def _project_files(layout: Layout, notes: list[Diagnostic]) -> list[Source]:
    """Every copy on the walk of the first name that exists."""
    environment = layout.environment
    chosen: list[str] = []
    for name in INSTRUCTION_NAMES:
        paths = [os.path.join(folder, name) for folder in environment.walk]
        off = layout.project_off or (layout.claude_prompt_off if name == "CLAUDE.md" else None)
        if off or chosen:
            reason = off or f"{chosen[0]} hides every {name}"
            notes += passed_over(paths, reason, None if off else "list it under `instructions`")
        else:
            chosen = list(filter(os.path.exists, paths))
    if not layout.dialect.stacks_instructions:
        notes += passed_over(chosen[1:], "the host takes only the nearest project file")
        del chosen[1:]
    return [Source(path, environment.project_folder_at(os.path.dirname(path))) for path in chosen]


def _search(layout: Layout, entry: str) -> list[str]:
    if entry.startswith("~/") or os.path.isabs(entry):
        folder, pattern = os.path.split(layout.environment.resolve(entry))
        return glob_files(pattern, folder, layout.environment.files, dot=False)
    bases = _global_folders(layout) if layout.project_off else layout.environment.walk
    return [
        path
        for base in bases
        for path in glob_files(entry, base, layout.environment.files, dot=True)
    ]
