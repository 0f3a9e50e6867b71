"""The files of pi's prompt templates and extensions, each with what switches it off."""

import os
from collections.abc import Callable, Iterator
from typing import NamedTuple

from skillyard.hosts.pi.config import DISTRUST, Config
from skillyard.hosts.pi.ignoring import Ignored
from skillyard.hosts.pi.origins import Origin, Origins, Rank
from skillyard.records.offers import Cause
from skillyard.system.walk import Walk


class Resource(NamedTuple):
    path: str
    origin: Origin
    off: Cause | None


def prompts(origins: Origins) -> list[Resource]:
    return _resolved(origins, "prompts", _prompts_in)


def extensions(origins: Origins) -> list[Resource]:
    return _resolved(origins, "extensions", _extensions_in)


def _resolved(
    origins: Origins, type: str, search: Callable[[Origin, Config], list[str]]
) -> list[Resource]:
    """Strongest first. Of several paths to one file the strongest counts, even if it is off."""
    config = origins.config
    files = config.environment.files
    claimed: dict[str, Resource] = {}
    # What the host does not read can hide nothing that it does.
    for origin in sorted(origins.of(type), key=lambda origin: not origin.layer.is_read):
        if not config.reader.exists(origin.path):
            continue
        package = origin.package
        is_whole = files.is_file(origin.path) or (package and origins.is_bare(package))
        for path in [origin.path] if is_whole else search(origin, config):
            if origin.takes(path):
                claimed.setdefault(path, Resource(path, origin, _off(path, origin)))
    by_file: dict[str, Resource] = {}
    for resource in sorted(claimed.values(), key=_weakness):
        by_file.setdefault(files.realpath(resource.path), resource)
    return list(by_file.values())


def _weakness(resource: Resource) -> tuple[bool, Rank]:
    return not resource.origin.layer.is_read, resource.origin.rank


def _off(path: str, origin: Origin) -> Cause | None:
    if not origin.layer.is_read:
        return DISTRUST
    if pattern := origin.filter.excluded_by(path):
        return Cause(f"`{pattern.label}` switches it off", pattern.place)
    return None


def _visible(root: str, config: Config) -> Iterator[tuple[list[str], list[str]]]:
    """The files and the subfolders that the host sees in each folder."""
    files = config.environment.files
    ignored = Ignored(root, files, config.reader.stamps)

    def is_seen(path: str, *, is_folder: bool) -> bool:
        name = os.path.basename(path)
        if name.startswith(".") or name == "node_modules":
            return False
        return not ignored.by(path, is_folder=is_folder)

    for folder, _, names, subfolders in Walk(root, files, stamps=config.reader.stamps):
        ignored.enter(folder, names)
        subfolders[:] = [entry for entry in subfolders if is_seen(entry.path, is_folder=True)]
        paths = (os.path.join(folder, name) for name in names)
        seen = [path for path in paths if is_seen(path, is_folder=False)]
        yield seen, [entry.path for entry in subfolders]


def _prompts_in(origin: Origin, config: Config) -> list[str]:
    """Only a folder that an entry or a package names is searched in depth."""
    found: list[str] = []
    for paths, _ in _visible(origin.path, config):
        found += (path for path in paths if path.endswith(".md"))
        if origin.named_by is None:
            break
    return sorted(found, key=lambda path: path.split(os.sep))


def _extensions_in(origin: Origin, config: Config) -> list[str]:
    """An `index.ts` at the top makes the whole folder one extension."""
    if own := _entry_points(origin.path, origin, config):
        return own
    paths, subfolders = next(_visible(origin.path, config))
    found = [path for path in paths if path.endswith((".ts", ".js"))]
    for folder in subfolders:
        found += _entry_points(folder, origin, config)
    return sorted(found)


def _entry_points(folder: str, origin: Origin, config: Config) -> list[str]:
    from skillyard.hosts.pi.packages import read_manifest

    manifest = read_manifest(folder, origin.project_folder, config)
    entries = [entry for entry, _ in manifest.section("pi").listed("extensions")]
    if all(isinstance(entry, str) for entry in entries):
        paths = (os.path.normpath(os.path.join(folder, entry)) for entry in entries)
        if declared := list(filter(config.reader.exists, paths)):
            return declared
    indexes = (os.path.join(folder, name) for name in ("index.ts", "index.js"))
    return list(filter(config.reader.exists, indexes))[:1]
