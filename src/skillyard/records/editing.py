"""How a host's files are edited: where a thing goes, how it is switched, and how it connects."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from skillyard.errors import Place
from skillyard.records.rules import Effect

if TYPE_CHECKING:
    from skillyard.records.items import Kind


class Draft(NamedTuple):
    """A config file's text, None if absent, and our note on the rules that we put into it."""

    path: str
    text: str | None
    note: Mapping[str, Any]


class Editor(Protocol):
    """It works out new text, and never writes."""

    @property
    def effects(self) -> Sequence[Effect]:
        """What the host's switch can do, the mildest first."""

    @property
    def other_readers(self) -> Sequence[str]:
        """The ids of the other hosts that read these same files."""

    @property
    def restart_note(self) -> str | None:
        """What the user must do before a running host picks a change up."""

    def folder(self, kind: "Kind", *, globally: bool) -> str | None:
        """Where a new item of this kind goes. None if Skillyard cannot write one for this host."""

    def config_files(self, *, project: bool) -> list[str]:
        """The files that may take a rule, whether or not they exist."""

    def team_files(self) -> list[str]:
        """Those of a project's files that take a rule and are committed, so colleagues get it."""

    def additions(self, drafts: Sequence[Draft], id: str, effect: Effect) -> Iterator[Draft]:
        """Ways to add a rule for the skill `id`, the most usual first."""

    def removals(self, draft: Draft, id: str) -> list[tuple[Place, Draft]]:
        """Each rule for `id` that may be ours, with the draft that lacks it."""

    def redacted(self, draft: Draft) -> str | None:
        """The text without anything that may be a secret."""


class Connection(NamedTuple):
    """What a connected host needs: how to run Skillyard or its server, and the tools to offer."""

    command: Sequence[str]
    tools: Sequence[Mapping[str, Any]]
    server: Sequence[str]
    is_searching: bool = False


class Connector(Protocol):
    """Lets a host call Skillyard's tools. Like an editor, it never writes."""

    @property
    def path(self) -> str:
        """The file that holds the connection."""

    @property
    def owns_file(self) -> bool:
        """Whether that file is ours alone, as opposed to one of the host's configs."""

    @property
    def can_replace_catalog(self) -> bool: ...

    def is_searching(self) -> bool:
        """Whether a connection is in place that replaces the catalog with search."""

    def connected(self, draft: Draft, connection: Connection) -> Draft: ...

    def disconnected(self, draft: Draft) -> Draft: ...

    def redacted(self, draft: Draft) -> str | None:
        """The text without anything that may be a secret."""
