"""The plugins that Codex has. Only the config and the cache count: no marketplace is read."""

import os
import re
from collections.abc import Iterator
from functools import cmp_to_key
from typing import NamedTuple

from skillyard.errors import NOWHERE, FileError, Place
from skillyard.formats.tree import Map
from skillyard.hosts.codex import layout
from skillyard.hosts.codex.config import Config, switched_off
from skillyard.hosts.codex.manifest import Manifest, read_manifest
from skillyard.records.offers import Cause, Offer
from skillyard.records.scope import Scope

_WORD = r"[A-Za-z0-9_-]+"
_ID = rf"{_WORD}(?:\.{_WORD})*@{_WORD}"  # kit.two@market
_VERSION = r"[A-Za-z0-9.+_-]+"
_NUMBER = r"(?:0|[1-9]\d*)"
_SEMANTIC = rf"({_NUMBER})\.({_NUMBER})\.({_NUMBER})(?:-([\w.-]+))?(?:\+[\w.-]+)?"  # 1.2.0-rc.1+a
_UNVERSIONED = "local"
# The account that is signed in decides which of their plugins load.
_ACCOUNT_MARKETPLACES = ("openai-curated", "openai-curated-remote")
_ACCOUNT_RECEIPT = ".codex-remote-plugin-install.json"


class Installed(NamedTuple):
    """A plugin that the config names or the cache holds. `table` is what the config says of it."""

    id: str
    table: Map
    enabled_by: Place
    scope: Scope
    folder: str | None = None
    manifest: Manifest | None = None
    offer: Offer = Offer()

    @property
    def marketplace(self) -> str:
        return self.id.rpartition("@")[2]

    @property
    def is_on(self) -> bool:
        return self.offer.effect == "allow" and self.offer.entry is not None


def installed_plugins(config: Config) -> list[Installed]:
    """In the host's order, which is that of their ids."""
    ids = {*config.settings.section("plugins"), *_cached_ids(config)}
    return [_judged(_found(id, config), config) for id in sorted(ids)]


def is_signed_in(config: Config) -> bool:
    """Whether Codex may have an account. The file that holds the keys is never opened."""
    store = config.own.get("cli_auth_credentials_store", "file")
    return store != "file" or config.reader.exists(os.path.join(config.home, "auth.json"))


def _cached_ids(config: Config) -> Iterator[str]:
    cache = layout.plugin_cache(config.home)
    for marketplace in _subfolders(cache, config):
        for name in _subfolders(os.path.join(cache, marketplace), config):
            id = f"{name}@{marketplace}"
            if id not in config.settings.section("plugins") and _active_folder(id, config):
                yield id


def _found(id: str, config: Config) -> Installed:
    plugins = config.settings.section("plugins")
    table = plugins.section(id)
    enabled_by = table.places.get("enabled", plugins.place(id))
    own = config.own.section("plugins")
    is_on_everywhere = id in own and own.section(id).get("enabled", True)
    is_projects = config.reader.project_folder(enabled_by) and not is_on_everywhere
    scope: Scope = "project" if is_projects else "user"
    return Installed(id, table, enabled_by, scope, _active_folder(id, config))


def _judged(plugin: Installed, config: Config) -> Installed:
    if plugin.folder is None:
        offer = Offer.dropped(_why_absent(plugin))
    else:
        try:
            plugin = plugin._replace(manifest=read_manifest(config.reader, plugin.folder))
            offer = Offer()
        except FileError as error:
            offer = Offer.refused(error)
    if cause := config.feature_off("plugins") or switched_off(plugin.table):
        offer = Offer.off(cause)
    elif is_signed_in(config) and _is_accounts(plugin, config):
        offer = Offer(entry=None, cause=Cause("the account that is signed in decides if it loads"))
    elif plugin.enabled_by == NOWHERE:
        offer = Offer.off(_why_not_enabled(plugin, config))
    elif plugin.marketplace in _ACCOUNT_MARKETPLACES:
        offer = Offer.off(
            Cause("its marketplace needs a ChatGPT account", help="run `codex login`")
        )
    return plugin._replace(offer=offer)


def _is_accounts(plugin: Installed, config: Config) -> bool:
    if plugin.folder is None:
        return False
    receipt = os.path.join(os.path.dirname(plugin.folder), _ACCOUNT_RECEIPT)
    return plugin.marketplace in _ACCOUNT_MARKETPLACES or config.reader.exists(receipt)


def _why_absent(plugin: Installed) -> Cause:
    if not re.fullmatch(_ID, plugin.id):
        return Cause(
            "its id is not NAME@MARKETPLACE", plugin.enabled_by, "correct it, or delete it"
        )
    help = f"run `codex plugin add {plugin.id}`, or delete its table"
    return Cause("it is enabled, but not installed", plugin.enabled_by, help)


def _why_not_enabled(plugin: Installed, config: Config) -> Cause:
    for layer in config.layers:
        named = layer.section("plugins")
        if layer.held_back and plugin.id in named and not switched_off(named.section(plugin.id)):
            reason = f"only the project enables it, and {layer.held_back.reason}"
            return Cause(reason, named.place(plugin.id), layer.held_back.help)
    return Cause(
        "it is installed, but no config enables it", help=f"run `codex plugin add {plugin.id}`"
    )


def _active_folder(id: str, config: Config) -> str | None:
    if not re.fullmatch(_ID, id):
        return None
    name, _, marketplace = id.partition("@")
    folder = os.path.join(layout.plugin_cache(config.home), marketplace, name)
    versions = _subfolders(folder, config, follow_links=False)
    versions = [version for version in versions if re.fullmatch(_VERSION, version)]
    if _UNVERSIONED in versions:
        return os.path.join(folder, _UNVERSIONED)
    return os.path.join(folder, max(versions, key=cmp_to_key(_compare))) if versions else None


def _subfolders(folder: str, config: Config, *, follow_links: bool = True) -> list[str]:
    if not config.reader.exists(folder):
        return []
    try:
        entries = [entry for entry in config.environment.files.entries(folder) if entry.is_dir()]
    except OSError:
        return []
    return sorted(entry.name for entry in entries if follow_links or not entry.is_symlink())


def _compare(left: str, right: str) -> int:
    """Two semantic versions compare as such, and any others as text."""
    left_rank = _rank(left)
    right_rank = _rank(right)
    if left_rank and right_rank and left_rank != right_rank:
        return -1 if left_rank < right_rank else 1
    return -1 if left < right else 1


def _rank(version: str) -> tuple[object, ...] | None:
    found = re.fullmatch(_SEMANTIC, version)
    if not found:
        return None
    *numbers, prerelease = found.groups()
    words = prerelease.split(".") if prerelease else []
    # A release beats its prereleases, and in a prerelease a word beats a number.
    parts = [(0, int(word)) if word.isdigit() else (1, word) for word in words]
    return list(map(int, numbers)), prerelease is None, parts
