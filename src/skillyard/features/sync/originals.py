"""The skills, commands, subagents and servers that the user wrote, in any host's place."""

import os
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from skillyard.core.host import Host
from skillyard.errors import Diagnostic, Place
from skillyard.features.share.originals import SkillFolders
from skillyard.features.sync.holdings import Held, Key
from skillyard.features.sync.secrets import literal_secret
from skillyard.features.sync.world import World
from skillyard.formats.bundle import hashes
from skillyard.records.items import NOUNS, Kind
from skillyard.records.offers import Cause
from skillyard.records.portable import Portable, PortableServer, lost_restriction
from skillyard.records.rules import Agent
from skillyard.records.skills import SKILL_FILE
from skillyard.records.translating import UntranslatableError
from skillyard.system.paths import is_within

SKIPPED = Cause("`skip` in skillyard.toml leaves it where it is")
IN_CONFLICT = Cause("it has two originals that differ")
_NOT_TRANSLATED = {
    "hook": Cause("hooks are not translated", help="write one for that host"),
    "plugin": Cause("plugins are not translated", help="install one for that host"),
}


class Original(NamedTuple):
    """Without a `meaning`, `refusal` says why it is not carried.

    While it `is_in_doubt`, the copies that it already has stay as they are.
    """

    key: Key
    host: Host
    held: Held
    meaning: Portable | None = None
    refusal: Cause | None = None
    is_in_doubt: bool = False

    @property
    def path(self) -> str:
        return self.held.item.place.path or ""

    @property
    def name(self) -> str:
        """Its name in a copy. A command may lie in a subfolder."""
        if self.key.kind != "command":
            return self.key.name
        return "/".join(Key.of("command", step).name for step in self._steps)

    @property
    def _steps(self) -> list[str]:
        return list(filter(None, self.held.item.id.replace(":", "/").split("/")))

    def refused(self, cause: Cause, *, is_in_doubt: bool = False) -> "Original":
        return self._replace(meaning=None, refusal=cause, is_in_doubt=is_in_doubt)


