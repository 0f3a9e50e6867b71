"""Reads a host's config files, and keeps what went wrong and who vouches for each."""

import os
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from skillyard import limits
from skillyard.core.host import Extension
from skillyard.errors import Diagnostic, FileError, LimitError, Place, Severity
from skillyard.formats.tree import Map
from skillyard.system.environment import Environment
from skillyard.system.files import read_bytes, read_text
from skillyard.system.stamps import Stamps
from skillyard.system.walk import files_below

# Plugins' `config` hooks. They are given a function by which to say who vouches for their file.
Amend = Callable[[Map, Callable[[str, str | None], None]], Map]


class ConfigReader:
    """One pass over a host's configuration.

    `planned` stands in for files on disk, so that an edit can be judged before it is written.
    `fatal` holds what stops the host. `unread` holds files whose rules are unknown to us.
    """

    def __init__(
        self,
        environment: Environment,
        planned: Mapping[str, str | None] | None = None,
        amend: Amend | None = None,
    ) -> None:
        self.environment, self.amend = environment, amend
        self.diagnostics: list[Diagnostic] = []
        self.fatal: list[Diagnostic] = []
        self.unread: list[Diagnostic] = []
        self.references: list[Extension] = []
        self.stamps = Stamps()
        self._planned = {os.path.realpath(path): text for path, text in (planned or {}).items()}
        self._project_folders: dict[str | None, str | None] = {}

    def project_folder(self, place: Place) -> str | None:
        """The project folder that wrote what is at `place`; None if the user did."""
        return self._project_folders.get(place.path)

    @property
    def paths(self) -> list[str]:
        """Every config file that was looked for."""
        return [path for path in self._project_folders if path]

    def exists(self, path: str) -> bool:
        self.stamps.note(path)
        return self.environment.files.exists(path)

    def amended(self, config: Map) -> Map:
        return self.amend(config, self._project_folders.__setitem__) if self.amend else config

    def note(self, code: str, severity: Severity, message: str, at: Place, help: str = "") -> None:
        self.diagnostics.append(Diagnostic(code, severity, message, *at, help or None))

    def report(self, error: FileError, outcome: str, severity: Severity = "error") -> None:
        """Record a fault that the host survives, and what it does about it."""
        self.note(
            error.code, severity, f"{error.message}; {outcome}", error.place, error.help or ""
        )

    def stop(self, *errors: FileError) -> None:
        """Record faults that keep the host from starting."""
        self.fatal += (error.diagnostic() for error in errors)

    def give_up(self, error: FileError, path: str) -> None:
        self.unread.append(error.diagnostic(path))
        self.diagnostics.append(self.unread[-1])

    def text(self, path: str, project_folder: str | None) -> str | None:
        """A file's text with its byte-order mark; None if it is absent or unreadable."""
        self._project_folders[path] = project_folder
        if self._planned and (real := os.path.realpath(path)) in self._planned:
            return self._planned[real]
        if not self.exists(path):
            return None
        try:
            return read_bytes(path, limits.CONFIG_BYTES).decode(errors="replace")
        except FileError as error:
            self.give_up(error, path)
            return None

    def files(
        self, folder: str, names: tuple[str, ...], *, deep: bool
    ) -> Iterator[tuple[str, str]]:
        """Each file in the named subfolders, as its path and its name from that subfolder."""
        for subfolder in (os.path.join(folder, name) for name in names):
            if self.exists(subfolder) and os.path.isdir(subfolder):
                for path in files_below(subfolder, stamps=self.stamps, skip=frozenset()):
                    name = path[len(subfolder) + 1 :].replace(os.sep, "/")
                    if deep or "/" not in name:
                        yield path, name

    def parse(self, text: str, path: str, folder: str, *, lenient: bool = False) -> Any:
        """The value of a JSONC config, or None if it is past our limits. Raises FileError.

        A `lenient` host reads a missing `{file:}` as empty, and escapes variables if it must.
        """
        from skillyard.core.config.document import Lines, parse_document
        from skillyard.core.config.substitution import Expansion

        lines, variables = Lines(text, path), self.environment.variables

        def read_file(name: str, offset: int) -> str:
            return self._referenced(name, folder, lines.place(offset), lenient)

        try:
            source = Expansion(text, variables, read_file)
            self.references += [
                Extension(
                    "reference",
                    text[start:end],
                    lines.place(start),
                    self._project_folders.get(path),
                )
                for _, _, start, end in source.spans
            ]
            try:
                return parse_document(source, lines)
            except FileError:
                if not (lenient and source.spans):
                    raise
            source = Expansion(text, variables, read_file, escape_variables=True)
            return parse_document(source, lines)
        except LimitError as error:
            self.give_up(error, path)
            return None

    def _referenced(self, name: str, folder: str, place: Place, lenient: bool) -> str:
        path = self.environment.resolve(name, folder)
        self.stamps.note(path)
        try:
            return read_text(path, limits.CONFIG_BYTES)
        except LimitError as error:
            raise LimitError(f"in this `{{file:}}`, {error.message}", place) from None
        except FileError as error:
            help = "create the file, or correct the path; it is relative to the config file"
            problem = f"the file that this `{{file:}}` names {error.message}"
            fault = FileError("file_reference", problem, place, help)
        if not lenient:
            raise fault
        self.report(fault, "the host uses empty text", "warning")
        return ""
