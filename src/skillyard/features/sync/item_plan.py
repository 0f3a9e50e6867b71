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
from skillyard.features.sync.shortfalls import Shortfall, lacking_in, shortfall
from skillyard.features.sync.world import World
from skillyard.records.offers import Cause
from skillyard.records.portable import (
    Portable,
    PortableAgent,
    PortableCommand,
    PortableSkill,
)
from skillyard.records.translating import UntranslatableError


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
        self.originals = sorted(originals, key=lambda each: each.key.kind == "command")
        self._is_wanted = is_wanted
        # Why a copy does not do, whichever host it is written for.
        self._failures: dict[Hashable, Cause] = {}
        self._skills: dict[Key, PortableSkill] = {}
        self._draft()
        while harms := list(self._harms()) or list(self._unloaded()):
            for harm in harms:
                self._failures.setdefault(harm.copy.identity, harm.cause)
            self._draft()

    def remark(self, host: Host, original: Original) -> Cause | None:
        """How the item that a host has falls short of the original."""
        meaning = original.meaning
        holdings = self.world.holdings(host)
        held = next(iter(holdings.registered(original.key)), None)
        if not (meaning and held) or (host, held.path) == (original.host, original.held.path):
            return None
        if found := shortfall(holdings, held, meaning):
            if found.is_restriction:
                return Cause(f"the host ignores {found.words}")
            return self.gaps.get((host, original.key)) or Cause(found.words)
        if not self.copy_behind(held):
            return None
        left_out = lacking_in(holdings.meaning(held), meaning)
        remarks = [left_out, holdings.translator.caveat(meaning)]
        return Cause("; ".join(filter(None, remarks))) if any(remarks) else None

    def _draft(self) -> None:
        self.world = self.base.fork()
        self.copies: list[Copy] = []
        self.gaps: dict[tuple[Host, Key], Cause] = {}
        self._by_spot: dict[Spot, Copy] = {}
        for host in self._hosts:
            # One view serves the whole batch, since no copy changes what the host lacks of another.
            before = self.world.fork()
            for original in self.originals:
                if self._is_lacking(before, host, original):
                    self._serve(before, host, original)

    def _is_lacking(self, world: World, host: Host, original: Original) -> bool:
        holdings = world.holdings(host)
        if not (original.meaning and self._is_wanted(host, original.key)) or holdings.stopped:
            return False
        held = next(iter(holdings.get(original.key)), None)
        if held is None:
            return True
        if held.is_lost:
            # A file of its own that it drops is in the way, and that fault is the one to mend.
            return not holdings.translator.owns(held.path)
        # It may read another host's file, and make less of it than of a copy of its own.
        is_copy = self.copy_behind(held) is not None
        is_foreign = original.key.kind == "agent" and not holdings.translator.owns(held.path)
        return (is_copy or is_foreign) and bool(shortfall(holdings, held, original.meaning))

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
            self._by_spot[spot._replace(path=self.base.change.disk.realpath(spot.path))] = copy
        return None

    def _whole_meaning(self, before: World, host: Host, original: Original) -> Portable:
        meaning = original.meaning
        assert meaning
        if isinstance(meaning, PortableSkill):
            return self._with_files(original, meaning)
        if isinstance(meaning, PortableCommand) and meaning.subagent:
            return meaning._replace(subagent=self._same_agent(before, host, meaning.subagent))
        if isinstance(meaning, PortableAgent) and meaning.abilities == {"delegate"}:
            raise UntranslatableError("it only hands work on, which a limited copy may not")
        return meaning

    def _same_agent(self, before: World, host: Host, name: str) -> str:
        """What the host calls this subagent, if it has it with all of its limits."""
        key = Key.of("agent", name)
        if any((copy.host, copy.key) == (host, key) for copy in self.copies):
            return key.name
        holdings = before.holdings(host)
        meaning = next((each.meaning for each in self.originals if each.key == key), None)
        for held in holdings.registered(key):
            if meaning and not shortfall(holdings, held, meaning):
                return held.item.id
        raise UntranslatableError(f"the host lacks `{name}`, the agent that runs this")

    def _with_files(self, original: Original, skill: PortableSkill) -> PortableSkill:
        if original.key not in self._skills:
            folder, name = os.path.split(os.path.dirname(original.path))
            self._skills[original.key] = skill._replace(files=self._folders[folder].files(name))
        return self._skills[original.key]

    @cached_property
    def _folders(self) -> dict[str, SkillFolders]:
        """Git is then asked once for each folder of skills."""
        names: dict[str, list[str]] = {}
        for original in self.originals:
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
            for original in self.originals:
                yield from self._harms_to(host, original)

    def _harms_to(self, host: Host, original: Original) -> Iterator[_Harm]:
        key = original.key
        had = self.base.holdings(host).registered(key)
        has = self.world.holdings(host).registered(key)
        copies = list(filter(None, map(self.copy_behind, has)))
        if had and not has:
            yield from self._hiders(host, original)
        elif copies and len(has) > max(len(had), 1):
            yield _Harm(copies[-1], Cause(f"{host.title} would then have it twice"))
        elif copies and original.meaning:
            copy = copies[0]
            found = shortfall(self.world.holdings(host), has[0], original.meaning)
            if found and self._is_harm(found, host, original, is_own=copy.host == host):
                yield _Harm(copy, _cause(found, None if copy.host == host else host))

    def _is_harm(self, found: Shortfall, host: Host, original: Original, *, is_own: bool) -> bool:
        assert original.meaning
        base = self.base.holdings(host)
        had = next(iter(base.registered(original.key)), None)
        if had is None:
            # A host may make less of a copy that is not for it, if no restriction is lost.
            return is_own or found.is_restriction
        before = shortfall(base, had, original.meaning)
        if is_own:
            return found == before or not found.is_restriction  # The copy mends nothing.
        return found != before

    def _unloaded(self) -> Iterator[_Harm]:
        """Asked last, since a harmful copy may be what keeps another from loading."""
        for copy in self.copies:
            has = self.world.holdings(copy.host).registered(copy.key)
            if copy not in map(self.copy_behind, has):
                yield _Harm(copy, self._why_not_loaded(copy))

    def _why_not_loaded(self, copy: Copy) -> Cause:
        holdings = self.world.holdings(copy.host)
        if holdings.stopped:
            return Cause(f"the host would not start with a copy: {holdings.stopped.message}")
        lost = (held.item.offer.cause for held in holdings.get(copy.key) if self.copy_behind(held))
        reasons = [cause.reason for cause in lost if cause]
        if copy.key.kind in ("skill", "command"):
            problems = holdings.view.local_registry.problems
            reasons += (each.message for each in problems if Spot(each.path or "") in copy.contents)
        reason = next(iter(reasons), "it has another use for this name")
        return Cause(f"the host would not load a copy: {reason}")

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

    def copy_behind(self, held: Held) -> Copy | None:
        entry = held.item.id if held.item.kind == "mcp" else None
        return self._by_spot.get(Spot(held.path, entry))


def _cause(found: Shortfall, other_reader: Host | None) -> Cause:
    if other_reader is None:
        return Cause(f"a copy would lose {found.words}" if found.is_restriction else found.words)
    how = f"and ignore {found.words}" if found.is_restriction else "and misread it"
    return Cause(f"{other_reader.title} would read a copy too, {how}")
