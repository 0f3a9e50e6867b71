"""Finds the originals, plans their copies for the hosts in use, and writes that into a change."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property

from skillyard.core.host import Host
from skillyard.core.trust.consent import HOW_TO_TRUST
from skillyard.errors import Diagnostic
from skillyard.features.effects import note_once
from skillyard.features.share.records import Step
from skillyard.features.sync.holdings import Key
from skillyard.features.sync.item_plan import ItemPlan
from skillyard.features.sync.original_texts import OriginalText, original_texts
from skillyard.features.sync.originals import IN_CONFLICT, Original, Originals
from skillyard.features.sync.record import Record, Recorded
from skillyard.features.sync.settling import Settling, without_copies
from skillyard.features.sync.text_plan import TextPlan, key_of
from skillyard.features.sync.texts import TextReader
from skillyard.features.sync.world import World, hosts_with_files
from skillyard.formats import wildcard
from skillyard.hosts import HOSTS, get_host
from skillyard.records.items import NOUNS, Kind
from skillyard.records.offers import Cause
from skillyard.system.paths import ancestors, relative
from skillyard.system.privacy import private_files
from skillyard.workspace import Workspace


class Carrying:
    """A host that is not `in_use` gets nothing new, but the copies that it has are kept up.

    `skipped` are patterns for paths and names. `is_mirrored` knows the copies of shared skills.
    """

    def __init__(
        self,
        workspace: Workspace,
        world: World,
        record: Record,
        kinds: Collection[Kind],
        in_use: Sequence[Host],
        skipped: Sequence[str],
        is_mirrored: Callable[[str], bool],
    ) -> None:
        self.in_use = in_use
        self._workspace = workspace
        self._world = world
        self._record = record
        self._kinds = kinds
        self._skipped = skipped
        self._notes = world.change.notes
        self._kept = {(each.host, each.key) for each in record.copies.values()}
        served = {host.id for host in in_use} | {host for host, _ in self._kept}
        self._hosts = [get_host(id) for id in HOSTS if id in served]
        read = served.union(hosts_with_files(world))
        sources = [get_host(id) for id in HOSTS if id in read]
        self._sources = sources
        self._bare = without_copies(world, record)
        finder = Originals(self._bare, sources, self._is_skipped, is_mirrored, self._notes)
        self.originals = finder.of_kinds([kind for kind in kinds if kind != "instruction"])
        self.texts: list[OriginalText] = []
        if "instruction" in kinds:
            self.texts = original_texts(
                self._bare, sources, self.reader, self._is_skipped, self._notes
            )
        self._withhold_private()

    @cached_property
    def reader(self) -> TextReader:
        return TextReader(self._bare)

    def carry(self) -> list[Step]:
        self._plan_texts()
        settling = self._plan_items()
        running = {each.key for each in self.originals if each.runs_something}
        if untrusted := set(self._untrusted(set(settling.to_be_written(running)))):
            self.originals = [self._held_back(each, untrusted) for each in self.originals]
            settling = self._plan_items()
        keys = {key for key in settling.keys if key.kind in self._kinds} - set(self._in_doubt())
        steps = list(settling.settle(keys))
        self._record.save()
        self._allow_replacements()
        return steps

    def _plan_texts(self) -> None:
        self.text_plan = None
        if self.texts:
            self.text_plan = TextPlan(
                self._bare, self._hosts, self.reader, self.texts, self._is_wanted
            )

    def _plan_items(self) -> Settling:
        self.item_plan = ItemPlan(self._bare, self._hosts, self.originals, self._is_wanted)
        copies = [*(self.text_plan.copies if self.text_plan else ()), *self.item_plan.copies]
        return Settling(self._world, self._record, copies)

    def _is_wanted(self, host: Host, key: Key) -> bool:
        return host in self.in_use or (host.id, key) in self._kept

    def _is_skipped(self, path: str, name: str) -> bool:
        top = self._world.change.top
        # A folder's name stands for all that is in it.
        paths = [relative(step, top) for step in ancestors(path, top)[:-1]]
        patterns = (pattern.removeprefix("./").rstrip("/") for pattern in self._skipped)
        return any(wildcard.matches(each, text) for each in patterns for text in (name, *paths))

    def _withhold_private(self) -> None:
        """What git ignores stays where it is, and so does what a link brings in from outside."""
        paths = [each.path for each in self.originals if each.meaning]
        paths += [text.path for text, refusal in self.texts if not refusal]
        refusals = dict(self._private(paths))
        self.originals = [
            each.refused(refusals[each.path]) if each.meaning and each.path in refusals else each
            for each in self.originals
        ]
        self.texts = [
            each._replace(refusal=each.refusal or refusals.get(each.text.path))
            for each in self.texts
        ]

    def _private(self, paths: Iterable[str]) -> Iterator[tuple[str, Cause]]:
        environment = self._world.start
        inside = {}
        for path in paths:
            if environment.leaves(environment.project_folder_of(path), path):
                yield path, Cause("it lies outside the project, through a link")
            else:
                inside[path] = os.path.realpath(path)
        folders: dict[str, list[str]] = {}
        for real in set(inside.values()):
            folders.setdefault(os.path.dirname(real), []).append(real)
        reasons = private_files(folders, None, environment)
        for path, real in inside.items():
            if real in reasons:
                yield path, Cause(f"it is private: {reasons[real]}")

    def _untrusted(self, keys: Collection[Key]) -> Iterator[Key]:
        """A copy would run in hosts that ask nobody. The user's own set-up needs no trust."""
        if self._world.globally:
            return
        trusts = {}
        for original in self.originals:
            if original.key in keys:
                host = original.host.id
                if host not in trusts:
                    trusts[host] = self._workspace.as_host(host).trust
                if not trusts[host].obtain_for(original.path):
                    yield original.key

    def _held_back(self, original: Original, untrusted: Collection[Key]) -> Original:
        if original.key not in untrusted:
            return original
        help = HOW_TO_TRUST.replace("skillyard trust", f"skillyard trust --host {original.host.id}")
        kind, name = original.key
        is_stale = any(key == original.key for _, key in self._kept)
        if is_stale:
            problem = (
                f"the copies of the {NOUNS[kind]} `{name}` are out of date, and it is not trusted"
            )
            self._notes.append(Diagnostic("untrusted", "error", problem, original.path, help=help))
        cause = Cause("it runs or reaches something, and the project is not trusted", help=help)
        return original.refused(cause, is_in_doubt=True)

    def _in_doubt(self) -> Iterator[Key]:
        """An original that is merely out of reach must not take its copies away."""
        yield from (each.key for each in self.originals if each.is_in_doubt)
        for text, refusal in self.texts:
            if refusal == IN_CONFLICT:
                yield key_of(self.reader.reach(text))
        known = {each.key for each in self.originals}
        by_item = {(each.host, each.key): each for each in self._record.copies.values()}
        for (host, key), recorded in by_item.items():
            fault = self._bare.holdings(get_host(host)).stopped
            if not fault and key not in known:
                fault = self._fault_at_origin(recorded)
            if fault and key.kind in self._kinds:
                problem = f"{fault.message}; the copies that depend on this stay as they are"
                note_once(self._notes, [fault._replace(severity="error", message=problem)])
                yield key

    def _fault_at_origin(self, recorded: Recorded) -> Diagnostic | None:
        for origin in recorded.origins:
            for path in ancestors(origin, self._world.change.top):
                if os.path.islink(path) and not os.path.exists(path):
                    return Diagnostic("unreadable", "error", "this link leads nowhere", path)
            for host in self._sources:
                view = self._bare.view(host)
                faults = [*view.reader.dropped, *view.reader.unread, *view.instructions.notes]
                if recorded.key.kind in ("skill", "command") and not view.reader.fatal:
                    faults += view.local_registry.problems
                own = [each for each in faults if each.path == origin and each.severity == "error"]
                if self._bare.translator(host).owns(origin) and os.path.lexists(origin):
                    own += view.reader.fatal
                if own:
                    return own[0]
        return None

    def _allow_replacements(self) -> None:
        """A new file may hide an original from a host, if it holds that text itself."""
        if not self.text_plan:
            return
        after = self.text_plan.world
        copied = [spot for copy in self.text_plan.copies for spot in copy.contents]
        texts = (after.change.read_text(spot.path) or "" for spot in copied if not spot.entry)
        whole = "\n".join(texts)
        for text, _ in self.texts:
            if text.body.strip() in whole:
                self._world.change.leaving.add(os.path.realpath(text.path))
