"""The text that Gemini CLI puts in a command for `@{path}`."""

import os
import re

from skillyard.core.templates import Call
from skillyard.errors import Diagnostic, FileError
from skillyard.hosts.gemini.config import Config
from skillyard.system.ignoring import Ignoring, ignored_by
from skillyard.system.paths import is_within, relative
from skillyard.system.walk import files_below

_ENV_FILE = r"\.env(?:\.(?!(?:example|sample|template|dist)$).*)?"  # .env.local
_BLOCKED_NAME = rf"(?i)\.git|node_modules|gha-creds-.*\.json|{_ENV_FILE}"
_MOST_LINES = 2000
_MOST_LINE_CHARS = 2000
_SNIFFED_BYTES = 4096


def included(name: str, call: Call, config: Config) -> str | None:
    """The text of a file, or of all in a folder. None if the placeholder stays."""
    inclusion = _Inclusion(call, config)
    try:
        return inclusion.text(name)
    except FileError as error:
        inclusion.note(f"`@{{{name}}}` stays as it is written: {error.message}")
        return None


class _Inclusion:
    def __init__(self, call: Call, config: Config) -> None:
        self._call = call
        self._environment = config.environment
        self._files = config.environment.files
        self._filtering = config.settings.section("context").section("fileFiltering")

    def text(self, name: str) -> str | None:
        path = os.path.normpath(os.path.join(self._environment.cwd, name.replace("\0", "?")))
        if not self._is_in_workspace(path):
            raise FileError("outside_project", "the host reads no such path")
        if not self._files.exists(path):
            raise FileError("missing", "there is no such file")
        if self._files.is_folder(path):
            return self._folder(name, path)
        if self._ignored([path]):
            self.note(f"`@{{{name}}}` is left out: .gitignore or .geminiignore names it")
            return ""
        return self._file(path) if self._call.may_read(path) else None

    def note(self, problem: str) -> None:
        place = self._call.command.place
        self._call.notes.append(Diagnostic("not_included", "warning", problem, *place))

    def _folder(self, name: str, folder: str) -> str:
        # The host goes level by level, and backwards by name within each.
        paths = files_below(folder, self._files, skip=frozenset({".git"}))
        paths.reverse()
        paths.sort(key=lambda path: path.count(os.sep))
        ignored = self._ignored(paths)
        parts = [f"--- Start of content for directory: {name} ---\n"]
        for path in paths:
            shown = os.path.relpath(path, folder)
            if path in ignored:
                continue
            if not self._is_in_workspace(path):
                parts.append(f"--- Skipped {shown}: traverses outside workspace ---\n\n")
            elif self._call.may_read(path):
                parts.append(f"--- {shown} ---\n{self._file(path)}\n")
        return "".join([*parts, f"--- End of content for directory: {name} ---"])

    def _file(self, path: str) -> str:
        data = self._files.read(path)
        if b"\0" in data[:_SNIFFED_BYTES]:
            shown = relative(path, self._environment.cwd)
            return f"Cannot display content of binary file: {shown}"
        lines = re.split(r"\r?\n", data.decode("utf-8-sig", "replace"))
        return "\n".join(map(_shortened, lines[:_MOST_LINES]))

    def _is_in_workspace(self, path: str) -> bool:
        cwd = self._environment.cwd
        real = self._files.realpath(path)
        names = real.removeprefix(cwd).split(os.sep)
        return is_within(real, cwd) and not any(re.fullmatch(_BLOCKED_NAME, n) for n in names)

    def _ignored(self, paths: list[str]) -> set[str]:
        environment = self._environment
        ignored = set()
        if self._filtering.get("respectGitIgnore") is not False:
            ignoring = Ignoring(environment, needs_repository=True)
            ignored |= ignoring.among({environment.cwd: paths}, None)
        own_rules = os.path.join(environment.cwd, ".geminiignore")
        if self._filtering.get("respectGeminiIgnore") is not False:
            ignored |= ignored_by(own_rules, paths, environment)
        return ignored


def _shortened(line: str) -> str:
    return f"{line[:_MOST_LINE_CHARS]}... [truncated]" if len(line) > _MOST_LINE_CHARS else line
