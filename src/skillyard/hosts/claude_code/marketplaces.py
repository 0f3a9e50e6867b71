"""The plugins that come from marketplaces: which are enabled, and where their files are."""

import os
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from skillyard.errors import NOWHERE, FileError, Place
from skillyard.hosts.claude_code.config import Config
from skillyard.hosts.claude_code.layout import MANIFEST_FOLDER
from skillyard.hosts.claude_code.manifest import (
    COMPONENTS,
    ENTRY,
    Bundle,
    as_list,
    first_fault,
    read_json,
    with_manifest,
)
from skillyard.hosts.shared.lenient_json import as_object
from skillyard.records.offers import Cause, Offer
from skillyard.system.paths import is_within

# These stand where a marketplace's name would, for plugins that come from none.
_NOT_MARKETPLACES = ("builtin", "inline", "skills-dir", "synced")
_READ_IN_PLACE = ("directory", "file")
_MOST_RENAMES = 100
SWITCHED_OFF = "`enabledPlugins` switches it off"
UNTRUSTED = "it comes with the project, which Claude Code does not trust yet"


class Marketplace(NamedTuple):
    """`lack` says why the host has no entries from it."""

    lack: Cause | None = None
    folder: str = ""
    path: str | None = None
    content: Mapping[str, Any] = {}
    entries: Mapping[str, dict[str, Any]] = {}
    is_read_in_place: bool = False
    project_folder: str | None = None

    def current_name(self, name: str) -> str:
        """A plugin's name after the marketplace's `renames`, which may form a chain."""
        renames = as_object(self.content.get("renames"))
        for _ in range(_MOST_RENAMES):
            if name in self.entries or not isinstance(renames.get(name), str):
                break
            name = renames[name]
        return name

    def source_folder(self, source: str) -> str:
        base = as_object(self.content.get("metadata")).get("pluginRoot")
        if isinstance(base, str) and not source.startswith("."):
            source = os.path.join(base, source)
        return os.path.normpath(os.path.join(self.folder, source))


