"""Claude Code's instruction files, with their imports."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from skillyard.core.instructions import InstructionNotes
from skillyard.errors import FileError
from skillyard.formats import frontmatter, wildcard
from skillyard.hosts.claude_code.config import Config
from skillyard.hosts.claude_code.frontmatter import is_scoped
from skillyard.hosts.claude_code.layout import slug
from skillyard.hosts.shared.imports import outside_code
from skillyard.records.instructions import Source
from skillyard.system.globs import expand_braces
from skillyard.system.paths import ancestors, is_within
from skillyard.system.walk import files_below

_MAIN_NAMES = ("CLAUDE.md", ".claude/CLAUDE.md")
_LOCAL_NAME = "CLAUDE.local.md"
# These are read only where there is no file of the host's own.
_FALLBACK_NAMES = ("AGENTS.md", ".claude/AGENTS.md")
_MOST_BYTES = 4 * 2**20
_MEMORY_LINES = 200
_IMPORT_LEVELS = 4
# `@docs/style.md`. A backslash lets a space into the name, and a `#` ends it.
_IMPORT = r"(?:^|\s)@([\w.~/-](?:\\ |[^\s\\#\0])*)"
_COMMENT_BLOCK = r"(?ms)^<!--.*?-->[ \t]*$\n?"


def pick(config: Config, notes: InstructionNotes) -> list[Source]:
    switch = config.layout.environment.variables.get("CLAUDE_CODE_DISABLE_CLAUDE_MDS", "")
    if switch.lower() in ("1", "true"):
        return []
    picker = _Picker(config, notes)
    picker.add_users_files()
    picker.add_project_files()
    picker.add_memory()
    return list(picker.found.values())


class _Picker:
    def __init__(self, config: Config, notes: InstructionNotes) -> None:
        self.found: dict[str, Source] = {}
        self._layout = config.layout
        self._environment = config.layout.environment
        self._files = self._environment.files
        self._notes = notes
        self._excludes = [
            # In our wildcards, one `*` already crosses folders.
            form.replace("**/", "*/").replace("/*/", "*/")
            for layer in config.layers
            for glob in layer.settings.get("claudeMdExcludes", [])
            for form in expand_braces(glob)
        ]
        self._real_paths: set[str] = set()

    def add_users_files(self) -> None:
        self._add(os.path.join(self._layout.user_folder, "CLAUDE.md"), None)
        self._add_rules(self._layout.user_folder, None)

    def add_project_files(self) -> None:
        folders = list(reversed(ancestors(self._environment.cwd)))
        own = (path for f in folders for path in _paths(f, *_MAIN_NAMES, _LOCAL_NAME))
        has_own = any(path not in self.found and self._has_text(path) for path in own)
        for folder in folders:
            self._add_folder(folder, [_LOCAL_NAME] if has_own else list(_FALLBACK_NAMES))
        if has_own:
            shared = (os.path.join(folder, "AGENTS.md") for folder in folders)
            unsent = (path for path in shared if path not in self.found)
            self._notes.pass_over(unsent, "there is a CLAUDE.md", "write `@AGENTS.md` in that file")

    def add_memory(self) -> None:
        project = os.path.join(self._layout.user_folder, "projects", slug(self._layout.top))
        path = os.path.join(project, "memory", "MEMORY.md")
        if text := self._text(path):
            self.found[path] = Source(path, None, text="\n".join(text.split("\n")[:_MEMORY_LINES]))

    def _add_folder(self, folder: str, last_names: list[str]) -> None:
        project_folder = self._environment.project_folder_at(folder)
        for path in _paths(folder, *_MAIN_NAMES):
            self._add(path, project_folder)
        self._add_rules(os.path.join(folder, ".claude"), project_folder)
        for path in _paths(folder, *last_names):
            if os.path.dirname(path) != self._layout.user_folder:
                self._add(path, project_folder)

    def _add_rules(self, folder: str, project_folder: str | None) -> None:
        rules = os.path.join(folder, "rules")
        if not self._files.is_folder(rules):
            return
        for path in files_below(rules, self._files):
            if not path.endswith(".md"):
                continue
            if self._is_scoped(path):
                self._notes.pass_over([path], "its `paths` hold it back until a file matches")
            else:
                self._add(path, project_folder)

    def _is_scoped(self, path: str) -> bool:
        try:
            return is_scoped(frontmatter.parse(self._files.text(path)).fields)
        except FileError:
            return False

    def _add(self, path: str, project_folder: str | None, level: int = 0) -> None:
        real = self._files.realpath(path)
        text = "" if real in self._real_paths else self._text(path)
        if not text:
            return
        self._real_paths.add(real)
        self.found[path] = Source(path, project_folder, text=re.sub(_COMMENT_BLOCK, "", text))
        for target in filter(self._files.is_file, self._imports(text, real)):
            if level == _IMPORT_LEVELS:
                self._notes.pass_over([target], f"imports go {_IMPORT_LEVELS} levels deep")
            elif project_folder and not is_within(target, self._environment.cwd):
                self._notes.pass_over([target], "an import from outside needs the user's approval")
            else:
                self._add(target, project_folder, level + 1)

    def _has_text(self, path: str) -> bool:
        with suppress(FileError):
            return not self._is_excluded(path) and bool(self._read(path))
        return False

    def _text(self, path: str) -> str:
        """Empty, with a note, if the host does not send the file."""
        if self._is_excluded(path):
            self._notes.pass_over([path], "`claudeMdExcludes` matches it")
            return ""
        try:
            return self._read(path)
        except FileError as error:
            self._notes.pass_over([path], f"it {error.message}")
            return ""

    def _read(self, path: str) -> str:
        return self._files.text(path, _MOST_BYTES).strip()

    def _is_excluded(self, path: str) -> bool:
        return any(wildcard.matches(pattern, path) for pattern in self._excludes)

    def _imports(self, text: str, path: str) -> Iterator[str]:
        searched = re.sub(r"(?s)<!--.*?-->", " ", outside_code(text))
        for name in re.findall(_IMPORT, searched):
            yield self._environment.resolve(name.replace("\\ ", " "), os.path.dirname(path))


def _paths(folder: str, *names: str) -> list[str]:
    return [os.path.normpath(os.path.join(folder, name)) for name in names]
