"""The packages that pi's settings name: which entry counts, and where its files are."""

import os
import re
from typing import NamedTuple

from skillyard.errors import FileError, Place
from skillyard.formats.tree import Map
from skillyard.formats.urls import without_secrets
from skillyard.hosts.pi import layout
from skillyard.hosts.pi.config import RESOURCE_TYPES, Config, Layer

_NPM = r"npm:\s*(?P<name>@?[^@]+?)(?:@(?P<version>.+?))?\s*"  # npm:@scope/kit@1.2.3
_EXACT_VERSION = r"v?(\d+\.\d+\.\d+(?:-[\w.-]+)?)"
_GIT_START = r"git:\s*(?:\w+://)?|(?:https?|ssh)://"
# example.com/me/kit@v1, or git@example.com:me/kit.git
_GIT_REST = r"(?:[^/@]+@)?(?P<host>[^/:@]+)(?::\d+(?=/))?[:/](?P<path>[^@#/]+/[^@#]+)(?:[@#].*)?"
_GIT_HOSTS = {"github": "github.com", "gitlab": "gitlab.com", "bitbucket": "bitbucket.org"}


class Source(NamedTuple):
    """`identity` is the same for every version. `path` is where it is, or would be installed."""

    identity: str
    name: str
    path: str
    is_local: bool = False
    version: str | None = None


class Package(NamedTuple):
    """`filters` is its entry, if that is an object. `manifest` is its package.json.

    A project's entry with `autoload: false` only `adjusts` the user's entry for that package.
    """

    id: str
    written: str
    source: Source
    place: Place
    layer: Layer
    filters: Map | None
    project_folder: str | None
    manifest: Map = Map()
    is_installed: bool = True
    adjusts: bool = False
    shadowed_by: Place | None = None

    @property
    def is_delta(self) -> bool:
        return self.filters is not None and self.filters.get("autoload") is False

    def declared(self, type: str) -> list[str] | None:
        """The manifest's entries for a type of resource. One that is no text cancels them all."""
        entries = self.manifest.section("pi").get(type)
        is_sound = isinstance(entries, list) and all(isinstance(each, str) for each in entries)
        return entries if is_sound else None

    @property
    def declares_any(self) -> bool:
        return any(self.declared(type) is not None for type in RESOURCE_TYPES)


def find_packages(config: Config) -> list[Package]:
    """In the host's order. Those that another entry shadows come last."""
    entries = [
        package
        for layer in config.layers
        for entry, place in layer.settings.listed("packages")
        if (package := _package(entry, place, layer, config))
    ]
    # By identity and scope. The project's last entry counts, and the user's first.
    chosen: dict[tuple[str, str], Package] = {}
    for package in entries:
        key = (package.source.identity, package.layer.scope)
        if key not in chosen or package.layer.scope == "project":
            chosen[key] = package
    for (identity, scope), package in list(chosen.items()):
        users = chosen.get((identity, "user"))
        if not (scope == "project" and users and package.layer.is_read):
            continue
        if package.is_delta:
            chosen[identity, scope] = package._replace(
                source=users.source, project_folder=users.project_folder, adjusts=True
            )
        else:
            del chosen[identity, "user"]
    packages = [_with_files(package, config) for package in chosen.values()]
    winners = {package.source.identity: package.place for package in reversed(packages)}
    places = {package.place for package in packages}
    losers = (package for package in entries if package.place not in places)
    packages += (each._replace(shadowed_by=winners[each.source.identity]) for each in losers)
    return _with_distinct_ids(packages)


def _package(entry: object, place: Place, layer: Layer, config: Config) -> Package | None:
    filters = entry if isinstance(entry, Map) else None
    written = entry if filters is None else filters.get("source")
    if not isinstance(written, str):
        return None
    source = _from_npm(written, layer) or _from_git(written, layer)
    project_folder = layer.project_folder
    if source is None:
        path = layout.resolve(written, layer.folder, config.environment)
        source = Source(path, name_of(path), path, is_local=True)
        project_folder = project_folder or config.environment.project_folder_of(path)
    return Package(source.name, written, source, place, layer, filters, project_folder)


def _from_npm(written: str, layer: Layer) -> Source | None:
    named = re.fullmatch(_NPM, written) if written.startswith("npm:") else None
    if not named:
        return None
    name = without_secrets(named["name"])
    path = os.path.normpath(os.path.join(layer.folder, "npm", "node_modules", name))
    exact = re.fullmatch(_EXACT_VERSION, named["version"] or "")
    return Source(f"npm:{name}", name, path, version=exact[1] if exact else None)


def _from_git(written: str, layer: Layer) -> Source | None:
    start = re.match(_GIT_START, written.strip())
    if not start:
        return None
    rest = written.strip()[start.end() :].removeprefix("//").removesuffix("/")
    if re.fullmatch(r"[^/.:@]+/[^/]+", rest):  # A bare `me/kit`.
        rest = f"github:{rest}"
    named = re.fullmatch(_GIT_REST, rest)
    if not named or ".." in named["path"].split("/"):
        return None
    host = _GIT_HOSTS.get(named["host"], named["host"].lower())
    repository = named["path"].removesuffix(".git")
    path = os.path.normpath(os.path.join(layer.folder, "git", host, repository))
    return Source(f"git:{host}/{repository}", os.path.basename(path), path)


def name_of(path: str) -> str:
    """What a user would call a folder or a file of code."""
    folder, name = os.path.split(path)
    if name in ("index.ts", "index.js"):
        is_generic = os.path.basename(folder) in ("src", "dist")
        return os.path.basename(os.path.dirname(folder) if is_generic else folder)
    return name.removesuffix(".ts").removesuffix(".js")


def _with_files(package: Package, config: Config) -> Package:
    source = package.source
    if not config.reader.exists(source.path):
        return package._replace(is_installed=False)
    manifest = read_manifest(source.path, package.project_folder, config)
    is_installed = True
    if source.identity.startswith("npm:"):
        version = manifest.get("version")
        is_installed = bool(version) and source.version in (None, version)
    return package._replace(manifest=manifest, is_installed=is_installed)


def read_manifest(folder: str, project_folder: str | None, config: Config) -> Map:
    """The host takes a broken package.json for none."""
    from skillyard.core.config.plain_json import read_settings

    path = os.path.join(folder, "package.json")
    try:
        return read_settings(config.reader, path, project_folder, comments=False)
    except FileError as error:
        config.reader.report(error, "pi does not take the package's list from it", "warning")
        return Map()


def _with_distinct_ids(packages: list[Package]) -> list[Package]:
    """Of different packages with one name, the later go by where they come from."""
    holders: dict[str, str] = {}
    distinct = []
    for package in packages:
        identity = package.source.identity
        is_free = holders.setdefault(package.id, identity) == identity
        distinct.append(package if is_free else package._replace(id=identity))
    return distinct
