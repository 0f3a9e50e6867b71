"""What a host does with an item, and why."""

from typing import Literal, NamedTuple

from skillyard.errors import NOWHERE, FileError, LimitError, Place
from skillyard.records.rules import Effect


class Cause(NamedTuple):
    """`reason` is a phrase, such as "`enabledPlugins` switches it off". `place` is its line."""

    reason: str
    place: Place = NOWHERE
    help: str | None = None

    @classmethod
    def of(cls, error: FileError) -> "Cause":
        return cls(error.message, error.place, error.help)

    def place_or(self, otherwise: Place) -> Place:
        return self.place if self.place.path else otherwise

    def __str__(self) -> str:
        return f"{self.reason} ({self.place})" if self.place.path else self.reason


class Offer(NamedTuple):
    """The default is an item that is on, and that adds nothing until it is used."""

    effect: Effect = "allow"
    # Whether the model is told of it.
    listed: bool = False
    # What it adds to every request, in the host's markup. None if only running it tells.
    entry: str | None = ""
    # Why it is off, unlisted or lost.
    cause: Cause | None = None
    # Set if the host does not register it at all.
    lost: Literal["dropped", "shadowed"] | None = None

    @classmethod
    def sent(cls, entry: str | None) -> "Offer":
        return cls(listed=True, entry=entry)

    @classmethod
    def off(cls, cause: Cause) -> "Offer":
        """A switch, or the host's own trust, holds it back."""
        return cls("deny", cause=cause)

    @classmethod
    def dropped(cls, cause: Cause) -> "Offer":
        """Something is wrong with it, which the user would want to mend."""
        return cls("deny", cause=cause, lost="dropped")

    @classmethod
    def refused(cls, error: FileError) -> "Offer":
        """Its file has this fault. The host may well read a file that is past our own limits."""
        if isinstance(error, LimitError):
            return cls(entry=None, cause=Cause.of(error))
        return cls.dropped(Cause.of(error))

    @classmethod
    def shadowed(cls, winner: Place) -> "Offer":
        return cls("deny", cause=Cause("another of this id wins", winner), lost="shadowed")
