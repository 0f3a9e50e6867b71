"""One source that items are being taken from, for the choosers of each sort."""

from collections.abc import Sequence

from skillyard.core.host import Host
from skillyard.core.lock_keys import require_safe_keys
from skillyard.errors import UsageError
from skillyard.features.share.building import Builder, Wanted
from skillyard.features.share.discovery import Item, Source
from skillyard.features.share.fetching import Opened
from skillyard.features.share.installation import Installation
from skillyard.features.share.offer import Offer, Wishes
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
        stored = work.fetcher.as_stored(opened.origin.location)
        own = {key: e for key, e in work.installed.entries.items() if e.source == stored}
        # What each of the source's skills is called here, where that differs.
        self.names = {
            entry.name: key for key, entry in own.items() if entry.name and "/" not in key
        }
        self.builder = Builder(self.source, work.installed.shelves, self.names)

    def take(self, wanted: Sequence[Wanted], *, is_asked: bool = True) -> list[Item]:
        require_safe_keys({each.key: ["file"] for each in wanted})
        items = [item for item in self.builder.build(wanted) if item.files]
        for item in items:
            self.offer.versions[item.key] = self.work.fetcher.pin(self.opened, item)
        if is_asked:
            self.offer.asked += (item.key for item in items if item.key not in self.offer.asked)
        self.work.needs |= self.builder.needs
        return items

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
