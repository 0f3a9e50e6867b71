"""The tests that a change must pass before it is merged: `check`, `audit`, the lock, the budget."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from skillyard.core import project_settings
from skillyard.errors import ConfigError, Diagnostic, SkillyardError
from skillyard.features.accepted import Accepted
from skillyard.features.audit.auditing import run_audit
from skillyard.features.check.copies import stand_ins_for_copies
from skillyard.features.check.findings import Scope, findings_of
from skillyard.features.diff.hosts import as_trusted
from skillyard.features.overview import overview
from skillyard.features.share.installing import install
from skillyard.system.environment import Environment
from skillyard.workspace import Workspace


class Outcome(NamedTuple):
    """It has failed if a diagnostic is an error. `accepted` counts the findings left out."""

    name: str
    diagnostics: tuple[Diagnostic, ...]
    accepted: int = 0


def run_gate(
    hosts: Sequence[Workspace], terms: Environment, budget: int | None = None
) -> Iterator[Outcome]:
    """`terms` has the `skillyard.toml` that sets the budget and accepts findings."""
    environment = hosts[0].environment
    views = [as_trusted(workspace, environment) for workspace in hosts]
    accepted = Accepted(terms)

    def judged(name: str, find: Callable[[Workspace], Iterable[Diagnostic]]) -> Outcome:
        every = list(dict.fromkeys(each for workspace in views for each in find(workspace)))
        found = dict.fromkeys(stand_ins_for_copies(every, environment).values())
        left = tuple(each for each in found if not accepted.covers(each, environment.files))
        return Outcome(name, left, len(found) - len(left))

    yield judged("check", lambda workspace: findings_of(workspace.view, Scope()).diagnostics)
    yield judged("audit", _audit)
    if environment.files.is_taken(environment.lock_path(globally=False)):
        yield Outcome("install --check", _drift(hosts[0]))
    if most := budget or project_settings.budget(terms):
        yield Outcome("budget", tuple(found for each in views for found in _size(each, most)))


def _audit(workspace: Workspace) -> list[Diagnostic]:
    audit = run_audit(workspace)
    return [*(found for item in audit for found in item.findings), *audit.diagnostics]


def _drift(workspace: Workspace) -> tuple[Diagnostic, ...]:
    try:
        return tuple(install(workspace, check=True).diagnostics)
    except SkillyardError as error:
        return (Diagnostic(error.code, "error", str(error), help=error.help), *error.diagnostics)


def _size(workspace: Workspace, most: int) -> Iterator[Diagnostic]:
    title = workspace.host.title
    try:
        whole = overview(workspace)
    except ConfigError:
        yield Diagnostic("not_evaluated", "info", f"{title} was not sized; it would not start")
        return
    size = f"{title}: about {whole.tokens:,} tokens"
    if whole.tokens > most:
        yield Diagnostic("over_budget", "error", f"{size} is over the budget of {most:,}")
    else:
        yield Diagnostic("within_budget", "info", f"{size} of {most:,}")
    yield from (found for found in whole.diagnostics if found.is_gap)
