"""Which parts of a set-up `add` takes, for which host, and why any other stays behind."""

import posixpath
import re
from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import chain

from skillyard.core.lock_keys import Key
from skillyard.errors import NotFoundError, UsageError, did_you_mean
from skillyard.features.share.building import Wanted
from skillyard.features.share.obstacles import Obstacle
from skillyard.features.share.parts import Part
from skillyard.features.share.taking import Taking
from skillyard.features.share.trying import Trials
from skillyard.formats import wildcard
from skillyard.hosts import LOCK_HOST

_PICK = "add it with --pick NAME, which may be a pattern"


class PartChooser:
    def __init__(self, taking: Taking) -> None:
        self._taking = taking
        self._work = taking.work
        self._installed = taking.work.installed
        self._source = taking.source

    @cached_property
    def _offered(self) -> list[Part]:
        """A package comes only with the code that may import it."""
        return [part for part in self._taking.parts.all if part.key.sort != "packages"]

    def take_usual(self) -> None:
        own_use = self._own_use()
        if own_use:
            reason = f"the source is {own_use}, and this may be for its own use"
            for name, path in {part.key.without_host: part.path for part in self._offered}.items():
                self._taking.leave(name, path, reason, _PICK)
            return
        obstacles = self._take(self._offered, is_picked=False)
        for part, obstacle in obstacles.items():
            self._taking.leave(part.key.without_host, part.path, obstacle.reason, obstacle.help)
        self._work.left += self._taking.parts.unread

    def take_picked(self, patterns: Collection[str]) -> None:
        picked: list[Part] = []
        for pattern in patterns:
            matching = [part for part in self._offered if _matches(pattern, part.key)]
            if not matching:
                names = [part.key.without_host for part in self._offered]
                help = did_you_mean(pattern, names) or "--dry-run shows what it has"
                raise NotFoundError(f"the source has no part `{pattern}`", help=help)
            picked += matching
        self._take_all(list({part.key: part for part in picked}.values()))

    def take_file(self, key: Key, path: str) -> None:
        shelves = self._installed.shelves.items()
        inside = f"{key.sort}/{key.name}"
        fitting = {host: own for host, own in shelves if key.sort in own.files}
        hosts = [
            host for host, own in fitting.items() if re.fullmatch(own.files[key.sort].form, inside)
        ]
        place = f"/{self._taking.opened.origin.location}/{path}".replace("\\", "/")
        at_home = [host for host in hosts if f"/{fitting[host].home}/{key.sort[:-1]}" in place]
        hosts = at_home or self._taking.parts.hosts_for(path, hosts)
        self._take_all([Part(key._replace(host=host), path) for host in hosts])

    def _take_all(self, parts: Sequence[Part]) -> None:
        count = len(self._taking.offer.asked)
        obstacles = self._take(parts, is_picked=True)
        for part, (reason, help, _) in obstacles.items():
            if len(self._taking.offer.asked) == count:
                message = f"`{part.key.without_host}` cannot be added: {reason}"
                raise NotFoundError(message, code="unsupported", help=help)
            self._taking.leave(part.key.without_host, part.path, reason, help)

    def _take(self, parts: Sequence[Part], *, is_picked: bool) -> dict[Part, Obstacle]:
        """Gives what keeps each of the others back, unless another host got that very file."""
        taking = self._taking
        count = len({part.key.without_host for part in parts}) + len(taking.offer.asked)
        new_name = taking.new_name(count) if parts else None
        wanted = {p: self._for_each_file(_renamed(p, new_name)) for p in parts if self._is_read(p)}
        found = taking.take_sound(list(chain(*wanted.values())), is_picked=is_picked)
        served = set()
        obstacles = {}
        # A part that a host in use would read has the better reason, so it comes last.
        for part in sorted(parts, key=self._is_read):
            same = (part.path, part.key.without_host)
            help = f"add it with --host {part.key.host or LOCK_HOST}"
            obstacles[same] = part, Obstacle("it is written for another host", help)
            for each in wanted.get(part, ()):
                if each.key in taking.offer.versions:
                    taking.bring_needs(each.key)
                    served.add(same)
                else:
                    obstacles[same] = part, found.get(each.key, Obstacle("it is empty"))
        return dict(left for same, left in obstacles.items() if same not in served)

    def _is_read(self, part: Part) -> bool:
        return part.key.sort == "instructions" or bool(self._taking.readers(part.key.host))

    def _for_each_file(self, wanted: Wanted) -> list[Wanted]:
        """Instructions go in the file that most hosts read, and in the own file of any other."""
        key = Key.of(wanted.key)
        shared = self._installed.instructions_file(None)
        if key.sort != "instructions" or shared is None:
            return [wanted]
        unreached = Trials(self._work.change, self._work.hosts).unreached_by(shared)
        own = [host.id for host in unreached if self._installed.instructions_file(host.id)]
        hosts = own if len(own) == len(self._work.hosts) else [None, *own]
        return [wanted._replace(key=str(key._replace(host=host))) for host in hosts]

    def _own_use(self) -> str | None:
        """A set-up keeps its skills in a host's dot folder. A collection has them in the open."""
        has_only_instructions = [part.key.sort for part in self._offered] == ["instructions"]
        is_open = not all(self._source.is_hidden(build.top) for build in self._source.builds)
        is_collection = has_only_instructions and is_open
        return self._source.purpose or ("a collection of skills" if is_collection else None)


def _matches(pattern: str, key: Key) -> bool:
    return any(wildcard.matches(pattern, name) for name in (str(key), key.without_host))


def _renamed(part: Part, name: str | None) -> Wanted:
    key = part.key
    if name is None:
        return Wanted(str(key), part.path)
    if key.sort not in ("agents", "commands"):
        raise UsageError("--as is for a skill, an agent or a command")
    _, ending = posixpath.splitext(key.name)
    return Wanted(str(key._replace(name=name.removesuffix(ending) + ending)), part.path, key.name)
