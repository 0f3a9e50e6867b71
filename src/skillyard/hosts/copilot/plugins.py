"""Copilot CLI's plugins: those that it has copied, and those that it reads in a marketplace."""

import os
from collections.abc import Iterator
from functools import reduce
from typing import TYPE_CHECKING, NamedTuple

from skillyard.errors import NOWHERE, FileError, Place
from skillyard.formats.tree import Map, overlaid
from skillyard.hosts.copilot import layout
from skillyard.hosts.copilot.json_files import first_file, read_strict
from skillyard.hosts.copilot.manifest import Manifest
from skillyard.hosts.copilot.marketplace import first_fault
from skillyard.hosts.copilot.trust import DISTRUST
from skillyard.hosts.shared.items import Declarations
from skillyard.records.offers import Cause, Offer
from skillyard.records.scope import Scope, scope_of
from skillyard.system.environment import Environment

if TYPE_CHECKING:
    from skillyard.hosts.copilot.config import Config

_NO_CHECKOUT = Cause("a project chooses plugins only in a git checkout", help="run `git init`")
_MARKETPLACE_FOLDERS = ("", ".plugin", ".github/plugin", ".claude-plugin")


class Bundle(NamedTuple):
    """A plugin. `marketplace` is empty for one that was installed by its own address."""

    name: str
    marketplace: str
    manifest: Manifest
    project_folder: str | None
    offer: Offer
    scope: Scope = "user"
    enabled_by: Place = NOWHERE

    @property
    def id(self) -> str:
        return f"{self.name}@{self.marketplace}" if self.marketplace else self.name

    @property
    def folder(self) -> str:
        return self.manifest.folder

    @property
    def is_on(self) -> bool:
        return self.offer.effect != "deny"

    def declarations(self, environment: Environment) -> Declarations:
        return Declarations(environment, self.project_folder, self.id, self.folder)


def find_plugins(config: "Config") -> list[Bundle]:
    finder = _Finder(config)
    found: dict[str, Bundle] = {}
    for bundle in (*finder.copied(), *finder.live()):
        found[bundle.id] = bundle
    finder.note_missing(found)
    return list(found.values())


class _Finder:
    def __init__(self, config: "Config") -> None:
        self._config = config
        self._reader = config.reader
        self._environment = config.environment
        cause = DISTRUST if config.environment.worktree else _NO_CHECKOUT
        self._held_back = Offer.off(cause)
        is_let_in = cause is DISTRUST and config.trust.covers(config.environment.cwd)
        in_force = config.in_force(with_projects=is_let_in)
        self._switches = _merged(in_force, "enabledPlugins")
        self._known = _merged(in_force, "extraKnownMarketplaces")
        # What a project asks for is there before the host trusts it, when one reviews it.
        everything = config.in_force(with_projects=True)
        self._asked = _merged(everything, "enabledPlugins")
        self._marketplaces = overlaid(_merged(everything, "extraKnownMarketplaces"), self._known)

    def copied(self) -> Iterator[Bundle]:
        for entry, place in self._config.state.listed("installedPlugins"):
            match entry:
                case {"name": str(name), "marketplace": str(market), "cache_path": str(path)} if (
                    name
                ):
                    bundle = self._bundle(name, market, path, None, Map())
                    if not market:
                        bundle = _switched_in_place(bundle, entry)
                    if not self._environment.files.is_folder(bundle.folder):
                        help = f"run `copilot plugin install {bundle.id}`"
                        cause = Cause(f"its folder {bundle.folder} is gone", place, help)
                        bundle = bundle._replace(offer=Offer.dropped(cause))
                    yield bundle

    def live(self) -> Iterator[Bundle]:
        for market, settings, place in self._marketplaces.entries():
            match settings.get("source"):
                case {"source": "directory", "path": str(path)}:
                    folder = layout.literal_path(path, self._config.top)
                    owner = self._reader.project_folder(place)
                    owner = owner or self._environment.project_folder_of(folder, path)
                    for bundle in self._in_marketplace(market, folder, owner):
                        if market not in self._known:
                            bundle = bundle._replace(offer=self._held_back)
                        yield bundle

    def note_missing(self, found: dict[str, Bundle]) -> None:
        for id, is_on, place in self._switches.entries():
            if is_on and id not in found:
                problem = f"the plugin `{id}` is not installed; the host may fetch it as it starts"
                help = f"run `copilot plugin install {id}`"
                self._reader.note("not_evaluated", "info", problem, place, help)

    def _in_marketplace(self, market: str, folder: str, owner: str | None) -> Iterator[Bundle]:
        names = [f"{holder}/marketplace.json".lstrip("/") for holder in _MARKETPLACE_FOLDERS]
        path = first_file(self._reader, folder, names)
        if path is None:
            return
        try:
            listing = read_strict(self._reader, path, owner, needs_utf8=True)
        except FileError as error:
            self._reader.report(error, "the host finds no plugin in this marketplace")
            return
        root = listing.section("metadata").get("pluginRoot")
        base = os.path.join(folder, root) if isinstance(root, str) else folder
        fault = first_fault(listing, path)
        for entry, _ in listing.listed("plugins"):
            match entry:
                case {"name": str(name), "source": str(source)} if name:
                    if f"{name}@{market}" in self._asked:
                        plugin_folder = layout.literal_path(source, base)
                        bundle = self._bundle(name, market, plugin_folder, owner, entry)
                        yield _cancelled(bundle, fault) if fault and bundle.is_on else bundle

    def _bundle(
        self, name: str, market: str, folder: str, owner: str | None, listed: Map
    ) -> Bundle:
        id = f"{name}@{market}"
        place = self._switches.place(id)
        if self._switches.get(id):
            offer = Offer()
        elif id in self._switches:
            offer = Offer.off(Cause("`enabledPlugins` switches it off", place))
        elif self._asked.get(id):
            offer = self._held_back
        else:
            offer = Offer.off(Cause("`enabledPlugins` does not switch it on"))
        manifest = Manifest(self._reader, os.path.normpath(folder), owner, listed)
        scope = scope_of(owner or self._reader.project_folder(place))
        return Bundle(
            name,
            market,
            manifest,
            owner,
            offer,
            scope,
            place if self._switches.get(id) else NOWHERE,
        )


def _merged(layers: list[Map], key: str) -> Map:
    """The entries of an object, each from the strongest file that has it."""
    return reduce(overlaid, (settings.section(key) for settings in layers), Map())


def _cancelled(bundle: Bundle, fault: FileError) -> Bundle:
    cause = Cause(
        f"a fault cancels its whole marketplace: {fault.message}", fault.place, fault.help
    )
    return bundle._replace(offer=Offer.dropped(cause))


def _switched_in_place(bundle: Bundle, entry: Map) -> Bundle:
    """No setting reaches a plugin without a marketplace. Its own entry says whether it is on."""
    place = entry.place("enabled")
    if entry.get("enabled") is True:
        return bundle._replace(offer=Offer(), enabled_by=place)
    help = f"run `copilot plugin enable {bundle.name}`"
    return bundle._replace(offer=Offer.off(Cause("the host has it switched off", place, help)))
