"""How one host's items are read for their meaning, and how another's are written for it."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol

from skillyard.errors import SkillyardError
from skillyard.formats.bundle import File
from skillyard.records.instructions import Source
from skillyard.records.items import Item, Json, Kind
from skillyard.records.portable import Portable, PortableText
from skillyard.records.shelves import ValueShelf
from skillyard.system.environment import Environment

if TYPE_CHECKING:
    from skillyard.core.view import View


class UntranslatableError(SkillyardError):
    """The message is a phrase that says why, such as "it has no custom commands"."""

    code = "untranslatable"


class NewFile(NamedTuple):
    path: str
    file: File


class NewEntry(NamedTuple):
    """A value in a config, on the translator's shelf for its kind. In a list, `name` is it."""

    path: str
    name: str
    value: Json


# One way to give a host something: all that has to be written for it.
Way = Sequence[NewFile | NewEntry]


class Translator(Protocol):
    """It is for a project, or for the user's own set-up. Like an editor, it never writes."""

    @property
    def folder_files(self) -> Sequence[str]:
        """The names that it tries, if it reads just one instruction file in each folder."""

    def trusting(self, environment: Environment) -> Environment:
        """The same place, once the user has told the host to trust it."""

    def owns(self, path: str) -> bool:
        """Whether a file that the host reads is written in its own form, and not another's."""

    def shelf(self, kind: Kind) -> ValueShelf | None:
        """The configs that take an entry of this kind, and where in them."""

    def read(self, item: Item, view: "View") -> Portable:
        """What a command, subagent or MCP server does in this host. Raises UntranslatableError."""

    def ways_to_write(self, name: str, portable: Portable) -> list[Way]:
        """The best first. Raises UntranslatableError if there is none."""

    def caveat(self, portable: Portable) -> str | None:
        """What the user must still do for a copy to work."""

    def why_kept(self, source: Source) -> str | None:
        """Why an instruction is for this host alone, if it is."""

    def ways_to_send(
        self, lacking: Sequence[PortableText], present: Sequence[PortableText]
    ) -> Iterator[Way]:
        """The best first. These texts all hold for the same files. Raises UntranslatableError."""
