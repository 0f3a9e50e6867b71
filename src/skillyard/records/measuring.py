"""What the real host is asked to size, and what its first request shows."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from skillyard.records.items import Item, Kind

# How the note begins for an item whose text cannot be told from that of others.
SHARED = "it has an equal part of text"


class Probe(NamedTuple):
    """One start of the real host against a stand-in model."""

    program: str
    agent: str
    # The agent's model, if the config names one.
    model: str | None
    # The items that only running can size.
    items: Sequence[Item]
    # Every config file that the host looks for.
    files: Sequence[str]
    seconds: float
    # The characters that plugin code is known to add, and that the total has already.
    counted: int = 0

    @property
    def server_seconds(self) -> float:
        """How long MCP servers may take to start. The request is then made without them."""
        return self.seconds / 4


class Size(NamedTuple):
    characters: int = 0
    bytes: int = 0

    @classmethod
    def of(cls, text: str) -> "Size":
        return cls(len(text), len(text.encode(errors="replace")))

    def plus(self, other: "Size") -> "Size":
        return Size(self.characters + other.characters, self.bytes + other.bytes)

    def minus(self, other: "Size") -> "Size":
        return Size(self.characters - other.characters, self.bytes - other.bytes)


class Share(NamedTuple):
    """An item's part of the request. Without a `size`, `note` says why it has none."""

    size: Size | None
    note: str | None = None


class Reading(NamedTuple):
    """`shares` are in the order of the probe's items. `unowned` is text that none accounts for."""

    request: Size
    shares: Sequence[Share]
    unowned: Mapping[Kind, Size]
    # All that the model would read. It may hold secrets, so it is searched and never shown.
    text: str = ""
