"""What `disable` and `enable` report about each item."""

from collections.abc import Mapping
from typing import NamedTuple

from skillyard.records.items import Kind
from skillyard.records.rules import Effect


class ItemOutcome(NamedTuple):
    """One item's verdict before and after. `parts` counts, by kind, what a plugin takes along."""

    kind: Kind
    id: str
    host: str
    before: Effect
    effect: Effect
    cause: str | None = None
    parts: Mapping[Kind, int] = {}


class Skipped(NamedTuple):
    """An item that was left as it is. `code` is that of the error that it alone would give."""

    kind: Kind
    id: str
    host: str
    code: str
    reason: str
    help: str | None