class Marketplaces:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._reader = config.reader
        self._environment = config.layout.environment
        self._switches = config.settings.section("enabledPlugins")
        self._folder = config.plugins_folder
        self._known = self._state("known_marketplaces.json")
        self._installed = as_object(self._state("installed_plugins.json").get("plugins"))
        self._marketplaces: dict[str, Marketplace] = {}

    def bundles(self) -> Iterator[Bundle]:
        """In the order of `enabledPlugins`, and then those that are only installed."""
        seen = set()
        for key in [*self._switches, *self._installed]:
            name, _, marketplace = key.rpartition("@")
            if not name or marketplace in _NOT_MARKETPLACES:
                continue
            id = f"{self._marketplace(marketplace).current_name(name)}@{marketplace}"
            if id not in seen:
                seen.add(id)
                yield self._bundle(id, id if id in self._switches else key)

    def _bundle(self, id: str, key: str) -> Bundle:
        """`key` is what the settings call it, which differs after a rename."""
        row = self._row(id) or self._row(key)
        place = self._switches.place(key)
        version = row.get("version")
        if not isinstance(version, str) or version == "unknown":
            version = None
        bundle = Bundle(id, self._scope(key, row), place, self._switch(key, row), version=version)
        marketplace = self._marketplace(bundle.marketplace)
        if marketplace.lack:
            lack = marketplace.lack
            return bundle.dropped(lack.reason, lack.help, lack.place if lack.place.path else None)
        entry = marketplace.entries.get(bundle.name)
        if entry is None:
            reason = f"the marketplace `{bundle.marketplace}` does not list it"
            return bundle.dropped(reason, "update the marketplace, or delete this entry")
        if fault := first_fault(entry, ENTRY, marketplace.path or ""):
            reason = f"its marketplace's entry is refused, since {fault.message}"
            return bundle.dropped(reason, fault.help, fault.place)
        bundle = bundle._replace(entry=entry, entry_path=marketplace.path)
        return self._located(bundle, marketplace, row)

    def _switch(self, key: str, row: dict[str, Any]) -> Offer:
        value = self._switches.get(key)
        if value is True:
            return Offer()
        if key in self._switches:
            reason = SWITCHED_OFF if value is False else "its `enabledPlugins` entry is not `true`"
            return Offer.off(Cause(reason, self._switches.place(key)))
        where = f" for {row['projectPath']}" if row.get("projectPath") else ""
        reason = f"it is installed{where}, but no settings that are read here enable it"
        return Offer.off(Cause(reason, NOWHERE, f"run `claude plugin enable {key}`"))

    def _scope(self, key: str, row: dict[str, Any]) -> str:
        """The widest scope that enables it, or else the one in which it is installed."""
        layers = self._config.layers
        named = [layer for layer in layers if key in layer.settings.get("enabledPlugins", ())]
        for layer in named:
            if layer.settings["enabledPlugins"][key] is True:
                return layer.scope
        return str(row.get("scope") or (named[0].scope if named else "user"))

    def _row(self, id: str) -> dict[str, Any]:
        """The record of its installation: this project's, else the user's, else any."""
        rows = [row for row in as_list(self._installed.get(id)) if isinstance(row, dict)]
        return min(rows, key=lambda r: (not self._applies(r), "projectPath" not in r), default={})

    def _applies(self, row: dict[str, Any]) -> bool:
        """What is installed for a checkout is installed for its subfolders and worktrees too."""
        folder = row.get("projectPath")
        if folder is None:
            return True
        tops = (self._environment.project, self._config.layout.top)
        return any(is_within(str(folder), top) for top in tops)

    def _located(self, bundle: Bundle, marketplace: Marketplace, row: dict[str, Any]) -> Bundle:
        """A plugin in a marketplace's own folder is read there. Any other is read from its copy."""
        source = bundle.entry["source"]
        original = marketplace.source_folder(source) if isinstance(source, str) else None
        if original and not is_within(original, marketplace.folder):
            reason = "its `source` lies outside the marketplace's folder"
            return bundle.dropped(reason, "move the plugin there", Place(marketplace.path))
        bundle = bundle._replace(is_whole_marketplace=original == marketplace.folder)
        if original and marketplace.is_read_in_place:
            return self._at_original(bundle, marketplace, original)
        if bundle.scope == "project" and not (row and self._applies(row)):
            help = f"run `claude plugin install {bundle.id} --scope project`"
            return bundle.dropped("the project enables it, but it is not installed here", help)
        copy = row.get("installPath")
        if isinstance(copy, str) and self._reader.exists(copy):
            entry = _as_installed(bundle.entry, as_object(row.get("entryDeclarations")))
            bundle = bundle._replace(folder=os.path.normpath(copy), entry=entry)
            return with_manifest(bundle, self._reader)
        if (row or not original) and not self._is_users_own(bundle.marketplace):
            reason = f"its copy at {copy} is missing" if copy else "it is not installed"
            return bundle.dropped(reason, f"run `claude plugin install {bundle.id}`")
        if original:
            return self._at_original(bundle, marketplace, original)
        return _to_be_downloaded(bundle)

    def _at_original(self, bundle: Bundle, marketplace: Marketplace, folder: str) -> Bundle:
        if not self._reader.exists(folder):
            help = "correct its `source` in the marketplace"
            return bundle.dropped(f"its folder {folder} is missing", help)
        project_folder = marketplace.project_folder
        if self._environment.leaves(project_folder, folder):
            self._reader.quoting.named_by_project(folder)
        bundle = bundle._replace(folder=folder, project_folder=project_folder, version=None)
        if bundle.is_on and self._awaits_trust(bundle.marketplace):
            bundle = bundle._replace(offer=Offer.off(Cause(UNTRUSTED)))
        return with_manifest(bundle, self._reader)

    def _is_users_own(self, name: str) -> bool:
        """The host fetches a missing copy only from a marketplace that such settings declare."""
        own = (layer.settings for layer in self._config.layers if not layer.project_folder)
        return any(name in settings.section("extraKnownMarketplaces") for settings in own)

    def _awaits_trust(self, name: str) -> bool:
        declaring = self._declaring_folder(name)
        return name not in self._known and bool(declaring) and not self._config.layout.is_trusted

    def _declaring_folder(self, name: str) -> str | None:
        place = self._config.settings.section("extraKnownMarketplaces").place(name)
        return self._reader.project_folder(place)

    def _marketplace(self, name: str) -> Marketplace:
        if name not in self._marketplaces:
            self._marketplaces[name] = self._find(name)
        return self._marketplaces[name]

    def _find(self, name: str) -> Marketplace:
        extra = self._config.settings.section("extraKnownMarketplaces")
        record = as_object(self._known.get(name) or extra.get(name))
        source = as_object(record.get("source"))
        is_local = source.get("source") in _READ_IN_PLACE
        location = source.get("path") if is_local else record.get("installLocation")
        if not record:
            help = "add it with `claude plugin marketplace add`, or delete this entry"
            return Marketplace(Cause(f"the marketplace `{name}` is not known", NOWHERE, help))
        if not isinstance(location, str):
            reason = f"the marketplace `{name}` has not been downloaded yet"
            return Marketplace(Cause(reason, extra.place(name), "start Claude Code here once"))
        marketplace = self._read(name, self._environment.resolve(location))
        if not is_local:
            return marketplace
        naming = None if name in self._known else self._declaring_folder(name)
        project_folder = naming or self._environment.project_folder_of(marketplace.folder or "/")
        return marketplace._replace(is_read_in_place=True, project_folder=project_folder)

    def _read(self, name: str, location: str) -> Marketplace:
        folder = location
        path = os.path.join(location, MANIFEST_FOLDER, "marketplace.json")
        if self._environment.files.is_file(location):
            folder = os.path.dirname(location).removesuffix(os.sep + MANIFEST_FOLDER)
            path = location
        try:
            content = read_json(self._reader, path)
        except FileError as error:
            reason = f"the marketplace `{name}` is refused, since {error.message}"
            return Marketplace(Cause(reason, error.place, error.help))
        if content is None:
            help = f"run `claude plugin marketplace update {name}`"
            return Marketplace(Cause(f"its marketplace's file {path} is missing", NOWHERE, help))
        listed = map(as_object, as_list(as_object(content).get("plugins")))
        entries = {str(entry.get("name")): entry for entry in reversed(list(listed))}
        return Marketplace(None, folder, path, as_object(content), entries)

    def _state(self, name: str) -> dict[str, Any]:
        try:
            return as_object(read_json(self._reader, os.path.join(self._folder, name)))
        except FileError as error:
            self._reader.report(error, "the host cannot use this file", "warning")
            return {}


def _as_installed(entry: Mapping[str, Any], recorded: dict[str, Any]) -> Mapping[str, Any]:
    """A copy keeps the parts that its entry declared when it was installed."""
    if not recorded:
        return entry
    kept = {key: value for key, value in entry.items() if key not in COMPONENTS} | recorded
    return entry if first_fault(kept, ENTRY, "") else kept


def _to_be_downloaded(bundle: Bundle) -> Bundle:
    if not bundle.is_on:
        return bundle
    reason = "its files are not on this machine, and the host downloads them when it starts"
    cause = Cause(reason, bundle.enabled_by, f"run `claude plugin install {bundle.id}`")
    return bundle._replace(offer=Offer(entry=None, cause=cause))
