"""Codex's instruction files: the user's, and one for each project folder while they fit."""

import os

from skillyard.core.instructions import InstructionNotes
from skillyard.errors import Diagnostic, FileError
from skillyard.hosts.codex.config import Config
from skillyard.records.instructions import Source
from skillyard.system.files import Files

_NAMES = ("AGENTS.override.md", "AGENTS.md")
_MOST_BYTES = 32_768
_MAKE_ROOM = "shorten the files, or raise `project_doc_max_bytes`"


def pick(config: Config, notes: InstructionNotes) -> list[Source]:
    return [*_users_file(config, notes), *_project_files(config, notes)]


def _users_file(config: Config, notes: InstructionNotes) -> list[Source]:
    for name in _NAMES:
        path = os.path.join(config.home, name)
        if _content(path, config.environment.files, notes).strip():
            return [Source(path, None)]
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
        if config.trust_level == "untrusted":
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
