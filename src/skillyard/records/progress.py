"""How long work reports that it is getting on."""

from collections.abc import Callable

# Told how many steps are done, and of how many.
Progress = Callable[[int, int], None]


def no_progress(done: int, total: int) -> None:
    """For a caller that shows none."""
