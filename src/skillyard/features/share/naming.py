"""Which of a lock's entries a user means by a word: an item, a plugin or a whole source."""

from collections.abc import Mapping
from contextlib import suppress

from skillyard.core.lock_keys import Key
from skillyard.core.lockfile import Entry, locate
from skillyard.errors import UsageError
from skillyard.features.share.sources import Origin, identity, parse_source, with_known_ref
from skillyard.features.share.trees import is_inside
from skillyard.formats.urls import is_url
from skillyard.system.environment import Environment


def keys_of_item(name: str, entries: Mapping[str, Entry]) -> list[str]:
    """An item for every host that has it. A plugin comes with its skills."""
    keys = {key: Key.of(key) for key in entries}
    same = [key for key, parts in keys.items() if name in (key, parts.without_host)]
    # A plugin often has a skill of its own name. The name then means the plugin.
    if any(not keys[key].is_plugin and entries[key].plugin != name for key in same):
        return same
    plugin = keys[same[0]].name if same else name
    whole = [key for key, parts in keys.items() if parts.is_plugin and parts.name == plugin]
    return [*whole, *(key for key, entry in entries.items() if entry.plugin == plugin)]


def keys_of_source(
    typed: str, entries: Mapping[str, Entry], environment: Environment, lock: str
) -> list[str]:
    locations = {typed, environment.resolve(typed)}
    folder = ""
    ref = None
    with suppress(UsageError):
        origin = parse_source(typed, environment)
        if origin.is_ref_uncertain:
            origin = with_known_ref(origin, {entry.ref or "" for entry in entries.values()})
        locations.add(origin.location)
        folder = origin.folder
        ref = origin.ref
    wanted = set(map(identity, locations))

    def is_meant(entry: Entry) -> bool:
        known = {identity(entry.source), identity(locate(entry, environment, lock))}
        return is_inside(entry.path, folder) and not wanted.isdisjoint(known)

    meant = [key for key, entry in entries.items() if is_meant(entry)]
    # An address with a branch does not mean what came from the repository's other branches.
    return [key for key in meant if ref in (None, entries[key].ref)]


def as_in_lock(origin: Origin, entries: Mapping[str, Entry]) -> Origin:
    """A repository under the address that the lock has, if only a last `/` or `.git` differs."""

    def bare(url: str) -> str:
        return url.rstrip("/").removesuffix(".git")

    for entry in entries.values():
        if (
            entry.type == "git"
            and is_url(entry.source)
            and bare(entry.source) == bare(origin.location)
        ):
            return origin._replace(type="git", location=entry.source)
    return origin