class Originals:
    """`is_skipped` and `is_copy` are asked about a path. Conflicts go to `notes`."""

    def __init__(
        self,
        world: World,
        hosts: Sequence[Host],
        is_skipped: Callable[[str, str], bool],
        is_copy: Callable[[str], bool],
        notes: list[Diagnostic],
    ) -> None:
        self._world = world
        self._hosts = hosts
        self._is_skipped = is_skipped
        self._is_copy = is_copy
        self._notes = notes

    def of_kinds(self, kinds: Collection[Kind]) -> list[Original]:
        return [
            self._one_of(list(by_path.values()))
            for kind in kinds
            for _, by_path in sorted(self._readings(kind).items())
        ]

    def _readings(self, kind: Kind) -> dict[Key, dict[str, list[Original]]]:
        """For each key and file, what each host makes of it. Hosts read files of each other's."""
        found: dict[Key, dict[str, list[Original]]] = {}
        for host in self._hosts:
            holdings = self._world.holdings(host)
            for key, all_held in holdings.of_kind(kind).items():
                for held in all_held:
                    path = held.item.place.path or ""
                    is_own = kind in ("skill", "plugin") or holdings.translator.owns(path)
                    is_shadowed = held.item.offer.lost == "shadowed" and kind != "skill"
                    if is_own and not is_shadowed and not self._is_copy(held.path):
                        readings = found.setdefault(key, {}).setdefault(held.path, [])
                        readings.append(Original(key, host, held))
        return found

    def _one_of(self, files: list[list[Original]]) -> Original:
        """Of several files that say the same, the most restricted stands for all."""
        candidates = sorted(map(self._read_file, files), key=self._preference)
        first, *others = [each for each in candidates if each.refusal != SKIPPED] or candidates
        rivals = [other for other in others if _is_rival(other) and _is_rival(first)]
        if not (first.meaning and rivals):
            return first
        if refused := next((rival for rival in rivals if not rival.meaning), None):
            return self._conflict(first, refused)
        if other := next((rival for rival in rivals if self._differ(first, rival)), None):
            return self._conflict(first, other)
        return _strictest([first, *rivals]) or self._conflict(first, rivals[0])

    def _preference(self, original: Original) -> tuple[bool, bool]:
        shared = self._world.environment.skills_folder(self._world.globally)
        return not original.meaning, not is_within(original.path, shared)

    def _read_file(self, readings: list[Original]) -> Original:
        """One file, which one host may hold back more than another does."""
        first = readings[0]
        if self._is_skipped(first.path, first.key.name):
            return first.refused(SKIPPED)
        if first.key.kind in _NOT_TRANSLATED:
            return first.refused(_NOT_TRANSLATED[first.key.kind])
        usable = [each for each in readings if not _why_unusable(each.held)]
        if not usable:
            is_broken = first.held.item.offer.lost == "dropped"
            return first._replace(refusal=_why_unusable(first.held), is_in_doubt=is_broken)
        read = list(map(self._read, usable))
        return next((each for each in read if each.refusal), None) or _strictest(read) or read[0]

    def _read(self, original: Original) -> Original:
        held = original.held
        if held.is_switched_off and not held.is_lost:
            cause = held.item.offer.cause or Cause("it is off")
            return original.refused(
                cause._replace(reason=f"in {original.host.title}, {cause.reason}")
            )
        try:
            meaning = self._world.holdings(original.host).meaning(held)
        except UntranslatableError as error:
            return original.refused(Cause(error.message, help=error.help))
        if isinstance(meaning, PortableServer) and (part := literal_secret(meaning)):
            help = "refer to an environment variable there"
            return original.refused(Cause(f"{part} looks like a secret", held.item.place, help))
        return original._replace(meaning=meaning)

    def _differ(self, one: Original, other: Original) -> bool:
        assert one.meaning and other.meaning
        if one.key.kind != "skill":
            return one.meaning.gist != other.meaning.gist
        return self._hashes(one) != self._hashes(other)

    def _hashes(self, skill: Original) -> dict[str, str]:
        folder, name = os.path.split(os.path.dirname(skill.path))
        return hashes(SkillFolders(folder, [name], self._world.change.environment, []).files(name))

    def _conflict(self, one: Original, other: Original) -> Original:
        problem = f"the {NOUNS[one.key.kind]} `{one.key.name}` differs from {other.held.item.place}"
        self._notes.append(conflict(problem, one.held.item.place))
        return one.refused(IN_CONFLICT, is_in_doubt=True)


def conflict(problem: str, place: Place) -> Diagnostic:
    help = "delete one of them; or if both are meant, name one under `skip` in skillyard.toml"
    return Diagnostic("originals_differ", "error", problem, *place, help)


def _why_unusable(held: Held) -> Cause | None:
    item = held.item
    if item.offer.lost == "dropped":
        cause = item.offer.cause or Cause("its file is faulty")
        return cause._replace(reason=f"its own host drops it: {cause.reason}")
    if isinstance(item.record, Agent) and item.record.mode == "primary":
        return Cause("it is a primary agent, and only subagents are carried")
    if item.kind == "skill" and os.path.basename(held.path) != SKILL_FILE:
        return Cause("it is a single file", help=f"move it to a folder of its own, as {SKILL_FILE}")
    return None


def _is_rival(original: Original) -> bool:
    """One that is off or broken competes with none."""
    return not (original.held.is_switched_off or _why_unusable(original.held))


def _strictest(originals: Sequence[Original]) -> Original | None:
    return next((each for each in originals if not any(_loosens(each, originals))), None)


def _loosens(one: Original, others: Sequence[Original]) -> Iterator[str | None]:
    assert one.meaning
    for other in others:
        assert other.meaning
        yield lost_restriction(one.meaning, other.meaning)
