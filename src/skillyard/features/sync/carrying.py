"""Finds the originals, plans their copies for the hosts in use, and writes that into a change."""

import os
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from skillyard import limits
from skillyard.core.host import Host
from skillyard.errors import Diagnostic
from skillyard.features.effects import note_once
from skillyard.features.share.records import Step
from skillyard.features.sync import doubts, withholding
from skillyard.features.sync.holdings import Key
from skillyard.features.sync.item_plan import ItemPlan
from skillyard.features.sync.original_texts import OriginalText, original_texts
from skillyard.features.sync.originals import IN_CONFLICT, Original, Originals
from skillyard.features.sync.record import Record
from skillyard.features.sync.settling import Settling, without_copies
from skillyard.features.sync.text_plan import TextPlan
from skillyard.features.sync.texts import TextReader
from skillyard.features.sync.world import World, hosts_with_files
from skillyard.hosts import HOSTS, get_host
from skillyard.records.items import NOUNS, Kind
from skillyard.records.offers import Cause
from skillyard.workspace import Workspace


class Request(NamedTuple):
    """A host that is not `in_use` gets nothing new, but the copies that it has are kept up.

    `is_skipped` takes a path and a name. `is_mirrored` knows the copies of shared skills.
    """

    kinds: Collection[Kind]
    in_use: Sequence[Host]
    is_skipped: Callable[[str, str], bool]
    is_mirrored: Callable[[str], bool]
    # A check writes nothing, and must see every gap.
    needs_trust: bool


class Carried(NamedTuple):
    steps: list[Step]
    items: ItemPlan
    texts: TextPlan


class Carrying:
    def __init__(
        self, workspace: Workspace, world: World, record: Record, request: Request
    ) -> None:
        self._workspace = workspace
        self._world = world
        self._record = record
        self._request = request
        self._notes = world.change.notes
        self._kept = {(each.host, each.key) for each in record.copies.values()}
        served = {host.id for host in request.in_use} | {host for host, _ in self._kept}
        read = served.union(hosts_with_files(world))
        self._served = [get_host(id) for id in HOSTS if id in served]
        self._sources = [get_host(id) for id in HOSTS if id in read]
        self._bare = without_copies(world, record)
        self._reader = TextReader(self._bare)

    def carry(self) -> Carried:
        originals, written = self._public(self._originals(), self._texts())
        texts = TextPlan(self._bare, self._served, self._reader, written, self._is_wanted)
        items, settling = self._plan(originals, texts)
        if untrusted := self._untrusted(originals, settling):
            originals = [untrusted.get(each.key, each) for each in originals]
            items, settling = self._plan(originals, texts)
        keys = {key for key in settling.keys if key.kind in self._request.kinds}
        self._allow_hiding(texts)
        steps = list(settling.settle(keys - set(self._in_doubt(originals, written))))
        if self._request.in_use:
            said = {found.place for found in self._notes}
            unread = doubts.unread_configs(self._bare, self._sources)
            self._notes += (found for found in unread if found.place not in said)
        return Carried(steps, items, texts)

    def _originals(self) -> list[Original]:
        request = self._request
        finder = Originals(
            self._bare, self._sources, request.is_skipped, request.is_mirrored, self._notes
        )
        kinds = [kind for kind in request.kinds if kind != "instruction"]
        if "command" in kinds and "agent" not in kinds:
            kinds.append("agent")  # A command may need the copy of one.
        found = finder.of_kinds(kinds)
        if sum(each.key.kind == "mcp" for each in found) <= limits.SYNCED_SERVERS:
            return found
        cause = Cause(f"there are more than {limits.SYNCED_SERVERS} servers")
        return [e.refused(cause, is_in_doubt=True) if e.key.kind == "mcp" else e for e in found]

    def _texts(self) -> list[OriginalText]:
        if "instruction" not in self._request.kinds:
            return []
        is_skipped = self._request.is_skipped
        return original_texts(self._bare, self._sources, self._reader, is_skipped, self._notes)

    def _public(
        self, originals: list[Original], texts: list[OriginalText]
    ) -> tuple[list[Original], list[OriginalText]]:
        """The same, with a refusal for each that is private. Git is asked once."""
        paths = [each.path for each in originals if each.meaning]
        paths += [text.path for text, refusal in texts if not refusal]
        environment = self._world.start._replace(files=self._world.change.disk)
        causes = dict(withholding.private_among(paths, environment))
        return (
            [e.refused(causes[e.path]) if e.meaning and e.path in causes else e for e in originals],
            [OriginalText(text, refusal or causes.get(text.path)) for text, refusal in texts],
        )

    def _plan(self, originals: Sequence[Original], texts: TextPlan) -> tuple[ItemPlan, Settling]:
        items = ItemPlan(self._bare, self._served, originals, self._is_wanted)
        return items, Settling(self._world, self._record, [*texts.copies, *items.copies])

    def _is_wanted(self, host: Host, key: Key) -> bool:
        is_asked_for = host in self._request.in_use and key.kind in self._request.kinds
        return is_asked_for or (host.id, key) in self._kept

    def _untrusted(self, originals: Sequence[Original], settling: Settling) -> dict[Key, Original]:
        """Only new text needs trust, since a copy of a server ends the trust that it came by."""
        if not self._request.needs_trust:
            return {}
        environment = self._world.environment
        planned = (each for each in originals if each.key in settling.keys)
        running = {e.key: e for e in planned if withholding.runs_something(e, environment)}
        new = [running[key] for key in dict.fromkeys(settling.to_be_written(running))]
        return {
            original.key: original.refused(cause, is_in_doubt=True)
            for original, cause in withholding.untrusted_among(new, self._workspace)
        }

    def _in_doubt(
        self, originals: Sequence[Original], texts: Sequence[OriginalText]
    ) -> Iterator[Key]:
        """The items whose copies stay as they are. Each is reported, since those may be stale."""
        by_key = {each.key: each for each in originals}
        in_conflict = {text.path for text, refusal in texts if refusal == IN_CONFLICT}
        by_item = {(each.host, each.key): each for each in self._record.copies.values()}
        for (_, key), recorded in by_item.items():
            if key.kind not in self._request.kinds:
                continue
            original = by_key.get(key)
            fault = doubts.stopped_host(recorded, self._bare)
            if original is None:
                fault = fault or doubts.fault_behind(recorded, self._bare, self._sources)
            elif original.is_in_doubt and original.refusal != IN_CONFLICT:
                fault = _as_fault(original)
            if fault:
                problem = f"{fault.message}; the copies that depend on this stay as they are"
                note_once(self._notes, [fault._replace(severity="error", message=problem)])
            is_contested = not in_conflict.isdisjoint(recorded.origins)
            if fault or is_contested or (original and original.is_in_doubt):
                yield key

    def _allow_hiding(self, texts: TextPlan) -> None:
        """A new file may hide an original that it repeats, and an import may leave."""
        old = [each for each in self._record.copies.values() if each.key.kind == "instruction"]
        for origins in (*(each.origins for each in old), *(copy.origins for copy in texts.copies)):
            self._world.change.leaving.update(map(os.path.realpath, origins))


def _as_fault(original: Original) -> Diagnostic:
    assert original.refusal
    kind, name = original.key
    problem = f"the {NOUNS[kind]} `{name}` is not carried: {original.refusal.reason}"
    return Diagnostic("drift", "error", problem, original.path, help=original.refusal.help)
