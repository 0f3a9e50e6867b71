"""One plugin: its manifest, its marketplace's entry, and where the two say that its parts are."""

import json
import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from skillyard.core.config.reader import ConfigReader
from skillyard.errors import NOWHERE, FileError, LimitError, Place
from skillyard.formats import shapes
from skillyard.formats.shapes import BOOLEAN, OBJECT, TEXT, TEXTS, Shape
from skillyard.formats.tree import from_plain
from skillyard.hosts.claude_code.hook_shapes import GUARD_EVENTS, guard_fault
from skillyard.hosts.claude_code.layout import MANIFEST_FOLDER
from skillyard.hosts.shared.lenient_json import as_object
from skillyard.records.offers import Cause, Offer
from skillyard.records.skills import NamedPath
from skillyard.system.files import unreadable
from skillyard.system.paths import is_within


def _is_path(value: object) -> bool:
    return isinstance(value, str) and value.startswith("./")


def _one_or_more(*options: Shape) -> Shape:
    one = shapes.either(*options)
    return shapes.either(one, shapes.list_of(one))


_PATH = Shape("a path that starts with `./`", _is_path)
_MARKDOWN = Shape("a path such as `./x.md`", lambda v: _is_path(v) and v.endswith(".md"))
_NAME = Shape("a name without spaces", lambda v: isinstance(v, str) and v != "" and " " not in v)
_PARTS = {
    "version": TEXT,
    "description": TEXT,
    "defaultEnabled": BOOLEAN,
    "dependencies": shapes.list_of(shapes.either(TEXT, shapes.record("name", name=TEXT))),
    "skills": _one_or_more(_PATH, shapes.one_of(".")),
    "commands": shapes.either(
        _one_or_more(_PATH), shapes.map_of(shapes.record(source=_PATH, description=TEXT))
    ),
    "agents": _one_or_more(_MARKDOWN),
    "outputStyles": _one_or_more(_PATH),
    "hooks": _one_or_more(_PATH, OBJECT),
    "mcpServers": _one_or_more(TEXT, OBJECT),
}
MANIFEST = shapes.record("name", name=_NAME, **_PARTS)
ENTRY = shapes.record("source", name=_NAME, tags=TEXTS, category=TEXT, strict=BOOLEAN, **_PARTS)
# What an entry may declare only if it is `strict`, or the plugin has no manifest.
COMPONENTS = ("commands", "agents", "skills", "hooks", "outputStyles", "themes")
HOOKS_FILE = "hooks/hooks.json"


class Bundle(NamedTuple):
    """A plugin that the host knows of. It has no `folder` if its files are not on the disk.

    `manifest` is None if there is no such file. The entry then stands in for it.
    """

    id: str
    scope: str
    # The line that switches it on or off.
    enabled_by: Place = NOWHERE
    offer: Offer = Offer()
    folder: str | None = None
    project_folder: str | None = None
    version: str | None = None
    manifest: dict[str, Any] | None = None
    entry: Mapping[str, Any] = {}
    # The file that holds the entry.
    entry_path: str | None = None
    is_whole_marketplace: bool = False
    # The names at the top of its folder. One listing spares a look for each usual part.
    names: Sequence[str] = ()

    @property
    def declared(self) -> Mapping[str, Any]:
        return self.entry if self.manifest is None else self.manifest

    @property
    def name(self) -> str:
        """What goes before the ids of its parts."""
        return str(self.declared.get("name") or self.id.rpartition("@")[0])

    @property
    def marketplace(self) -> str:
        return self.id.rpartition("@")[2]

    @property
    def is_on(self) -> bool:
        return self.offer.effect == "allow"

    @property
    def has_parts(self) -> bool:
        """The parts of a project's plugin are items while it is off, so that trust covers them."""
        return bool(self.folder and (self.is_on or self.project_folder))

    @property
    def why_off(self) -> str | None:
        """Why its parts are not loaded."""
        return None if self.is_on else f"the plugin `{self.id}` is not loaded: {self.offer.cause}"

    @property
    def manifest_path(self) -> str:
        return manifest_path(self.folder or "")

    def dropped(self, reason: str, help: str | None, place: Place | None = None) -> "Bundle":
        """A fault matters only in a plugin that would otherwise load."""
        if not self.is_on:
            return self
        return self._replace(offer=Offer.dropped(Cause(reason, place or self.enabled_by, help)))

    def inside(self, name: str) -> str | None:
        """The path that the manifest calls `name`. None if that leads out of the plugin."""
        folder = self.folder or ""
        path = os.path.normpath(os.path.join(folder, name))
        return path if is_within(path, folder) else None

    def named(self, key: str) -> list[NamedPath]:
        """The paths under `key` in the manifest, and then in the entry."""
        if key not in self.entry and key not in (self.manifest or ()):
            return []
        found = []
        own = (self.manifest or {}).get(key)
        for name in [*as_list(own), *as_list(self.entry.get(key))]:
            if isinstance(name, str) and (path := self.inside(name)):
                found.append(NamedPath(path))
        for id, command in self.described(key).items():
            if "source" in command and (path := self.inside(command["source"])):
                found.append(NamedPath(path, id, command.get("description")))
        return found

    def described(self, key: str) -> dict[str, dict[str, Any]]:
        """Commands may be an object that gives each one an id, and a file or its text."""
        value = self.declared.get(key)
        return value if key == "commands" and isinstance(value, dict) else {}

    def paths(self, key: str, usual: str) -> list[NamedPath]:
        """The manifest's paths replace the usual folder, and the entry's add to it."""
        if key in (self.manifest or {}):
            return self.named(key)
        usual_paths = [NamedPath(os.path.join(self.folder or "", usual))] if self.has(usual) else []
        return [*usual_paths, *self.named(key)]

    def has(self, usual: str) -> bool:
        """Whether the file or folder that such a path starts with is there."""
        return usual.partition("/")[0] in self.names


