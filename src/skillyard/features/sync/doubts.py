"""The recorded copies that must not be taken away, although no plan wants them."""

import os
from collections.abc import Iterator, Sequence

from skillyard.core.host import Host
from skillyard.errors import Diagnostic
from skillyard.features.sync.original_texts import adds_to
from skillyard.features.sync.record import Record, Recorded
from skillyard.features.sync.texts import pieces_of
from skillyard.features.sync.world import World
from skillyard.hosts import get_host
from skillyard.hosts.folders import MAIN_INSTRUCTION_FILES
from skillyard.records.portable import PortableText
from skillyard.system.paths import ancestors


def release_adopted(world: World, record: Record) -> Iterator[Diagnostic]:
    """A copy becomes an original once its original is only a link to it, or an import of it."""
    adopted = {
        (recorded.host, recorded.key): spot.path
        for spot, recorded in record.copies.items()
        if not spot.entry
        and any(_leads_to(origin, spot.path, world) for origin in recorded.origins)
    }
    for spot, recorded in list(record.copies.items()):
        path = adopted.get((recorded.host, recorded.key))
        # A skill is adopted with all of its files.
        if path == spot.path or (path and recorded.key.kind == "skill"):
            del record.copies[spot]
    for path in adopted.values():
        yield Diagnostic("copy_adopted", "info", "this was a copy, and is now the original", path)


def fault_behind(recorded: Recorded, world: World, sources: Sequence[Host]) -> Diagnostic | None:
    """An original that is merely out of reach has not been deleted."""
    for origin in recorded.origins:
        for path in ancestors(origin, world.change.top):
            if os.path.islink(path) and not os.path.exists(path):
                return Diagnostic("unreadable", "error", "this link leads nowhere", path)
        for host in sources:
            if fault := next(_faults_at(origin, recorded, world, host), None):
                return fault
    return None


def unread_configs(world: World, sources: Sequence[Host]) -> Iterator[Diagnostic]:
    """The faulty configs, which may hold more originals. One host may cope where another stops."""
    faults = {}
    for host in sources:
        reader = world.view(host).reader
        faults[host] = {
            each.path: each for each in (*reader.fatal, *reader.dropped, *reader.unread)
        }
    for path, fault in {
        path: each for own in faults.values() for path, each in own.items()
    }.items():
        owners = [host for host in sources if world.translator(host).owns(path or "")]
        if owners and all(path in faults[host] for host in owners):
            problem = f"what this file holds is not carried: {fault.message}"
            yield fault._replace(code="not_evaluated", severity="warning", message=problem)


def stopped_host(recorded: Recorded, world: World) -> Diagnostic | None:
    return world.holdings(get_host(recorded.host)).stopped


def _faults_at(origin: str, recorded: Recorded, world: World, host: Host) -> Iterator[Diagnostic]:
    view = world.view(host)
    faults = [*view.reader.dropped, *view.reader.unread, *view.instructions.notes]
    if recorded.key.kind in ("skill", "command") and not view.reader.fatal:
        faults += view.local_registry.problems
    yield from (each for each in faults if each.path == origin and each.severity == "error")
    if world.translator(host).owns(origin) and os.path.lexists(origin):
        yield from view.reader.fatal


def _leads_to(origin: str, copy: str, world: World) -> bool:
    if not (os.path.isfile(origin) and os.path.isfile(copy)):
        return False
    if os.path.samefile(origin, copy):
        return True
    if not (origin.endswith(".md") and os.path.basename(copy) in MAIN_INSTRUCTION_FILES):
        return False
    one, other = (
        PortableText(path, world.change.read_text(path) or "", "") for path in (origin, copy)
    )
    # A copy that is itself only an import has no text to adopt.
    return adds_to(one, other) and bool(pieces_of(other.body))
