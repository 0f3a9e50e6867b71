"""The texts whose references a change cannot affect, so that neither side need check them."""

from collections.abc import Callable, Iterable
from functools import cached_property

from skillyard.errors import SkillyardError
from skillyard.features.check.references.documents import Origin
from skillyard.features.check.references.exposure import Exposure, bears_on_tasks
from skillyard.features.check.references.history import added_or_removed
from skillyard.features.diff.sides import Sides
from skillyard.system.snapshots.reshaping import reshaped

# To see what came and went in a working tree takes a walk. Fewer texts are quicker to check.
_SKILLS_WORTH_A_WALK = 100


class Surroundings:
    """What a change does to the files that texts could name. All hosts share it."""

    def __init__(self, sides: Sides) -> None:
        self._sides = sides

    def are_worth_comparing(self, untouched_skills: int) -> bool:
        return self._sides.head.commit is not None or untouched_skills >= _SKILLS_WORTH_A_WALK

    def are_same_for(self, text: str) -> bool:
        return self._exposure is not None and not self._exposure.covers(text)

    @cached_property
    def _exposure(self) -> Exposure | None:
        old = self._sides.base_revision
        new = self._sides.head.files
        try:
            paths = reshaped(old, new, bears_on_tasks)
            if paths is None:
                return None
            # A path that came and went in between is now known to git, which proves it stale.
            return Exposure([*paths, *added_or_removed(self._sides.checkout, old.tip, new.tip)])
        except (OSError, SkillyardError):
            return None


class SettledTexts:
    """For one host. Ask about the head first. `old_texts` gives the base's, if they are needed."""

    def __init__(
        self, surroundings: Surroundings, old_texts: Callable[[], Iterable[tuple[Origin, str]]]
    ) -> None:
        self._surroundings = surroundings
        self._old_texts = old_texts
        self._settled: set[Origin] = set()

    def on_head(self, origin: Origin, text: str) -> bool:
        if self._old.get(origin) == text and self._surroundings.are_same_for(text):
            self._settled.add(origin)
        return origin in self._settled

    def on_base(self, origin: Origin, text: str) -> bool:
        return origin in self._settled

    @cached_property
    def _old(self) -> dict[Origin, str]:
        return dict(self._old_texts())
