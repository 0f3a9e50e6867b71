"""pi's instruction files: SYSTEM.md, APPEND_SYSTEM.md, and one file from each folder."""

import os
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from skillyard.core.instructions import InstructionNotes, InstructionPolicy
from skillyard.errors import FileError
from skillyard.hosts.pi.config import DISTRUST, Config
from skillyard.records.instructions import Source
from skillyard.records.items import ItemInfo, Kind
from skillyard.system.paths import ancestors
from skillyard.system.worktree import main_repository

_NAMES = ("AGENTS.override.md", "AGENTS.md", "AGENTS.MD", "CLAUDE.md", "CLAUDE.MD")
# The first takes the place of the host's own prompt, and the second follows it.
_PROMPT_MARKUP = {"SYSTEM.md": "{}", "APPEND_SYSTEM.md": "<addendum>\n{}\n</addendum>\n\n"}
_FRAME = "<project_context>\nProject-specific instructions and guidelines:\n</project_context>\n\n"


def policy(config: Config) -> InstructionPolicy:
    """Nothing arrives later: the host never looks below the working folder."""
    return InstructionPolicy(partial(_pick, config), sends_empty_files=True, entry=_entry)


def frames(items: Sequence[ItemInfo]) -> Mapping[Kind, int]:
    names = (os.path.basename(item.location) for item in items if item.kind == "instruction")
    return {"instruction": len(_FRAME)} if any(name in _NAMES for name in names) else {}


def _entry(source: Source, text: str) -> str:
    if markup := _PROMPT_MARKUP.get(os.path.basename(source.location)):
        return markup.format(text)
    return f'<project_instructions path="{source.location}">\n{text}\n</project_instructions>\n\n'


def _pick(config: Config, notes: InstructionNotes) -> list[Source]:
    prompts = [source for name in _PROMPT_MARKUP for source in _prompt_file(name, config, notes)]
    return [*prompts, *_context_files(config, notes)]


def _prompt_file(name: str, config: Config, notes: InstructionNotes) -> Iterator[Source]:
    """The project's replaces the user's, even if it is empty."""
    files = config.environment.files
    projects, users = (os.path.join(layer.folder, name) for layer in config.layers)
    source = Source(users, None)
    if not config.is_trusted:
        notes.pass_over([projects], DISTRUST.reason, DISTRUST.help)
    elif files.exists(projects):
        notes.pass_over([users], f"{projects} takes its place")
        source = Source(projects, config.project.project_folder)
    if not files.is_file(source.location):
        return
    try:
        is_empty = not files.text(source.location)
    except FileError:
        is_empty = False  # Reading it for its text says why.
    if is_empty:
        notes.pass_over([source.location], "it is empty")
    else:
        yield source


def _context_files(config: Config, notes: InstructionNotes) -> list[Source]:
    """These need no trust, and the search goes on past the top of the checkout."""
    environment = config.environment
    realpath = environment.files.realpath
    users = _first_in(config.user.folder, config, notes)
    seen = {realpath(users)} if users else set()
    found = {folder: _first_in(folder, config, notes) for folder in ancestors(environment.cwd)}
    _leave_out_main_checkout(found, config, notes)
    nearest_first = []
    for folder, path in found.items():
        if path and realpath(path) not in seen:
            seen.add(realpath(path))
            nearest_first.append(Source(path, environment.project_folder_at(folder)))
    own = [Source(users, None)] if users else []
    return [*own, *reversed(nearest_first)]


def _first_in(folder: str, config: Config, notes: InstructionNotes) -> str | None:
    paths = (os.path.join(folder, name) for name in _NAMES)
    present = list(filter(config.environment.files.is_file, paths))
    if not present:
        return None
    first, *others = present
    name = os.path.basename(first)
    # Where the disk disregards case, AGENTS.MD is the same file as AGENTS.md.
    hidden = (path for path in others if path.lower() != first.lower())
    notes.pass_over(hidden, f"pi reads one file in each folder, and {name} comes first")
    return first


def _leave_out_main_checkout(
    found: dict[str, str | None], config: Config, notes: InstructionNotes
) -> None:
    """A worktree inside its main checkout would get the same file twice."""
    worktree = config.environment.worktree
    main = main_repository(worktree, config.environment.files)
    if not (worktree and main and main != worktree):
        return
    own = found.get(worktree)
    outer = found.get(main)
    if own and outer and os.path.basename(own) == os.path.basename(outer):
        found[main] = None
        notes.pass_over([outer], "this worktree has its own copy")