def as_list(value: object) -> list[Any]:
    """A field that holds one value or several."""
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


def manifest_path(folder: str) -> str:
    return os.path.join(folder, MANIFEST_FOLDER, "plugin.json")


def read_json(reader: ConfigReader, path: str) -> Any:
    """None if there is no file. Raises FileError. It keeps no places, which makes it quick."""
    try:
        text = reader.environment.files.text(path, stamps=reader.stamps)
    except FileError:
        if reader.exists(path):
            raise
        return None
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        from skillyard.core.config.plain_json import parse_strict

        # The slower parser names the cause, such as a trailing comma.
        try:
            parse_strict(text, path, comments=False)
        except FileError as cause:
            cause.message = f"it is not JSON: {cause.message}"
            raise cause from None
        raise FileError("json_invalid", "it is not JSON", Place(path, error.lineno)) from None
    except (ValueError, RecursionError):
        raise LimitError("it is too deep, or has a huge number", Place(path)) from None


def first_fault(value: object, shape: Shape, path: str) -> FileError | None:
    found = shapes.faults(value, shape, Place(path))
    return found[0] if found else None


def with_manifest(bundle: Bundle, reader: ConfigReader) -> Bundle:
    """The plugin with its manifest read, or dropped as the host would drop it."""
    path = bundle.manifest_path
    try:
        bundle = bundle._replace(names=_names(bundle.folder or "", reader))
        manifest = read_json(reader, path)
        if manifest is None:
            return _with_sound_guards(bundle, reader)
        if fault := first_fault(manifest, MANIFEST, path):
            raise _placed(fault, reader, path)
    except LimitError as error:
        return bundle._replace(offer=Offer.refused(error)) if bundle.is_on else bundle
    except FileError as error:
        reason = f"its manifest is refused, since {error.message}"
        return bundle.dropped(reason, error.help, error.place)
    bundle = bundle._replace(manifest=manifest)
    both = [key for key in COMPONENTS if key in bundle.entry]
    if both and bundle.entry.get("strict") is False:
        reason = f"it has a manifest, and its entry declares `{both[0]}` with `strict: false`"
        return bundle.dropped(reason, "set `strict` to true", Place(bundle.entry_path))
    return _with_sound_guards(bundle, reader)


def _names(folder: str, reader: ConfigReader) -> list[str]:
    if folder not in reader.stamps.present:
        reader.stamps.note(folder)
    try:
        return [entry.name for entry in reader.environment.files.entries(folder)]
    except OSError as error:
        raise unreadable(folder, error) from None


def _with_sound_guards(bundle: Bundle, reader: ConfigReader) -> Bundle:
    if not (bundle.is_on and bundle.has(HOOKS_FILE)):
        return bundle
    path = bundle.inside(HOOKS_FILE) or ""
    try:
        content = read_json(reader, path)
    except FileError:
        return bundle  # The host loads the rest of the plugin.
    events = as_object(as_object(content).get("hooks"))
    guards = {event: events[event] for event in GUARD_EVENTS if event in events}
    if fault := guard_fault(from_plain(guards, Place(path))):
        reason = f"a hook that may be a guard is refused, since {fault.message}"
        return bundle.dropped(reason, fault.help, fault.place)
    return bundle


def _placed(fault: FileError, reader: ConfigReader, path: str) -> FileError:
    """The same fault with its line, from the slower parser."""
    from skillyard.core.config.document import parse_plain

    tree = parse_plain(reader.environment.files.text(path), path)
    return next(iter(shapes.faults(tree, MANIFEST, Place(path, 1))), fault)
