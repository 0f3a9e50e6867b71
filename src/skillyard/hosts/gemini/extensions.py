"""Gemini CLI's extensions: which are installed or linked, and which are on in this folder."""

import os
import re
from typing import NamedTuple

from skillyard.core.config.reader import ConfigReader
from skillyard.errors import NOWHERE, FileError, Place
from skillyard.formats.regex import could_take_long
from skillyard.formats.tree import Map
from skillyard.hosts.gemini import layout
from skillyard.hosts.gemini.enablement import Enablement
from skillyard.hosts.gemini.strict_json import read_object
from skillyard.records.offers import Cause, Offer

MANIFEST_NAME = "gemini-extension.json"
_RECEIPT_NAME = ".gemini-extension-install.json"


class Extension(NamedTuple):
    """`folder` holds its files, and is the source of a linked one.

    `receipt` is the host's note of how it was installed: a `type` and a `source`.
    """

    name: str
    folder: str
    place: Place
    receipt: Map
    manifest: Map = Map()
    # Set if it is linked to a folder in the project.
    project_folder: str | None = None
    offer: Offer = Offer()
    enabled_by: Place = NOWHERE
    # Whether a security setting keeps the host from reading it at all.
    is_blocked: bool = False

    @property
    def is_on(self) -> bool:
        return self.offer.effect == "allow"

    def filled(self, text: str, cwd: str) -> str:
        """Text from its files, with the variables that the host replaces there."""
        values = {
            "extensionPath": self.folder,
            "workspacePath": cwd,
            "pathSeparator": os.sep,
            "/": os.sep,
        }
        for name, value in values.items():
            text = text.replace(f"${{{name}}}", value)
        return text


def find_extensions(reader: ConfigReader, security: Map) -> list[Extension]:
    """Every extension, those that are off or broken too. Trust in the folder plays no part."""
    files = reader.environment.files
    root = layout.extensions_folder(reader.environment)
    if not (reader.exists(root) and files.is_folder(root)):
        return []
    enablement = Enablement(reader)
    # The host locks an install with a folder beside it.
    folders = (os.path.join(root, name) for name in files.names(root) if not name.endswith(".lock"))
    found = [_read(reader, folder) for folder in folders if files.is_folder(folder)]
    extensions = [_judged(each, security, enablement, reader) for each in found]
    _require_distinct_names(extensions, reader)
    return extensions


def _read(reader: ConfigReader, folder: str) -> Extension:
    receipt = _receipt(reader, folder)
    extension = Extension(os.path.basename(folder), folder, Place(folder), receipt)
    try:
        if receipt.get("type") == "link":
            extension = _followed(extension, reader)
        path = os.path.join(extension.folder, MANIFEST_NAME)
        manifest = _manifest(reader, path, extension.project_folder)
    except FileError as error:
        return extension._replace(offer=Offer.dropped(Cause.of(error)))
    return extension._replace(name=str(manifest["name"]), place=Place(path), manifest=manifest)


def _receipt(reader: ConfigReader, folder: str) -> Map:
    try:
        return read_object(reader, os.path.join(folder, _RECEIPT_NAME)) or Map()
    except FileError:
        return Map()  # The host takes it for an extension that was copied in by hand.


def _followed(extension: Extension, reader: ConfigReader) -> Extension:
    environment = reader.environment
    source = extension.receipt.get("source")
    help = f"run `gemini extensions uninstall {extension.name}`, and link it again"
    if not isinstance(source, str) or "\0" in source:
        place = extension.receipt.place("type")
        raise FileError("field_missing", "the link names no folder", place, help)
    folder = os.path.normpath(os.path.join(environment.cwd, source))
    if not reader.exists(folder):
        problem = f"it is linked to {folder}, which does not exist"
        raise FileError("missing", problem, extension.receipt.place("source"), help)
    return extension._replace(folder=folder, project_folder=environment.project_folder_of(folder))


def _manifest(reader: ConfigReader, path: str, project_folder: str | None) -> Map:
    manifest = read_object(reader, path, project_folder)
    if manifest is None:
        place = Place(os.path.dirname(path))
        raise FileError("missing", f"it has no {MANIFEST_NAME}", place, "install it again")
    for key in ("name", "version"):
        if not manifest.get(key):
            problem = f"its manifest has no `{key}`"
            raise FileError("field_missing", problem, Place(path, 1), f"add `{key}`")
    name = str(manifest["name"])
    if not (name.isascii() and name.replace("-", "a").isalnum()):
        problem = "its `name` may hold only letters, digits and `-`"
        raise FileError("field_type", problem, manifest.place("name"), "change the name")
    return manifest


def _judged(
    extension: Extension, security: Map, enablement: Enablement, reader: ConfigReader
) -> Extension:
    if extension.offer.lost:
        return extension
    if cause := _blocked(extension.receipt, security, reader):
        return extension._replace(offer=Offer.off(cause), is_blocked=True, enabled_by=cause.place)
    is_on, place = enablement.decide(extension.name)
    if is_on:
        return extension._replace(enabled_by=place)
    help = f"run `gemini extensions enable {extension.name} --scope workspace`"
    cause = Cause("it is disabled for this folder", place, help)
    return extension._replace(offer=Offer.off(cause), enabled_by=place)


def _blocked(receipt: Map, security: Map, reader: ConfigReader) -> Cause | None:
    """A list of allowed sources takes the place of the ban on git."""
    if patterns := security.listed("allowedExtensions"):
        place = security.place("allowedExtensions")
        source = receipt.get("source")
        if not (source and isinstance(source, str)):
            return Cause("`security.allowedExtensions` is set, and its source is unknown", place)
        # The host treats a URL as a relative path too, so its `//` becomes `/`.
        environment = reader.environment
        path = environment.files.realpath(os.path.join(environment.cwd, source))
        if any(_allows(str(pattern), at, path, reader) for pattern, at in patterns):
            return None
        help = "the host matches a URL as a path, so leave `^https://` out of the pattern"
        reason = "`security.allowedExtensions` does not match its source"
        return Cause(reason, place, help if "://" in source else None)
    if security.get("blockGitExtensions") and receipt.get("type") in ("git", "github-release"):
        return Cause("`security.blockGitExtensions` is set", security.place("blockGitExtensions"))
    return None


def _allows(pattern: str, place: Place, source: str, reader: ConfigReader) -> bool:
    if reader.project_folder(place) and could_take_long(pattern, source):
        problem = (
            "this pattern was not tried, since it could take too long; it may block extensions"
        )
        reader.note("not_evaluated", "info", problem, place)
        return True
    try:
        return bool(re.search(pattern, source))
    except (re.error, OverflowError, RecursionError):
        return False


def _require_distinct_names(extensions: list[Extension], reader: ConfigReader) -> None:
    first: dict[str, Extension] = {}
    for extension in extensions:
        if extension.offer.lost or extension.is_blocked:
            continue
        other = first.setdefault(extension.name, extension)
        if other is not extension:
            problem = f"the extension in {other.folder} is also called `{extension.name}`"
            place = extension.manifest.place("name")
            reader.stop(FileError("collision", problem, place, "remove one, or rename it"))
