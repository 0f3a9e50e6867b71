"""Codex's instructions: text in its config, the user's file, and one for each project folder."""

import os
from collections.abc import Iterator, Sequence

from skillyard.core.instructions import InstructionNotes
from skillyard.errors import Diagnostic, FileError
from skillyard.hosts.codex import memories
from skillyard.hosts.codex.config import Config
from skillyard.records.instructions import Source
from skillyard.system.files import Files

_NAMES = ("AGENTS.override.md", "AGENTS.md")
_MOST_BYTES = 32_768
_MAKE_ROOM = "shorten the files, or raise `project_doc_max_bytes`"
_PROMPT_FILE = "model_instructions_file"
# The host's words around the AGENTS.md files, and between the user's and the project's.
_FRAME = "# AGENTS.md instructions\n\n<INSTRUCTIONS>\n</INSTRUCTIONS>"
_BEFORE_PROJECT = "\n--- project-doc ---\n\n"


def pick(config: Config, notes: InstructionNotes) -> list[Source]:
    return [
        *_prompt_file(config, notes),
        *_in_config(config),
        *_memory(config, notes),
        *_users_file(config, notes),
        *_project_files(config, notes),
    ]


def entry(source: Source, text: str) -> str:
    return text if source.named_by.path else f"{text}\n"


def frame_characters(config: Config, locations: Sequence[str]) -> int:
    """What the host puts around the instructions that come from these files."""
    summary = memories.summary_path(config)
    others = {_prompt_path(config), summary, *(layer.config_path for layer in config.layers)}
    files = [location for location in locations if location not in others]
    projects = [location for location in files if os.path.dirname(location) != config.home]
    characters = len(_FRAME) if files else 0
    if projects:
        blank_lines = len(projects) - 1
        characters += len(f" for {config.environment.cwd}") + blank_lines
    if projects and projects != files:
        characters += len(_BEFORE_PROJECT)
    if summary in locations:
        characters += memories.frame_characters(config)
    return characters


def _prompt_path(config: Config) -> str | None:
    """The file that takes the place of the host's own prompt."""
    if _PROMPT_FILE not in config.settings:
        return None
    folder = os.path.dirname(config.settings.place(_PROMPT_FILE).path or "")
    return config.environment.resolve(config.settings[_PROMPT_FILE].replace("\0", ""), folder)


def _prompt_file(config: Config, notes: InstructionNotes) -> Iterator[Source]:
    path = _prompt_path(config)
    if path is None:
        return
    place = config.settings.place(_PROMPT_FILE)
    if text := _text(path, config.environment.files, notes):
        yield Source(path, config.reader.project_folder(place), place, text)
    else:
        problem = f"the host does not start, since `{_PROMPT_FILE}` names no file with text"
        notes.add(Diagnostic("instruction_unmatched", "error", problem, *place, "correct the path"))


def _in_config(config: Config) -> Iterator[Source]:
    """The text that each config file holds. `instructions` replaces the host's own prompt."""
    settings = config.settings
    keys = ["developer_instructions"]
    if _PROMPT_FILE not in settings:
        keys.insert(0, "instructions")
    for layer in config.layers:
        own = [key for key in keys if settings.place(key).path == layer.config_path]
        if text := "\n".join(settings[key] for key in own):
            yield Source(layer.config_path, layer.project_folder, settings.place(own[0]), text)


def _memory(config: Config, notes: InstructionNotes) -> Iterator[Source]:
    path = memories.summary_path(config)
    if path and (text := _text(path, config.environment.files, notes)):
        place = config.settings.section("features").place("memories")
        yield Source(path, None, place, memories.shortened(text))


def _users_file(config: Config, notes: InstructionNotes) -> list[Source]:
    for name in _NAMES:
        path = os.path.join(config.home, name)
        if text := _text(path, config.environment.files, notes):
            return [Source(path, None, text=text)]
    return []


def _project_files(config: Config, notes: InstructionNotes) -> list[Source]:
    files = config.environment.files
    most = config.settings.get("project_doc_max_bytes", _MOST_BYTES)
    names = (*_NAMES, *config.settings.get("project_doc_fallback_filenames", []))
    room = most
    sources = []
    for folder in config.walk:
        paths = list(filter(files.is_file, (os.path.join(folder, name) for name in names)))
        if not paths:
            continue
        path, *others = paths
        notes.pass_over(others, "another file in its folder comes first")
        if config.is_untrusted:
            notes.pass_over([path], "Codex's config marks the project as untrusted")
            continue
        if not room:
            notes.pass_over([path], f"the files above it fill all {most:,} bytes", _MAKE_ROOM)
            continue
        data = _content(path, files, notes)
        sent = data[:room]
        if not sent.strip():
            continue
        sources.append(Source(path, folder, text=sent.decode(errors="replace")))
        room -= len(sent)
        if sent != data:
            problem = f"the host cuts the file here, at {most:,} bytes in all"
            line = sent.count(b"\n") + 1
            notes.add(Diagnostic("body_cut", "warning", problem, path, line, help=_MAKE_ROOM))
    return sources


def _content(path: str, files: Files, notes: InstructionNotes) -> bytes:
    try:
        return files.read(path) if files.is_file(path) else b""
    except FileError as error:
        notes.add(error.diagnostic())
        return b""


def _text(path: str, files: Files, notes: InstructionNotes) -> str:
    return _content(path, files, notes).decode(errors="replace").strip()
