"""What `add` is asked for, and what it would take for that."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from skillyard.features.share.fetching import Version


class Wishes(NamedTuple):
    """`skills`, `parts` and `plugins` are by name. If any has one, nothing else is taken.

    `name` is for the one item that is then asked for.
    """

    skills: Collection[str] = ()
    parts: Collection[str] = ()
    plugins: Collection[str] = ()
    skills_only: bool = False
    name: str | None = None
    with_needs: bool = True

    @property
    def is_narrow(self) -> bool:
        return bool(self.skills or self.parts or self.plugins)


class Offer:
    """`asked` are the keys to choose among. Each brings those in its `needs` with it."""

    def __init__(self) -> None:
        self.versions: dict[str, Version] = {}
        self.asked: list[str] = []
        self.needs: dict[str, list[str]] = {}
        # The keys that another skill of the same source has in the lock.
        self.displacing: set[str] = set()

    def with_needs(
        self, keys: Iterable[str], refused: Collection[str] = ()
    ) -> dict[str, str | None]:
        """These keys, and all that they need, each of the latter with the first that needs it."""
        taken: dict[str, str | None] = dict.fromkeys(key for key in keys if key not in refused)
        waiting = list(taken)
        for key in waiting:
            for needed in self.needs.get(key, ()):
                if needed in self.versions and needed not in taken and needed not in refused:
                    taken[needed] = key
                    waiting.append(needed)
        return taken
