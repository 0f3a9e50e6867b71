"""What the sharing features give back, and the options that they have in common."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from skillyard.errors import Diagnostic
from skillyard.records.progress import Progress, no_progress

if TYPE_CHECKING:
    from skillyard.features.audit.auditing import Audited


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


class Shared(NamedTuple):
    """A diagnostic at error level names an item that was left as it is."""

    changed: bool
    items: tuple[Step, ...]
    diagnostics: tuple[Diagnostic, ...] = ()


class Options(NamedTuple):
    """`review` is shown the steps, and says whether to go on. `yes` goes on unreviewed."""

    globally: bool = False
    dry_run: bool = False
    yes: bool = False
    accept_risk: bool = False
    ask: bool = False
    review: Callable[[list[Step]], bool] | None = None
    on_progress: Progress = no_progress
