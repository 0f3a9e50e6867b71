"""Which copies give each host the items that it lacks, with their meaning and at no host's cost."""

import os
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from skillyard.core.host import Host
from skillyard.features.share.originals import SkillFolders
from skillyard.features.sync.copies import Copy, Spot, cause_of
from skillyard.features.sync.holdings import Held, Key
from skillyard.features.sync.originals import Original
from skillyard.features.sync.world import World
from skillyard.records.offers import Cause
from skillyard.records.portable import (
    Portable,
    PortableAgent,
    PortableCommand,
    PortableSkill,
    lost_restriction,
)
from skillyard.records.translating import UntranslatableError

_MISREAD = "it would read a part of the text as its own syntax"


class _Harm(NamedTuple):
    copy: Copy
    cause: Cause


class ItemPlan:
    """Drafts every copy, reads the result as each host would, and drafts again without the harmful.

    `is_wanted` says whether a host may get a copy of an item. `gaps` has why one does not.
    """

    def __init__(
        self,
        base: World,
        hosts: Sequence[Host],
        originals: Sequence[Original],
        is_wanted: Callable[[Host, Key], bool],
    ) -> None:
        self.base = base
        self._hosts = hosts
        # A command may name a subagent, and yields to a skill of its name.
        self._originals = sorted(originals, key=lambda each: each.key.kind == "command")
        self._is_wanted = is_wanted
        # Why a copy does not do, whichever host it is written for.
        self._failures: dict[Hashable, Cause] = {}
        self._skills: dict[Key, PortableSkill] = {}
        self._draft()
        while harms := list(self._harms()) or list(self._unloaded()):
            self._failures.update({harm.copy.identity: harm.cause for harm in harms})
            self._draft()

    def remark(self, host: Host, original: Original) -> Cause | None:
        """How the item that a host has falls short of the original."""
        meaning = original.meaning
        held = next(iter(self.world.holdings(host).registered(original.key)), None)
        if not (meaning and held) or (host, held.path) == (original.host, original.held.path):
            return None
        copy = self._copy_behind(held)
        if shortfall := self._shortfall(self.world, host, held, meaning):
            gap = self.gaps.get((host, original.key))
            return Cause(gap.reason if gap else shortfall)
        if not copy:
            return None
        lacks = [f"`{field}`" for field in meaning.left_out]
        reading = self.world.holdings(host).meaning(held)
        if isinstance(meaning, PortableAgent) and isinstance(reading, PortableAgent):
            lacks += _lost_tools(reading, meaning)
        return Cause(f"it comes without {', '.join(lacks)}") if lacks else None

    def _draft(self) -> None:
        self.world = self.base.fork()
        self.copies: list[Copy] = []
        self.gaps: dict[tuple[Host, Key], Cause] = {}
        self._by_spot: dict[Spot, Copy] = {}
        for host in self._hosts:
            # One view serves the whole batch, since no copy changes what the host lacks of another.
            before = self.world.fork()
            for original in self._originals:
                if self._is_lacking(before, host, original):
                    self._serve(before, host, original)

    def _is_lacking(self, world: World, host: Host, original: Original) -> bool:
        holdings = world.holdings(host)
        if not (original.meaning and self._is_wanted(host, original.key)) or holdings.stopped:
            return False
        held = next(iter(holdings.registered(original.key)), None)
        if held is None:
            return True
        # It may read the copy for another host, and make less of it than of one of its own.
        is_copy = self._copy_behind(held) is not None
        return is_copy and bool(self._shortfall(world, host, held, original.meaning))

    def _serve(self, before: World, host: Host, original: Original) -> None:
        key = original.key
        try:
            meaning = self._whole_meaning(before, host, original)
            ways = before.translator(host).ways_to_write(original.name, meaning)
        except UntranslatableError as error:
            self.gaps[host, key] = cause_of(error)
            return
        for way in ways:
            copy = Copy.of(host, key, [original.path], way, self.world)
            failure = self._failures.get(copy.identity) or self._put(copy)
            if failure is None:
                self.gaps.pop((host, key), None)
                return
            self.gaps[host, key] = failure

    def _put(self, copy: Copy) -> Cause | None:
        try:
            copy.put(self.world)
        except UntranslatableError as error:
            return cause_of(error)
        self.copies.append(copy)
        for spot in copy.contents:
            self._by_spot[spot._replace(path=os.path.realpath(spot.path))] = copy
        return None

    def _whole_meaning(self, before: World, host: Host, original: Original) -> Portable:
        meaning = original.meaning
        assert meaning
        if isinstance(meaning, PortableSkill):
            return self._with_files(original, meaning)
        if isinstance(meaning, PortableCommand) and meaning.subagent:
            key = Key.of("agent", meaning.subagent)
            held = before.holdings(host).registered(key)
            is_copied = any((copy.host, copy.key) == (host, key) for copy in self.copies)
            if not (held or is_copied):
                raise UntranslatableError(
                    f"it lacks `{meaning.subagent}`, the agent that runs this"
                )
            return meaning._replace(subagent=held[0].item.id if held else key.name)
        return meaning

    def _with_files(self, original: Original, skill: PortableSkill) -> PortableSkill:
        if original.key not in self._skills:
            folder, name = os.path.split(os.path.dirname(original.path))
            self._skills[original.key] = skill._replace(files=self._folders[folder].files(name))
        return self._skills[original.key]

    @cached_property
    def _folders(self) -> dict[str, SkillFolders]:
        """Git is then asked once for each folder of skills."""
        names: dict[str, list[str]] = {}
        for original in self._originals:
            if isinstance(original.meaning, PortableSkill):
                folder, name = os.path.split(os.path.dirname(original.path))
                names.setdefault(folder, []).append(name)
        change = self.base.change
        return {
            folder: SkillFolders(folder, own, change.environment, change.notes)
            for folder, own in names.items()
        }

    def _harms(self) -> Iterator[_Harm]:
        for host in self._hosts if self.copies else ():
            for original in self._originals:
                yield from self._harms_to(host, original)

    def _harms_to(self, host: Host, original: Original) -> Iterator[_Harm]:
        key = original.key
        had = self.base.holdings(host).registered(key)
        has = self.world.holdings(host).registered(key)
        copies = list(filter(None, map(self._copy_behind, has)))
        if had and not has:
            yield from self._hiders(host, original)
        elif copies and len(has) > max(len(had), 1):
            yield _Harm(copies[-1], Cause(f"{host.title} would then have it twice"))
        elif copies and original.meaning:
            is_own = copies[0].host == host
            if reason := self._misreading(host, original.meaning, has[0], had, is_own=is_own):
                too = "" if is_own else f"{host.title} would read this copy too, and "
                yield _Harm(copies[0], Cause(too + reason))

    def _unloaded(self) -> Iterator[_Harm]:
        """Asked last, since a harmful copy may be what keeps another from loading."""
        for copy in self.copies:
            has = self.world.holdings(copy.host).registered(copy.key)
            if copy not in map(self._copy_behind, has):
                yield _Harm(copy, self._why_not_loaded(copy.host, copy.key))

    def _misreading(
        self, host: Host, meaning: Portable, held: Held, had: Sequence[Held], *, is_own: bool
    ) -> str | None:
        """A host may make less of a copy that is not for it, if it loses no restriction or item."""
        shortfall = self._shortfall(self.world, host, held, meaning)
        if had and shortfall == self._shortfall(self.base, host, had[0], meaning):
            return None
        return shortfall if is_own or had or shortfall != _MISREAD else None

    def _shortfall(self, world: World, host: Host, held: Held, meaning: Portable) -> str | None:
        try:
            reading = world.holdings(host).meaning(held)
        except UntranslatableError as error:
            return error.message
        if lost := lost_restriction(reading, meaning):
            return lost
        return _MISREAD if reading.gist != meaning.gist else None

    def _why_not_loaded(self, host: Host, key: Key) -> Cause:
        holdings = self.world.holdings(host)
        if holdings.stopped:
            return Cause(f"it would not start with a copy: {holdings.stopped.message}")
        causes = (held.item.offer.cause for held in holdings.get(key) if self._copy_behind(held))
        cause = next(filter(None, causes), Cause("it has another use for this name"))
        return Cause(f"it would not load a copy: {cause.reason}")

    def _hiders(self, host: Host, original: Original) -> Iterator[_Harm]:
        """The copies without which the host keeps this item."""
        kind, name = original.key
        cause = Cause(f"a copy would hide `{name}` in {original.path} from {host.title}")
        for suspect in dict.fromkeys(copy.host for copy in self.copies):
            own = [copy for copy in self.copies if copy.host == suspect]
            # A new config may hide a whole other one. A file hides only an item of its name.
            alike = [c for c in own if c.key.name == name or c.key.kind == kind == "mcp"]
            without = self.base.fork()
            for copy in self.copies:
                if copy not in alike:
                    copy.put(without)
            if alike and without.holdings(host).registered(original.key):
                yield from (_Harm(copy, cause) for copy in alike)
                return
        yield from (_Harm(copy, cause) for copy in self.copies)

    def _copy_behind(self, held: Held) -> Copy | None:
        entry = held.item.id if held.item.kind == "mcp" else None
        return self._by_spot.get(Spot(held.path, entry))


def _lost_tools(reading: PortableAgent, original: PortableAgent) -> list[str]:
    lost = original.abilities - reading.abilities - {"delegate"}
    words = [f"the {ability} tool" for ability in sorted(lost - {"other"})]
    if "other" in lost or original.server_tools - reading.server_tools:
        words.append("the tools of MCP servers")
    return words
