"""One source that items are being taken from, for the choosers of each sort."""

import posixpath
from collections.abc import Sequence
from functools import cached_property

from skillyard.core.host import Host
from skillyard.core.lock_keys import Key, require_safe_keys
from skillyard.errors import SkillyardError, UsageError
from skillyard.features.share.building import Builder, Wanted
from skillyard.features.share.discovery import Item, Source, is_dotted
from skillyard.features.share.fetching import Opened
from skillyard.features.share.imports import CODE_SORTS, imported_by, read_by
from skillyard.features.share.installation import Installation
from skillyard.features.share.obstacles import Obstacle, Obstacles
from skillyard.features.share.offer import Offer, Wishes
from skillyard.features.share.parts import Parts
from skillyard.features.share.records import Left
from skillyard.features.share.sources import source_name
from skillyard.features.share.trees import is_inside
from skillyard.hosts.folders import readers_of
from skillyard.records.skills import SKILL_FILE


class Taking:
    def __init__(self, work: Installation, offer: Offer, opened: Opened, wishes: Wishes) -> None:
        assert opened.tree
        self.work = work
        self.offer = offer
        self.opened = opened
        self.wishes = wishes
        self.tree = opened.tree
        self._readers: dict[str | None, list[Host]] = {}
        self._enter_submodules()
        self.source = Source(opened.tree, opened.origin.folder, source_name(opened.origin))
        self._stored = work.fetcher.as_stored(opened.origin.location)
        entries = work.installed.entries.items()
        own = {key: entry for key, entry in entries if entry.source == self._stored}
        # What the skill in each of the source's folders is called here, where that differs.
        self.names = {entry.path: Key.of(key).name for key, entry in own.items() if entry.name}
        self.builder = Builder(self.source, work.installed.shelves, self.names)

    def take(self, wanted: Sequence[Wanted], *, is_asked: bool = True) -> list[Item]:
        require_safe_keys({each.key: ["file"] for each in wanted})
        items = [item for item in self.builder.build(wanted) if item.files]
        self._offer_all(items, is_asked=is_asked)
        return items

    def take_sound(
        self, wanted: Sequence[Wanted], *, is_asked: bool = True, is_picked: bool = False
    ) -> dict[str, Obstacle]:
        """Take those that nothing stands in the way of. Gives what keeps each other one back."""
        found = {}
        items: list[Item] = []
        self.tree.sound_bundles([each.path for each in wanted])  # Reads them all in one go.
        for each in wanted:
            try:
                require_safe_keys({each.key: ["file"]})
                items += (item for item in self.builder.build([each]) if item.files)
            except SkillyardError as error:
                found[each.key] = Obstacle(str(error), "ask its author to mend that")
        found |= Obstacles(self.work, self.source, self._stored, is_picked=is_picked).of(items)
        self._offer_all([item for item in items if item.key not in found], is_asked=is_asked)
        return found

    def bring_needs(self, key: str) -> None:
        """Take the files and packages without which this part would be dead."""
        parts = Key.of(key)
        version = self.offer.versions[key]
        shelves = self.work.installed.shelves[parts.host]
        if parts.sort in CODE_SORTS and not parts.is_plugin:
            wanted = imported_by(parts, version.entry.path, self.tree, shelves)
            wanted += self._packages
        elif parts.sort in ("agents", "commands") and not self.work.options.globally:
            wanted = read_by(version.files, self.source, shelves)
        else:
            return
        self.offer.needs[key] = [each.key for each in wanted]
        self.take([each for each in wanted if each.key not in self.offer.versions], is_asked=False)

    @cached_property
    def parts(self) -> Parts:
        return Parts(self.source, self.work.installed.shelves)

    @cached_property
    def _packages(self) -> list[Wanted]:
        # At the top of a program, the manifest is that program's.
        own = [
            p for p in self.parts.all if not self.source.purpose or self.source.is_hidden(p.path)
        ]
        wanted = [Wanted(str(key), path) for key, path in own if key.sort == "packages"]
        obstacles = self.take_sound(wanted, is_asked=False)
        for each in wanted:
            if obstacle := obstacles.get(each.key):
                self.leave(each.key, each.path, obstacle.reason, obstacle.help)
        return [each for each in wanted if each.key not in obstacles]

    def _offer_all(self, items: Sequence[Item], *, is_asked: bool) -> None:
        known = set(self.offer.asked)
        for item in items:
            self.offer.versions[item.key] = self.work.fetcher.pin(self.opened, item)
            if is_asked and item.key not in known:
                self.offer.asked.append(item.key)
            if self._displaces(item):
                self.offer.displacing.add(item.key)
            if item.key in self.builder.needs:
                self.work.needs[item.key] = self.builder.needs[item.key]

    def _displaces(self, item: Item) -> bool:
        """Whether another skill of this source has its name here, as opposed to another build."""
        old = self.work.installed.entries.get(item.key)
        if old is None or old.path == item.path or Key.of(item.key).sort != "skills":
            return False
        builds = {build.top: build for build in self.source.builds}
        if old.path in builds and item.path in builds:
            return not builds[old.path].is_build_of(builds[item.path])
        is_still_there = self.tree.exists(posixpath.join(old.path, SKILL_FILE))
        return is_still_there and not (is_dotted(old.path) or is_dotted(item.path))

    def leave(self, name: str, path: str, reason: str, help: str | None = None) -> None:
        self.work.left.append(Left(name, path, reason, help))

    def new_name(self, count: int) -> str | None:
        """The name that was asked for, if `count` items make it plain which one gets it."""
        if self.wishes.name and count > 1:
            help = "name that one with --skill or --pick"
            raise UsageError(f"--as is for one item, and this takes {count}", help=help)
        return self.wishes.name

    def readers(self, host: str | None) -> list[Host]:
        """The hosts in use that read the shelves which a lock's key names by `host`."""
        if host not in self._readers:
            environment = self.work.workspace.environment
            self._readers[host] = readers_of(host, self.work.hosts, environment)
        return self._readers[host]

    def _enter_submodules(self) -> None:
        """Those that may hold the skills that are looked for. Any other may be large."""
        tree = self.tree
        folder = self.opened.origin.folder
        if not tree.submodules:
            return
        has_skills = any(path.endswith(SKILL_FILE) for path in tree.paths_at(folder))
        for path in list(tree.submodules):
            is_likely = is_inside(path, folder) and ("skill" in path.lower() or not has_skills)
            if is_likely or is_inside(folder, path):
                tree.enter(path)
        # A link often stands for a skill that another repository holds.
        for path in tree.paths_at(folder):
            if tree.leaves[path].link and "skill" in path.lower():
                tree.fault_at(path)
