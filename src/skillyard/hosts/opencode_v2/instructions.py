"""The instruction files that OpenCode v2 picks."""

import os
from functools import partial

from skillyard.core.host import Source
from skillyard.core.instructions import entry_sources, passed_over
from skillyard.errors import Diagnostic
from skillyard.formats.urls import is_url
from skillyard.hosts.opencode.common import misplaced_instructions
from skillyard.hosts.opencode_v2.layout import Layout
from skillyard.system.globs import glob_files
from skillyard.system.paths import ancestors, is_within


def pick(layout: Layout, entries: list[Source], notes: list[Diagnostic]) -> list[Source]:
    environment = layout.environment
    top = environment.worktree or environment.cwd
    under_home = is_within(environment.cwd, environment.real_home)
    walk = ancestors(environment.cwd, environment.real_home if under_home else top)
    own = [Source(os.path.join(f, "AGENTS.md"), environment.project_folder_at(f)) for f in walk]
    if layout.project_off:
        notes += passed_over((source.location for source in own), layout.project_off)
        own = []
    standing = [Source(os.path.join(layout.global_folder, "AGENTS.md"), None), *own]
    sources = [source for source in standing if os.path.isfile(source.location)]
    sources += entry_sources(entries, partial(_search, layout), environment, notes)
    picked = [
        s if is_url(s.location) else s._replace(location=os.path.realpath(s[0])) for s in sources
    ]
    fallbacks = (
        os.path.join(folder, name) for folder in walk for name in ("CLAUDE.md", "CONTEXT.md")
    )
    claude = os.path.join(environment.home, ".claude", "CLAUDE.md")
    sent = {source.location for source in picked}
    unsent = (path for path in (*fallbacks, claude) if os.path.realpath(path) not in sent)
    notes += passed_over(unsent, "v2 reads only AGENTS.md", "list it under `instructions`")
    notes += misplaced_instructions(environment, picked)
    return picked


def _search(layout: Layout, entry: str) -> list[str]:
    environment = layout.environment
    if entry.startswith("~/") or os.path.isabs(entry):
        path = environment.resolve(entry)
        folder, name = os.path.split(path)
        return glob_files(
            name if os.path.isdir(folder) else path, folder, layout.environment.files, dot=True
        )
    walk = ancestors(environment.cwd, environment.worktree or environment.cwd)
    bases = [layout.global_folder] if layout.project_off else walk
    return sorted(
        path
        for base in bases
        for path in glob_files(entry, base, layout.environment.files, dot=True)
    )
