"""The answer of `diff`, which `--json` prints as it is."""

from typing import Literal, NamedTuple

from skillyard.errors import Diagnostic, Place, Severity
from skillyard.records.items import ItemInfo, Kind
from skillyard.records.rules import Effect


class Verdict(NamedTuple):
    """A verdict that moved for these agents. `subject` is an id, or what a rule is about."""

    subject: str
    agents: tuple[str, ...]
    before: Effect
    after: Effect
    cause: str | None


class ItemChange(NamedTuple):
    """One item that a host gains, loses or loads otherwise.

    `tokens` is the change for every request, and None if only running tells.
    `cause` says why the host drops it, or what is different now.
    `files` are its own files and scripts that differ, and `runs` what it newly runs or reaches.
    """

    host: str
    kind: Kind
    id: str
    change: Literal["added", "removed", "changed"]
    before: ItemInfo | None
    after: ItemInfo | None
    tokens: int | None
    cause: str | None = None
    verdicts: tuple[Verdict, ...] = ()
    files: tuple[str, ...] = ()
    runs: tuple[str, ...] = ()


class ConfigChange(NamedTuple):
    """The keys of a config whose values differ. The values may be secrets, and are left out."""

    path: str
    keys: tuple[str, ...]


class HostDiff(NamedTuple):
    """`before` and `after` are the tokens of every request, and `tokens` is their difference.

    `stops` has the new faults that keep the host from starting. Nothing else is compared then.
    `rules` are the verdicts that moved for tools, such as the shell.
    """

    host: str
    title: str
    agent: str
    before: int | None = None
    after: int | None = None
    tokens: int | None = None
    stops: tuple[Diagnostic, ...] = ()
    rules: tuple[Verdict, ...] = ()
    configs: tuple[ConfigChange, ...] = ()


class Finding(NamedTuple):
    """A `Diagnostic`, with the command that reports it and the hosts that it holds for."""

    code: str
    severity: Severity
    message: str
    path: str | None
    line: int | None
    column: int | None
    help: str | None
    evidence: str | None
    command: Literal["check", "audit"]
    hosts: tuple[str, ...]

    @property
    def place(self) -> Place:
        return Place(self.path, self.line, self.column)


class AcceptanceChange(NamedTuple):
    """An entry that `skillyard.toml` gains or loses."""

    change: Literal["added", "removed"]
    code: str
    path: str
    reason: str


class Diff(NamedTuple):
    """`base` and `head` are commits. `head` is None for the working tree.

    `findings` are the new ones, and `accepted` counts those more that the base accepts.
    `diagnostics` has the findings again, and a `not_evaluated` for each thing that was not read.
    """

    base: str | None
    head: str | None
    complete: bool
    hosts: tuple[HostDiff, ...]
    changes: tuple[ItemChange, ...]
    findings: tuple[Finding, ...]
    accepted: int
    acceptances: tuple[AcceptanceChange, ...]
    settings: tuple[ConfigChange, ...]
    diagnostics: tuple[Diagnostic, ...]
