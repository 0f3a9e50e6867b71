"""Gemini CLI's instruction files, with their imports."""

import os
import re
from collections.abc import Iterator

from skillyard.core.instructions import InstructionNotes
from skillyard.errors import FileError
from skillyard.hosts.gemini.config import UNTRUSTED, Config
from skillyard.hosts.shared.imports import outside_code
from skillyard.records.instructions import Source
from skillyard.system.files import Files
from skillyard.system.paths import ancestors, is_within
from skillyard.system.worktree import find_worktree

_USUAL_NAME = "GEMINI.md"
_IMPORT_LEVELS = 5
_IMPORT = r"(?:^|\s)@([a-zA-Z./][^\s\0]*)"


def pick(config: Config, notes: InstructionNotes) -> list[Source]:
    context = config.settings.section("context")
    names = list(dict.fromkeys([*_names(context.get("fileName")), _USUAL_NAME]))
    importer = _Importer(config.environment.files, notes)
    for start in (*_users_files(config, names), *_project_files(config, names, notes)):
        importer.add(start)
    # A project that names the files could name any of the user's own, so it answers for them.
    namer = config.reader.project_folder(context.place("fileName"))
    usual = os.path.join(config.home, _USUAL_NAME)
    return [
        source
        if source.project_folder or source.location == usual
        else source._replace(project_folder=namer)
        for source in importer.sources
    ]


def _users_files(config: Config, names: list[str]) -> Iterator[Source]:
    for name in names:
        yield Source(os.path.join(config.home, name), None)
    for extension in config.active_extensions:
        for name in _names(extension.manifest.get("contextFileName")) or [_USUAL_NAME]:
            path = os.path.join(extension.folder, name)
            yield Source(path, extension.project_folder, plugin=extension.name)


def _project_files(config: Config, names: list[str], notes: InstructionNotes) -> list[Source]:
    environment = config.environment
    top = environment.worktree or environment.cwd
    folders = list(reversed(ancestors(environment.cwd, top)))
    paths = [os.path.join(folder, name) for folder in folders for name in names]
    if not config.is_trusted:
        notes.pass_over(paths, UNTRUSTED)
    if "AGENTS.md" not in names:
        shared = (os.path.join(folder, "AGENTS.md") for folder in folders)
        notes.pass_over(shared, "the host does not know this name", "add it to `context.fileName`")
    return [Source(path, top) for path in paths] if config.is_trusted else []


class _Importer:
    """Collects files, each followed by what it imports."""

    def __init__(self, files: Files, notes: InstructionNotes) -> None:
        self.sources: list[Source] = []
        self._files = files
        self._notes = notes
        self._real_paths: set[str] = set()

    def add(self, source: Source) -> None:
        folder = os.path.dirname(source.location)
        top = find_worktree(folder, self._files) or folder
        self._add(source, self._files.realpath(top), level=0)

    def _add(self, source: Source, top: str, level: int) -> None:
        real = self._files.realpath(source.location)
        if real in self._real_paths or not self._files.is_file(real):
            return
        self._real_paths.add(real)
        self.sources.append(source)
        for path in self._imports(source.location):
            if level == _IMPORT_LEVELS:
                self._notes.pass_over([path], f"imports go {_IMPORT_LEVELS} levels deep")
            elif not is_within(self._files.realpath(path), top):
                self._notes.pass_over([path], "an import must stay in the project")
            else:
                self._add(source._replace(location=path), top, level + 1)

    def _imports(self, path: str) -> list[str]:
        try:
            names = re.findall(_IMPORT, outside_code(self._files.text(path)))
        except FileError:
            return []
        return [os.path.normpath(os.path.join(os.path.dirname(path), name)) for name in names]


def _names(value: object) -> list[str]:
    """A setting that is one file name or several."""
    names = value if isinstance(value, list) else [value]
    return [name for name in names if isinstance(name, str) and "\0" not in name]
