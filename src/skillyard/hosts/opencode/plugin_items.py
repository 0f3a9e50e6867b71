"""OpenCode's plugins and custom tools as items. Their code can add anything to a request."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from skillyard.core.config.reader import ConfigReader
from skillyard.errors import NOWHERE, FileError, Place
from skillyard.formats.urls import without_secrets
from skillyard.hosts.opencode.plugins import Code
from skillyard.hosts.opencode.runs import run_of
from skillyard.hosts.shared.lenient_json import json_object
from skillyard.records.items import Item, Json, Plugin, PluginApi, Run
from skillyard.records.offers import Cause, Offer
from skillyard.system.paths import is_within

# What a plugin in v2's style calls our tools and their arguments.
_V2_NAMES: Json = {
    "tools": {"bash": "shell"},
    "args": {
        "skill": {"name": "id"},
        **{tool: {"filePath": "path"} for tool in ("read", "edit", "write")},
    },
}
# `kit` or `@scope/kit`, and then perhaps `@1.2.3` or `@git+https://host/kit.git`.
_SPECIFIER = r"(?P<name>(?:@[\w.~-]+/)?[\w.~-]+)(?:@(?P<wanted>.*))?"
_NOT_IN_WINDOWS_NAMES = r'[<>:"|?*]'
_HINT = "`skillyard list --plugins` runs it, and `skillyard cost --measure` sizes it"
_PYTHON = Cause("only Skillyard's own runner loads a Python plugin")

# From a package's specifier to the folder in which the host has installed it, if there is one.
Installation = Callable[[str], str | None]


def plugin_items(
    reader: ConfigReader,
    offered: Iterable[tuple[Code, Offer | None]],
    installation: Installation,
    *,
    prefers_setup: bool,
) -> Iterator[Item]:
    """Each plugin comes with what holds it back, if anything does. The last mention loads."""
    api = PluginApi(prefers_setup, _V2_NAMES, helpers="@opencode-ai/plugin")
    pairs = list(offered)
    last = {identity(code.source): code for code, held in pairs if not (held and held.lost)}
    for code, held in pairs:
        winner = last.get(identity(code.source), code)
        offer = held or _offer(reader, code)
        item = _item(code, api, offer if winner is code else Offer.shadowed(winner.place))
        is_package = not os.path.isabs(code.source)
        yield _with_package(reader, item, installation) if is_package else item


def plugin_run(code: Code) -> Run:
    run = run_of("tool" if code.is_tool else "plugin", code.source, code.place, code.options)
    return run._replace(code=code.source if os.path.isabs(code.source) else None)


def identity(source: str) -> str:
    """A path, or a package's name without its version."""
    named = re.fullmatch(_SPECIFIER, source)
    return named["name"] if named else source


def cache_key(specifier: str) -> str:
    """A package's folder in either version's cache. A bare name stands for the latest."""
    named = re.fullmatch(_SPECIFIER, specifier)
    key = f"{specifier}@latest" if named and named["wanted"] is None else specifier
    return re.sub(_NOT_IN_WINDOWS_NAMES, "_", key) if os.name == "nt" else key


def _item(code: Code, api: PluginApi, offer: Offer) -> Item:
    run = plugin_run(code)
    is_named = code.place.path != code.source
    record = Plugin(code.source, code.options, code.is_tool, api)
    record = record._replace(enabled_by=code.place if is_named else NOWHERE)
    if run.code:
        id = re.sub(r"\.(?:[cm]?[jt]s|py)$", "", os.path.basename(code.source))
    else:
        id = identity(without_secrets(code.source))
    files = (code.source,) if run.code else ()
    item = Item("plugin", id, code.place, code.project_folder, record, files, (run,))
    return item._replace(description="A custom tool." if code.is_tool else None, offer=offer)


def _offer(reader: ConfigReader, code: Code) -> Offer:
    if os.path.isabs(code.source) and not reader.exists(code.source):
        help = "correct the path, which starts at the config file's folder"
        return Offer.dropped(Cause(f"there is nothing at {code.source}", code.place, help))
    if code.source.endswith(".py"):
        return Offer(cause=_PYTHON)
    if code.is_tool:
        return Offer.sent(None)
    hint = None if reader.amend else _HINT
    return Offer(entry=None, cause=Cause("its code can add skills, rules or text", help=hint))


def _with_package(reader: ConfigReader, item: Item, installation: Installation) -> Item:
    record = item.record
    assert isinstance(record, Plugin)
    # The folder is named after the specifier, so a secret in one would be printed with the other.
    if without_secrets(record.source) != record.source:
        return item
    folder = _package_folder(reader, record.source, installation(record.source))
    manifest = _manifest(reader, folder) if folder else {}
    if not (folder and manifest):
        return item
    return item._replace(
        place=Place(folder),
        record=record._replace(version=_text(manifest.get("version"))),
        files=(folder,),
        description=_text(manifest.get("description")),
    )


def _package_folder(reader: ConfigReader, specifier: str, installed: str | None) -> str | None:
    if installed is None:
        return None
    name = identity(specifier)
    if not re.fullmatch(_SPECIFIER, specifier):
        # A repository's address does not say what its package is called.
        dependencies = _manifest(reader, installed).get("dependencies")
        name = next(iter(dependencies), name) if isinstance(dependencies, dict) else name
    folder = os.path.normpath(os.path.join(installed, "node_modules", name))
    return folder if is_within(folder, reader.environment.xdg_folder("CACHE")) else None


def _manifest(reader: ConfigReader, folder: str) -> dict[str, Any]:
    path = os.path.join(folder, "package.json")
    try:
        return json_object(reader.environment.files.read(path)) if reader.exists(path) else {}
    except FileError:
        return {}


def _text(value: object) -> str | None:
    return value if isinstance(value, str) else None
