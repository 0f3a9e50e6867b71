"""Sizes what only running tells, from the real host's first request to a stand-in model."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from skillyard import limits
from skillyard.core.census import Census
from skillyard.core.view import View
from skillyard.errors import Diagnostic, SkillyardError
from skillyard.features.overview import Overview
from skillyard.hosts.installed import program_of
from skillyard.records.items import NOUNS, Item, ItemInfo
from skillyard.records.measuring import Probe, Reading, Share, Size
from skillyard.records.tokens import BYTES_PER_TOKEN
from skillyard.workspace import Workspace


class Measured(NamedTuple):
    """`tokens` and `characters` are the whole first request, with the host's own prompt.

    The totals of `overview` still leave that prompt out.
    """

    tokens: int
    characters: int
    overview: Overview


def measure(
    workspace: Workspace, overview: Overview, seconds: float = limits.MEASURE_SECONDS
) -> Measured:
    """Start the host, which runs the hooks, servers and plugins. No real model is asked."""
    require_trust(workspace)
    probe = _probe(workspace, overview, seconds)
    reading = workspace.host.runner(workspace.environment).measure(probe)
    whole = reading.request
    return Measured(_tokens(whole), whole.characters, settled(overview, probe.items, reading))


def require_trust(workspace: Workspace) -> None:
    workspace.trust.require("measuring starts the host, with the project's hooks and servers")


def settled(overview: Overview, unsized: Sequence[Item], reading: Reading) -> Overview:
    """The overview with what was read. `unsized` are the items of its rows that have no size."""
    shares = iter(reading.shares)
    items = [_sized(row, next(shares)) if row.tokens is None else row for row in overview.items]
    frames = Counter(overview.frames)
    frames.update({kind: _tokens(size) for kind, size in reading.unowned.items()})
    added = [*filter(None, (share.size for share in reading.shares)), *reading.unowned.values()]
    places = {item.place for item in unsized}
    diagnostics = [
        found for found in overview.diagnostics if not found.is_gap or found.place not in places
    ]
    diagnostics += _gaps(unsized, reading.shares)
    return overview._replace(
        tokens=overview.tokens + sum(map(_tokens, added)),
        characters=overview.characters + sum(size.characters for size in added),
        complete=not any(found.is_gap for found in diagnostics),
        items=items,
        frames=dict(frames),
        diagnostics=diagnostics,
    )


def _probe(workspace: Workspace, overview: Overview, seconds: float) -> Probe:
    view = workspace.view
    program = program_of(workspace.host.id, workspace.environment)
    if program is None:
        problem = f"measuring starts {workspace.host.title}, which is not on PATH"
        help = "install it, or choose another host with --host"
        raise SkillyardError(problem, code="program_missing", help=help)
    census = Census(view, workspace.agent)
    items = [item for item, offer in census.offered if offer.entry is None and not offer.lost]
    # The overview already allows for Skillyard's own plugin, where that shortens the catalog.
    plain = sum(row.characters or 0 for row in census.rows) + census.frames.total()
    counted = overview.characters - plain
    return probe_of(view, workspace.agent, program, items, seconds)._replace(counted=counted)


def probe_of(view: View, agent: str, program: str, items: Sequence[Item], seconds: float) -> Probe:
    own = view.setup.permissions.agents.get(agent)
    model = (own and own.model) or view.setup.models.default
    return Probe(program, agent, model, items, view.reader.paths, seconds)


def _tokens(size: Size) -> int:
    return (size.bytes + BYTES_PER_TOKEN - 1) // BYTES_PER_TOKEN


def _sized(row: ItemInfo, share: Share) -> ItemInfo:
    row = row._replace(note=share.note or row.note)
    if share.size is None:
        return row
    return row._replace(tokens=_tokens(share.size), characters=share.size.characters)


def _gaps(items: Sequence[Item], shares: Sequence[Share]) -> Iterator[Diagnostic]:
    for item, share in zip(items, shares, strict=True):
        if share.size is None:
            name = f"the {NOUNS[item.kind]} `{item.id}`"
            problem = f"{name} was not sized, because {share.note}; it could add to this answer"
            help = "check that it works in the host, then measure again"
            yield Diagnostic("not_evaluated", "warning", problem, *item.place, help)
