"""Reads a host's config files, and keeps what went wrong and which project supplied each."""

import os
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from skillyard import limits
from skillyard.errors import Diagnostic, FileError, LimitError, Place, Severity
from skillyard.formats.tree import Map
from skillyard.system.environment import Environment
from skillyard.system.files import DISK
from skillyard.system.stamps import Stamps

if TYPE_CHECKING:
    from skillyard.core.quoting import Quoting

# Applies plugins' `config` hooks. It is given a function by which to say which project folder
# supplies each plugin's file.
Amend = Callable[[Map, Callable[[str, str | None], None]], Map]


class Inclusion(NamedTuple):
    """A file that a `{file:}` brought into a config. `place` is the reference's."""

    written: str
    place: Place
    path: str
    text: str


class ConfigReader:
    """One pass over a host's configuration."""

    def __init__(
        self,
        environment: Environment,
        amend: Amend | None = None,
        may_quote: Callable[[], bool] = lambda: False,
    ) -> None:
        self.environment = environment
        self.amend = amend
        self._may_quote = may_quote
        # What keeps the host from starting, and what it survives.
        self.fatal: list[Diagnostic] = []
        self.diagnostics: list[Diagnostic] = []
        # Among `diagnostics`: the files that the host drops whole, and those that we cannot read.
        self.dropped: list[Diagnostic] = []
        self.unread: list[Diagnostic] = []
        # Each `{env:}` and `{file:}`, as written.
        self.references: list[tuple[str, Place]] = []
        self.inclusions: list[Inclusion] = []
        self.stamps = Stamps()
        self._project_folders: dict[str | None, str | None] = {}

    @cached_property
    def quoting(self) -> "Quoting":
        from skillyard.core.quoting import Quoting

        return Quoting(self.environment, self._may_quote)

    def project_folder(self, place: Place) -> str | None:
        """The project folder that supplied what is at `place`; None if the user did."""
        return self._project_folders.get(place.path)

    @property
    def paths(self) -> list[str]:
        """Every config file that was looked for."""
        return [path for path in self._project_folders if path]

    def amended(self, config: Map) -> Map:
        return self.amend(config, self._project_folders.__setitem__) if self.amend else config

    def note(self, code: str, severity: Severity, message: str, at: Place, help: str = "") -> None:
        found = Diagnostic(code, severity, message, *at, help or None)
        self.diagnostics.append(self.quoting.finding(found))

    def report(self, error: FileError, outcome: str, severity: Severity = "error") -> None:
        """Record a fault that the host survives, and what it does about it."""
        message = f"{error.message}; {outcome}"
        self.note(error.code, severity, message, error.place, error.help or "")

    def drop(self, error: FileError, outcome: str) -> None:
        """Record that the host passes over a whole file."""
        error.code = "config_dropped"
        self.report(error, outcome)
        self.dropped.append(self.diagnostics[-1])

    def stop(self, *errors: FileError) -> None:
        """Record faults that keep the host from starting."""
        self.fatal += self.quoting.findings(error.diagnostic() for error in errors)

    def give_up(self, error: FileError, path: str) -> None:
        """Record that we cannot read a file that the host may well read."""
        self.unread.append(self.quoting.finding(error.diagnostic(path)))
        self.diagnostics.append(self.unread[-1])

    def exists(self, path: str) -> bool:
        """Whether something is there. The reading goes out of date when that changes."""
        is_on_disk = self.stamps.note(path)
        files = self.environment.files
        return is_on_disk if files is DISK else files.exists(path)

    def text(self, path: str, project_folder: str | None) -> str | None:
        """A file's text with its byte-order mark; None if it is absent or unreadable."""
        self._project_folders[path] = project_folder
        if not self.exists(path):
            return None
        try:
            return self.environment.files.read(path, limits.CONFIG_BYTES).decode(errors="replace")
        except FileError as error:
            self.give_up(error, path)
            return None

    def files(
        self, folder: str, names: tuple[str, ...], *, deep: bool
    ) -> Iterator[tuple[str, str]]:
        """Each file in the named subfolders, as its path and its name from that subfolder."""
        files = self.environment.files
        for name in names:
            subfolder = os.path.join(folder, name)
            if not (self.exists(subfolder) and files.is_folder(subfolder)):
                continue
            from skillyard.system.walk import files_below

            for path in files_below(subfolder, files, stamps=self.stamps, skip=frozenset()):
                inside = path.removeprefix(subfolder + os.sep).replace(os.sep, "/")
                if deep or "/" not in inside:
                    yield path, inside

    def parse(self, text: str, path: str, folder: str, *, lenient: bool = False) -> Any:
        """The value of a JSONC config, or None if it is past our limits. Raises FileError.

        A `lenient` host reads a missing `{file:}` as empty, and escapes variables if it must.
        """
        from skillyard.core.config.document import Lines, parse_document
        from skillyard.core.config.substitution import Expansion

        lines = Lines(text, path)
        variables = self.environment.variables
        # The path and text of each file, by the offset of its reference.
        read: dict[int, tuple[str, str]] = {}

        def read_file(name: str, offset: int) -> str:
            file = self.environment.resolve(name, folder)
            content = self._referenced(file, lines.place(offset), lenient)
            if content:
                read[offset] = (file, content)
            return content

        try:
            source = Expansion(text, variables, read_file)
            for span in source.spans:
                written = text[span.written_start : span.written_end]
                place = lines.place(span.written_start)
                self.references.append((written, place))
                if span.written_start in read:
                    self.inclusions.append(Inclusion(written, place, *read[span.written_start]))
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

    def _referenced(self, path: str, place: Place, lenient: bool) -> str:
        self.stamps.note(path)
        try:
            return self.environment.files.text(path, limits.CONFIG_BYTES)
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
