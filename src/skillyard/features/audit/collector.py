"""Gathers the findings and the inventory of one item while its files are read."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from skillyard import limits
from skillyard.errors import Diagnostic, LimitError, Place, Severity
from skillyard.features.audit.markers import has_marker, without_markers
from skillyard.formats.secrets import masked

InventoryKind = Literal[
    "scripts",
    "binaries",
    "commands",
    "hosts",
    "credentials",
    "variables",
    "writes",
    "tools",
    "links",
]
MAX_EVIDENCE_CHARS = 240
_MAX_MESSAGE_CHARS = 300
_STEPS_PER_FINDING = 20
_TOO_SHORT_FOR_A_SECRET = 20


class Collector:
    """A reader keeps `line` up to date as it goes, and each finding is reported at that line."""

    def __init__(self) -> None:
        self.inventory: dict[InventoryKind, set[str]] = defaultdict(set)
        self.findings: dict[tuple[object, ...], Diagnostic] = {}
        self.start_file("", "")

    def start_file(self, path: str, text: str) -> None:
        """Keep the findings and the inventory, and forget all else about the last file."""
        self.path = path
        self.text = text
        self.line = 1
        # How many shell scripts enclose the code that is being read, as in `sh -c "sh -c ..."`.
        self.shell_depth = 0
        # What the code wrote to each file, by base name, if it is private or has a marker.
        self.written_files: dict[str, str] = {}
        # Whether the text is in a comment that does not show when the file is rendered.
        self.is_hidden = False
        # Whether the file's name is that of a test.
        self.is_test = False
        # Whether what is being read is surely code, and so may go into the inventory.
        self.is_sure = True
        # The shell functions that the file defines.
        self.functions: set[str] = set()
        # The lines of a document's code that a comment marks as what not to do.
        self.counterexamples: set[int] = set()
        self._is_description = False
        self._steps = 0
        self._masked_lines: list[str] = []

    @property
    def is_describing(self) -> bool:
        return (self._is_description or self.line in self.counterexamples) and not self.is_hidden

    def move_to(self, offset: int) -> None:
        """Set `line` from an offset into the file's text."""
        self.line = self.text.count("\n", 0, offset) + 1

    @contextmanager
    def describing(self, is_description: bool) -> Iterator[None]:
        """If the text only describes a danger, errors within the block become warnings.

        Hidden text gets no such allowance, since it explains nothing to a person.
        """
        previous = self._is_description
        self._is_description = previous or is_description
        try:
            yield
        finally:
            self._is_description = previous

    @contextmanager
    def guessing(self, is_guess: bool = True) -> Iterator[None]:
        """If the text may not be code, no command or path in the block goes into the inventory."""
        previous = self.is_sure
        self.is_sure = previous and not is_guess
        try:
            yield
        finally:
            self.is_sure = previous

    def step(self, count: int = 1) -> None:
        """Count work against the file's limit, so that no file can hold the audit up."""
        self._steps += count
        if self._steps > limits.AUDIT_STEPS:
            problem = "there is too much here to review, so the rest of the file was not"
            raise LimitError(problem, Place(self.path, self.line))

    def note(self, kind: InventoryKind, *values: str) -> None:
        """Add values to the inventory, with any secret in them masked."""
        noted = self.inventory[kind]
        for value in map(_for_display, values):
            if len(value) > _TOO_SHORT_FOR_A_SECRET:
                noted.add(masked(value))
            elif value:
                noted.add(value)

    def report(self, code: str, message: str, severity: Severity = "error") -> None:
        """Add a finding at the current line, with that line as its evidence."""
        self.step(_STEPS_PER_FINDING)
        if severity == "error" and self.is_describing:
            severity = "warning"
            message += " (the text seems only to describe this)"
        message = masked(_for_display(message))
        evidence = self.lines_ahead(1).strip()[:MAX_EVIDENCE_CHARS]
        self.add(Diagnostic(code, severity, message, self.path, self.line, evidence=evidence))

    def add(self, finding: Diagnostic) -> None:
        """Keep one finding of each code for a line: the first error, or else the first warning."""
        # The evidence tells apart two commands that stand on one line of a config file.
        key = (finding.code, finding.path, finding.line, finding.evidence)
        earlier = self.findings.get(key)
        if earlier is None or (finding.severity == "error" and earlier.severity != "error"):
            self.findings[key] = finding

    def lines_ahead(self, count: int) -> str:
        """The current line and those after it, with any secret masked."""
        if not self._masked_lines:
            # The whole text is masked at once, because a private key spans several lines.
            self._masked_lines = masked(self.text).split("\n")
        start = min(self.line, len(self._masked_lines)) - 1
        return "\n".join(self._masked_lines[start : start + count])


def _for_display(text: str) -> str:
    if has_marker(text):
        text = without_markers(text).strip()
    return text[:_MAX_MESSAGE_CHARS]
