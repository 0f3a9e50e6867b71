"""What the sharing features give back, and the options that they have in common."""

from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, NamedTuple

from skillyard.errors import Diagnostic
from skillyard.records.items import Kind
from skillyard.records.progress import Progress, no_progress

if TYPE_CHECKING:
    from skillyard.features.audit.auditing import Audited
    from skillyard.features.effects import HostEffect


class Step(NamedTuple):
    """What happens to one item. `audit` holds only the findings that are new."""

    name: str
    action: str
    path: str
    files: tuple[str, ...] = ()
    source: str | None = None
    resolved: str | None = None
    owner: str | None = None
    diff: str = ""
    audit: "Audited | None" = None
    # The item that it came with, if it was not asked for itself.
    needed_by: str | None = None
    # The files that it needs from outside its folder in the source, by their paths there.
    shared: tuple[str, ...] = ()
    # What its index calls this version.
    version: str | None = None


class Choice(NamedTuple):
    """An item to pick. `tokens` is what it adds to every request, and None if only running tells.

    `loaded_tokens` is the size of its main file, and `needs` are the items that come with it.
    """

    name: str
    kind: Kind
    description: str
    tokens: int | None
    loaded_tokens: int
    audit: "Audited"
    needs: tuple[str, ...]


class Left(NamedTuple):
    """Something that a source has and that was not taken. `help` is the way to get it."""

    name: str
    # Its place in the source.
    path: str
    reason: str
    help: str | None = None


class Shared(NamedTuple):
    """A diagnostic at error level names an item that was left as it is."""

    changed: bool
    items: tuple[Step, ...]
    diagnostics: tuple[Diagnostic, ...] = ()
    left: tuple[Left, ...] = ()
    hosts: "tuple[HostEffect, ...]" = ()


# Is shown the steps, and says whether to go on.
Review = Callable[[list[Step]], bool]
# Is shown what a source offers, and gives the names to take.
Choose = Callable[[list[Choice]], Collection[str]]


class Options(NamedTuple):
    globally: bool = False
    dry_run: bool = False
    # A dry run for which any difference is an error.
    is_check: bool = False
    # Go on without a review.
    yes: bool = False
    # Go on although the audit found errors.
    accept_risk: bool = False
    # Put each new or changed skill behind a rule.
    ask: bool = False
    review: Review | None = None
    on_progress: Progress = no_progress
