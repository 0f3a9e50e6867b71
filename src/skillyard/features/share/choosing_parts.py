"""Which parts of a set-up `add` takes, for which host, and why any other stays behind."""

import json
import posixpath
import re
from collections.abc import Collection, Sequence
from functools import cached_property

from skillyard.core.lock_keys import VALUE, Key
from skillyard.errors import NotFoundError, SkillyardError, UsageError, did_you_mean
from skillyard.features.share.building import Wanted
from skillyard.features.share.imports import CODE_SORTS, imported_by
from skillyard.features.share.parts import Part, Parts
from skillyard.features.share.references import joined
from skillyard.features.share.taking import Taking
from skillyard.features.share.trying import Trials, trials_for
from skillyard.features.share.value_slot import Value, as_files, route_of
from skillyard.formats import wildcard
from skillyard.hosts import LOCK_HOST

_PICK = "add it with --pick NAME, or several with a pattern such as 'agents/*'"
# What stands in the way of a part, and what to do about it.
_Obstacle = tuple[str, str | None]


class PartChooser:
    def __init__(self, taking: Taking) -> None:
        self._taking = taking
        self._work = taking.work
        self._installed = taking.work.installed
        self._source = taking.source

    @cached_property
    def _parts(self) -> Parts:
        return Parts(self._source, self._installed.shelves)

    @cached_property
    def _offered(self) -> list[Part]:
        """A package comes only with the code that may import it."""
        return [part for part in self._parts.all if part.key.sort != "packages"]

    def take_usual(self) -> None:
        own_use = self._own_use()
        if own_use:
            reason = f"the source is {own_use}, and this may be for its own use"
            for name, path in {part.key.without_host: part.path for part in self._offered}.items():
                self._taking.leave(name, path, reason, _PICK)
            return
        obstacles = self._take(self._offered, is_picked=False)
        for part, obstacle in obstacles.items():
            self._taking.leave(part.key.without_host, part.path, *obstacle)
        self._work.left += self._parts.unread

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
        hosts = at_home or self._parts.hosts_for(path, hosts)
        self._take_all([Part(key._replace(host=host), path) for host in hosts])

    def _take_all(self, parts: Sequence[Part]) -> None:
        count = len(self._taking.offer.asked)
        obstacles = self._take(parts, is_picked=True)
        for part, (reason, help) in obstacles.items():
            if len(self._taking.offer.asked) == count:
                message = f"`{part.key.without_host}` cannot be added: {reason}"
                raise NotFoundError(message, code="unsupported", help=help)
            self._taking.leave(part.key.without_host, part.path, reason, help)

    def _take(self, parts: Sequence[Part], *, is_picked: bool) -> dict[Part, _Obstacle]:
        """Gives what keeps each of the others back, unless another host got that very file."""
        count = len({part.key.without_host for part in parts})
        new_name = self._taking.new_name(count + len(self._taking.offer.asked)) if parts else None
        obstacles: dict[Part, _Obstacle] = {}
        wanted: dict[Part, Wanted] = {}
        for part in parts:
            if obstacle := self._obstacle(part, is_picked=is_picked):
                obstacles[part] = obstacle
            else:
                wanted[part] = _renamed(part, new_name)
        obstacles |= self._unloadable(wanted)
        taken = [part for part in wanted if part not in obstacles]
        self._taking.take([each for part in taken for each in self._for_each_file(wanted[part])])
        for part in taken:
            if part.key.sort in CODE_SORTS:
                self._bring_imports(part)
        served = {(part.path, part.key.without_host) for part in taken}
        unserved = {(p.path, p.key.without_host): p for p in sorted(obstacles, key=self._is_read)}
        return {part: obstacles[part] for same, part in unserved.items() if same not in served}

    def _obstacle(self, part: Part, *, is_picked: bool) -> _Obstacle | None:
        key = part.key
        if not self._is_read(part):
            return "it is written for another host", f"add it with --host {key.host or LOCK_HOST}"
        if fault := self._taking.tree.fault_at(part.path):
            return fault.message, "ask its author to mend that"
        try:
            if key.sort in CODE_SORTS:
                imported_by(key, part.path, self._taking.tree, self._installed.shelves[key.host])
            return self._value_obstacle(part, is_picked=is_picked) if key.is_value else None
        except SkillyardError as error:
            return error.message, error.help

    def _is_read(self, part: Part) -> bool:
        return part.key.sort == "instructions" or bool(self._taking.readers(part.key.host))

    def _value_obstacle(self, part: Part, *, is_picked: bool) -> _Obstacle | None:
        key = part.key
        slot = self._installed.slot(str(key))
        assert isinstance(slot, Value)
        if slot.read([VALUE]) and not self._installed.is_ours(str(key)):
            return "your config has its own entry for this", "delete yours to take the source's"
        if needed := self._local_file(part):
            return f"it runs `{needed}`, which lies in its source", "set it up by hand"
        trials = trials_for(self._work, key.host)
        texts = {slot.path: slot.text_with(as_files(json.loads(part.value))[VALUE])}
        if reason := trials.faults(texts).get(slot.path):
            return reason, "ask its author to mend that"
        shelf = self._installed.shelves[key.host].values[key.sort]
        if is_picked or shelf.effect_of is None:
            return None
        route = route_of(shelf, key.name)
        help = "if you want it, add it with --pick NAME"
        if shelf.effect_of(route, json.loads(part.value)) == "allow":
            return "this rule allows something, and only rules that tighten are taken", help
        action = route[0]
        pattern = route[1] if len(route) > 1 else "*"
        if not shelf.has_lists and (rule := trials.loosening(texts, action, pattern)):
            return f"this rule would soften {rule}", help
        return None

    def _local_file(self, part: Part) -> str | None:
        """A file of the source that a server's command or a package's version names."""
        words = re.findall(r"[\w./-]*[./][\w./-]+", part.value)
        folders = (self._source.folder, posixpath.dirname(part.path))
        paths = (joined(folder, word) for word in words for folder in folders)
        is_local = (path for path in paths if path and self._taking.tree.exists(path))
        return None if part.key.sort == "rules" else next(is_local, None)

    def _unloadable(self, wanted: dict[Part, Wanted]) -> dict[Part, _Obstacle]:
        found: dict[Part, _Obstacle] = {}
        for host in self._installed.shelves:
            parts = [
                p for p in wanted if p.key.host == host and p.key.sort in ("agents", "commands")
            ]
            items = self._taking.builder.build([wanted[part] for part in parts])
            paths = [self._installed.path(item.key) for item in items]
            datas = (b"".join(file.data for file in item.files.values()) for item in items)
            texts = dict(
                zip(paths, (data.decode(errors="surrogateescape") for data in datas), strict=True)
            )
            reasons = trials_for(self._work, host).faults(texts) if texts else {}
            for part, path in zip(parts, paths, strict=True):
                if path in reasons:
                    found[part] = reasons[path], None
        return found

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

    def _bring_imports(self, part: Part) -> None:
        key = part.key
        files = imported_by(key, part.path, self._taking.tree, self._installed.shelves[key.host])
        wanted = [*files, *self._packages]
        offer = self._taking.offer
        self._taking.take(
            [each for each in wanted if each.key not in offer.versions], is_asked=False
        )
        offer.needs[str(key)] = [each.key for each in wanted]

    @cached_property
    def _packages(self) -> list[Wanted]:
        wanted = []
        for part in self._parts.all:
            # At the top of a program, the manifest is that program's.
            is_own = self._source.purpose and not self._source.is_hidden(part.path)
            if part.key.sort != "packages" or is_own:
                continue
            if obstacle := self._obstacle(part, is_picked=False):
                self._taking.leave(part.key.without_host, part.path, *obstacle)
            else:
                wanted.append(Wanted(str(part.key), part.path))
        return wanted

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
