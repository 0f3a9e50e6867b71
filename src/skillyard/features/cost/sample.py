"""The conversations that could have used an item, and whether they are enough to call it unused."""

from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

# An item that is wanted in one conversation in seven is missed by 20 of them less than one time in
# twenty. The conversations of one day tend to be about one task, so the days are counted too.
LEAST_CONVERSATIONS = 20
LEAST_DAYS = 7


class Sample(NamedTuple):
    """`days` counts those on which a conversation began. `first` and `last` are two of them."""

    conversations: int = 0
    days: int = 0
    first: str | None = None
    last: str | None = None
    enough: bool = False


def sample_of(days: Iterable[date]) -> Sample:
    """`days` has one for each conversation."""
    each = list(days)
    distinct = set(each)
    if not each:
        return Sample()
    enough = len(each) >= LEAST_CONVERSATIONS and len(distinct) >= LEAST_DAYS
    return Sample(len(each), len(distinct), str(min(distinct)), str(max(distinct)), enough)
