"""A plugin's plugin.json, in Codex's own form or in that of the Agent Plugins standard."""

import os
import re
from typing import NamedTuple

from skillyard.core.config.reader import ConfigReader
from skillyard.errors import FileError, Place
from skillyard.formats.shapes import TEXT, TEXTS, Shape, faults, matching, one_of, record
from skillyard.formats.tree import Map, Seq
from skillyard.hosts.codex.json_files import read_object, read_outline
from skillyard.hosts.codex.layout import MANIFEST_FOLDERS
from skillyard.hosts.codex.shapes import MAYBE_TEXT, or_null

USUAL_HOOKS = "hooks/hooks.json"
_NAME = "plugin.json"
_SCHEMAS = "https://agent-plugins.org/schemas/"
_INTERFACE_TEXTS = (
    *("displayName", "shortDescription", "longDescription", "developerName", "category"),
    *("websiteURL", "privacyPolicyURL", "termsOfServiceURL", "brandColor", "composerIcon", "logo"),
)
_INTERFACE = record(
    capabilities=TEXTS, screenshots=TEXTS, **dict.fromkeys(_INTERFACE_TEXTS, MAYBE_TEXT)
)
# A wrong type in `skills`, `hooks` or `mcpServers` costs only that field.
_OWN_FORM = record(
    name=TEXT,
    version=MAYBE_TEXT,
    description=MAYBE_TEXT,
    keywords=TEXTS,
    apps=MAYBE_TEXT,
    interface=or_null(_INTERFACE),
)
_ONCE = (*_OWN_FORM.fields, "skills", "hooks", "mcpServers")
_STANDARD_NAME = r"(?!.*(?:--|\.\.))[a-z0-9](?:[a-z0-9.-]{0,62}[a-z0-9])?"  # my-kit.2
_STANDARD_FORM = record(
    "name",
    name=matching(_STANDARD_NAME, "lowercase letters and digits, with single dots or hyphens"),
    author=record(name=TEXT, email=TEXT, url=TEXT),
    keywords=TEXTS,
    **dict.fromkeys(("version", "description", "homepage", "repository", "license"), TEXT),
    **{"$schema": one_of(f"{_SCHEMAS}1.0.0/plugin.schema.json")},
)


class Manifest(NamedTuple):
    """`fields` are in Codex's own form, whichever form the file has."""

    path: str
    folder: str
    fields: Map
    is_standard: bool = False

    @property
    def name(self) -> str:
        """What goes before the ids of its skills. It need not be the plugin's name."""
        name: str = self.fields.get("name", "")
        return name if name.strip() else os.path.basename(self.folder)

    def written_paths(self, key: str) -> list[tuple[str, Place]]:
        """The path or the list of paths under `key`, as written."""
        if isinstance(self.fields.get(key), str):
            return [(self.fields[key], self.fields.place(key))]
        entries = self.fields.listed(key)
        return entries if all(isinstance(entry, str) for entry, _ in entries) else []

    def paths(self, key: str) -> list[tuple[str, Place]]:
        """The paths under `key` that the host accepts, made absolute."""
        written = self.written_paths(key)
        return [(self.resolve(path), place) for path, place in written if is_accepted(path)]

    def resolve(self, path: str) -> str:
        return os.path.normpath(os.path.join(self.folder, path))


def is_accepted(path: str) -> bool:
    """A path must start with `./`, and lead to something inside the plugin."""
    inside = path.removeprefix("./")
    is_downward = ".." not in re.split(r"[/\\]", inside) and not inside.startswith("/")
    return inside not in ("", path) and is_downward and "\0" not in path


def read_manifest(reader: ConfigReader, folder: str) -> Manifest:
    """Raises FileError if the host cannot load the plugin."""
    if standard := _standard(reader, folder):
        return standard
    for name in MANIFEST_FOLDERS:
        path = os.path.join(folder, name, _NAME)
        if reader.exists(path):
            return Manifest(path, folder, _own_form(reader, path))
    raise FileError("missing", f"it has no {_NAME}", Place(folder), "install the plugin again")


def _own_form(reader: ConfigReader, path: str) -> Map:
    fields = _checked(read_outline(reader, path, _ONCE), _OWN_FORM, path)
    # Hooks and servers that are written here need lines of their own.
    holds_items = any(isinstance(fields.get(key), Map | Seq) for key in ("hooks", "mcpServers"))
    return read_object(reader, path) if holds_items else fields


def _standard(reader: ConfigReader, folder: str) -> Manifest | None:
    """A plugin.json at the top counts only if it names the standard's schema."""
    path = os.path.join(folder, _NAME)
    if not reader.exists(path):
        return None
    try:
        content = read_object(reader, path)
    except FileError:
        return None
    if not str(content.get("$schema")).startswith(_SCHEMAS):
        return None
    _checked(content, _STANDARD_FORM, path)
    extension = _checked(_extension(reader, content, folder), _OWN_FORM, path)
    fields = Map.of("mcpServers", "./mcp.json", Place(path))
    for holder, key in ((content, "name"), (content, "description"), (extension, "hooks")):
        if key in holder:
            fields.put(key, holder[key], holder.place(key))
    return Manifest(path, folder, fields, is_standard=True)


def _extension(reader: ConfigReader, content: Map, folder: str) -> Map:
    """What a standard manifest says to Codex alone."""
    extension = content.section("extensions").get("com.openai")
    if isinstance(extension, Map):
        return extension
    overlay = os.path.join(folder, MANIFEST_FOLDERS[0], _NAME)
    if reader.exists(overlay):
        # The host takes no hooks from this file, but refuses the plugin if it is broken.
        _own_form(reader, overlay)
    return Map()


def _checked(fields: Map, shape: Shape, path: str) -> Map:
    if errors := faults(fields, shape, Place(path, 1)):
        raise errors[0]
    return fields
